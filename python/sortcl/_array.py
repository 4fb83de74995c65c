"""Arrays on a device, in NumPy's terms: the last axis here is dim 0 in C."""

import ctypes
import math
import operator
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _abi, _native
from ._abi import functions
from ._context import Context, current_context
from ._dtypes import require_in_numpy, type_code, type_of
from ._host import Use, as_host
from ._native import Handle, address
from ._series import series_of

_create = functions["scl_array_create"]
_wrap_host = functions["scl_array_wrap_host"]
_view = functions["scl_array_view"]
_read = functions["scl_array_read"]
_write = functions["scl_array_write"]
_ndims = functions["scl_array_ndims"]
_dims = functions["scl_array_dims"]
_strides = functions["scl_array_strides"]
_dtype = functions["scl_array_dtype"]
_context = functions["scl_array_context"]
_from_cuda = functions["scl_array_from_cuda"]
_copy = functions["scl_copy"]
_cast = functions["scl_cast"]

Shape = tuple[int, ...]


def _extents(values: Sequence[int], scalar: int) -> Shape:
    """C's dims or strides for NumPy's. C has no arrays of 0 dims."""
    if len(values) > _abi.MAX_DIMS:
        raise ValueError(f"an array has {len(values)} axes, but sortcl takes {_abi.MAX_DIMS}")
    return tuple(values[::-1]) or (scalar,)


def _as_shape(shape: int | Iterable[int]) -> Shape:
    return tuple(map(operator.index, shape if isinstance(shape, Iterable) else [shape]))


def _converted(data: Any, dtype: DTypeLike) -> NDArray[Any]:
    """In the type that the caller has asked for, where only a float can stand for a null."""
    if series_of(data) is not None:
        data = as_host(data, Use.ROUNDED, nulls=np.dtype(dtype).kind not in "iub")
    return np.asanyarray(data, dtype)


def _as_index(part: Any) -> Any:
    """An integer Array with no axes, such as a result of argmax(), stands for its integer."""
    is_integer = isinstance(part, Array) and not part.shape and part.dtype.kind in "iu"
    return int(part) if is_integer else part


class Array:
    """Elements that stay on a device. An operation on an Array gives Arrays.

    `Array(data)` uploads, and `.numpy()` downloads. Slices and transposes are views.
    Comparisons are elementwise and exact, and give bool Arrays. Hashing is by identity.
    """

    _handle: Handle
    _shape: Shape
    _dtype: np.dtype[Any]
    _context: Context
    _keeps: object = None  # the owner of wrapped memory

    def __init__(
        self,
        data: "ArrayLike | Array",
        dtype: DTypeLike | None = None,
        *,
        context: Context | None = None,
    ) -> None:
        if isinstance(data, Array) and data._context is (context or current_context()):
            wanted = data._dtype if dtype is None else dtype
            self._allocate(None, data._shape, np.dtype(wanted).newbyteorder("="), data._context)
            self._fill_from(data)
            return
        host = as_host(data if dtype is None else _converted(data, dtype))
        dense = np.asarray(host, order="C")
        self._allocate(dense, host.shape, host.dtype, context)

    def _allocate(
        self, data: object, shape: Shape, dtype: np.dtype[Any], context: Context | None
    ) -> None:
        self._shape, self._dtype, self._context = shape, dtype, context or current_context()
        dims = _extents(shape, 1)
        code = type_code(dtype)
        self._handle = Handle()
        _create.interruptibly(self._handle, self._context, data, len(dims), dims, code)

    def _fill_from(self, source: "Array") -> None:
        """Converts an Array of this shape and context, which shares no element with this one."""
        if source._dtype.kind == "c" and self._dtype.kind not in "cb":
            message = "Casting complex values to real discards the imaginary part"
            warnings.warn(message, np.exceptions.ComplexWarning, stacklevel=3)
        _cast(self, source, type_code(self._dtype), _abi.INTO)

    @classmethod
    def empty(
        cls, shape: int | Iterable[int], dtype: DTypeLike = float, *, context: Context | None = None
    ) -> "Array":
        array = cls.__new__(cls)
        array._allocate(None, _as_shape(shape), np.dtype(dtype).newbyteorder("="), context)
        return array

    @classmethod
    def _own(cls, handle: Handle, context: Context) -> "Array":
        array = cls.__new__(cls)
        array._handle, array._context = handle, context
        dims = np.empty(_ndims.get(array), np.int64)
        _dims(dims, array)
        array._shape, array._dtype = tuple(dims.tolist()[::-1]), type_of(_dtype.get(array))
        return array

    @classmethod
    def from_handle(cls, handle: int) -> "Array":
        """Shares an scl_array that other code has made."""
        context = Context._own(_context.get(handle))
        return cls._own(_native.share(handle, False), context)

    @classmethod
    def _wrap(cls, host: NDArray[Any], context: Context) -> "Array":
        """Shares a result of as_host(), whose strides are whole elements."""
        steps = None if host.flags.c_contiguous else [n // host.itemsize for n in host.strides]
        return cls._at(address(host), host.shape, steps, host.dtype, context, host)

    @classmethod
    def _at(
        cls,
        first: int,
        shape: Shape,
        steps: Sequence[int] | None,
        dtype: np.dtype[Any],
        context: Context,
        owner: object,
        is_cuda: bool = False,
    ) -> "Array":
        """Shares the memory of `owner`. `steps` count elements, and None is dense."""
        size, before, count = dtype.itemsize, 0, math.prod(shape)
        if steps is not None and count:
            spans = [(n - 1) * step for n, step in zip(shape, steps, strict=True)]
            before, count = -sum(span for span in spans if span < 0), sum(map(abs, spans)) + 1

        whole = cls.__new__(cls)
        whole._shape, whole._dtype, whole._context = (count,), dtype, context
        whole._keeps = owner
        start = first - before * size if count else None
        wrap = _from_cuda if is_cuda else _wrap_host
        whole._handle = wrap.get(context, start, count * size, type_code(dtype), None, None)
        is_whole = len(shape) == 1 and steps is None
        return whole if is_whole else whole._as_strided(before, shape, steps)

    def _as_strided(self, offset: int, shape: Shape, strides: Sequence[int] | None) -> "Array":
        view = Array.__new__(Array)
        view._shape, view._dtype, view._context = shape, self._dtype, self._context
        view._keeps = self._keeps
        dims = _extents(shape, 1)
        steps = None if strides is None else _extents(strides, 0)
        view._handle = _view.get(self, offset, len(dims), dims, steps)
        return view

    def _steps(self) -> list[int]:
        steps = np.empty(max(self.ndim, 1), np.int64)
        _strides(steps, self)
        return list(steps.tolist()[::-1][: self.ndim])

    def _outline(self) -> NDArray[np.uint8]:
        """This layout in bytes, for NumPy to make views of. Its elements are never read."""
        return as_strided(np.empty(1, np.uint8), self._shape, self._steps(), writeable=False)

    def _view_by(self, before: NDArray[np.uint8], after: NDArray[np.uint8]) -> "Array":
        offset = address(after) - address(before)
        return self._as_strided(offset, after.shape, after.strides)

    def _broadcast_to(self, shape: Shape) -> "Array":
        outline = self._outline()
        return self._view_by(outline, np.broadcast_to(outline, shape))

    @property
    def handle(self) -> int:
        """The scl_array, valid while this object lives."""
        return self._handle.value

    @property
    def _as_parameter_(self) -> ctypes.c_void_p:
        """Lets a caller pass it to C through ctypes."""
        return ctypes.c_void_p(self.handle)

    @property
    def context(self) -> Context:
        return self._context

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def shape(self) -> Shape:
        return self._shape

    @property
    def strides(self) -> Shape:
        """In bytes, as NumPy's are."""
        return tuple(step * self._dtype.itemsize for step in self._steps())

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    @property
    def nbytes(self) -> int:
        return self.size * self._dtype.itemsize

    def numpy(self) -> NDArray[Any]:
        """A copy on the host. It waits for the work that makes the elements."""
        require_in_numpy(self._dtype)
        host = np.empty(self._shape, self._dtype)
        _read.interruptibly(address(host), host.nbytes, self)
        return host

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a sortcl.Array cannot become a NumPy array without a copy")
        return np.asarray(self.numpy(), dtype)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        from ._dlpack import export  # which imports this module

        return export(self, stream, max_version, dl_device, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        from ._dlpack import device_of

        return device_of(self)

    def __getitem__(self, key: Any) -> "Array":
        """A view by integers, slices, None and `...`. For an array of indices, use take()."""
        given = key if isinstance(key, tuple) else (key,)
        parts = tuple(_as_index(part) for part in given)
        for part in parts:
            is_basic = part is None or part is ... or isinstance(part, slice | int | np.integer)
            if not is_basic or isinstance(part, bool):
                raise IndexError("a sortcl.Array takes integers, slices, None and ...; see take()")
        outline = self._outline()
        # With an ellipsis NumPy gives a view even of one element, so it reads nothing.
        return self._view_by(outline, outline[parts if ... in parts else (*parts, ...)])

    def __setitem__(self, key: Any, data: "ArrayLike | Array") -> None:
        target = self[key]
        if isinstance(data, Array) and data._context is self._context:
            # The copy lets the two overlap.
            target._fill_from(data.copy()._broadcast_to(target.shape))
            return
        require_in_numpy(self._dtype)
        host = np.asarray(np.broadcast_to(_converted(data, self._dtype), target.shape), order="C")
        _write.interruptibly(target, address(host), host.nbytes)

    def transpose(self, *axes: Any) -> "Array":
        outline = self._outline()
        return self._view_by(outline, outline.transpose(*axes))

    @property
    def T(self) -> "Array":
        return self.transpose()

    def reshape(self, *shape: Any) -> "Array":
        """A view where the elements are dense, or axes of length 1 are all that change."""
        wanted = np.broadcast_to(False, self._shape).reshape(*shape).shape
        outline = self._outline()
        if outline.flags.c_contiguous:
            return self._as_strided(0, wanted, None)
        if tuple(length for length in wanted if length != 1) == outline.squeeze().shape:
            steps = iter(outline.squeeze().strides)
            return self._as_strided(0, wanted, [0 if n == 1 else next(steps) for n in wanted])
        return self.copy().reshape(wanted)

    def copy(self) -> "Array":
        """A dense copy, made on the device."""
        out = Array.empty(self._shape, self._dtype, context=self._context)
        _copy(out, self, _abi.INTO)
        return out

    def astype(self, dtype: DTypeLike) -> "Array":
        """Itself if it has that type. Otherwise a copy, converted on the device."""
        if np.dtype(dtype) == self._dtype:
            return self
        return Array(self, dtype, context=self._context)

    def _compare(self, other: object, comparison: str) -> "Array":
        from ._compare import compare  # which imports this module

        found: Array = compare(self, other, comparison)
        return found

    def __lt__(self, other: "ArrayLike | Array") -> "Array":
        return self._compare(other, "<")

    def __le__(self, other: "ArrayLike | Array") -> "Array":
        return self._compare(other, "<=")

    def __eq__(self, other: object) -> "Array":  # type: ignore[override]
        return self._compare(other, "==")

    def __ne__(self, other: object) -> "Array":  # type: ignore[override]
        return self._compare(other, "!=")

    def __ge__(self, other: "ArrayLike | Array") -> "Array":
        return self._compare(other, ">=")

    def __gt__(self, other: "ArrayLike | Array") -> "Array":
        return self._compare(other, ">")

    __hash__ = object.__hash__

    def __contains__(self, value: object) -> bool:
        from . import _reductions  # which imports this module

        found: Any = self == value
        return bool(_reductions.any(found) if isinstance(found, Array) else np.any(found))

    def __reduce__(self) -> tuple[Any, ...]:
        return Array, (self.numpy(),)

    def __copy__(self) -> "Array":
        return self.copy()

    def __deepcopy__(self, _: object) -> "Array":
        return self.copy()

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("an array with no axes has no length")
        return self._shape[0]

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def __int__(self) -> int:
        return int(self.numpy())

    def __float__(self) -> float:
        return float(self.numpy())

    def __complex__(self) -> complex:
        return complex(self.numpy())

    def __index__(self) -> int:
        if self._shape or self._dtype.kind not in "iu":
            raise TypeError("only an integer sortcl.Array with no axes is an index")
        return int(self.numpy())

    def item(self, *index: Any) -> Any:
        """One element as a Python number: the only one, or that at a flat or a full index."""
        at = index[0] if len(index) == 1 and isinstance(index[0], tuple) else index
        if not at and self.size != 1:
            raise ValueError(f"an array of {self.size} elements needs an index for item()")
        if len(at) == 1 and self.ndim != 1:
            at = np.unravel_index(range(self.size)[at[0]], self._shape)
        if at and len(at) != self.ndim:
            raise ValueError(f"item() has {len(at)} indices for an array of {self.ndim} axes")
        return self[tuple(map(operator.index, at))].numpy().item()

    def tolist(self) -> Any:
        return self.numpy().tolist()

    def __format__(self, spec: str) -> str:
        """An Array with no axes is formatted as its number, if there is a `spec`."""
        return format(self.item(), spec) if spec and not self._shape else super().__format__(spec)

    def __repr__(self) -> str:
        return f"<sortcl.Array {self._dtype} {self._shape} on {self._context.device.name}>"
