"""Arrays on a device, in NumPy's terms: the last axis here is dim 0 in C."""

import ctypes
import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _abi
from ._abi import ENUM, FLAGS, HANDLE, INT, INT64, OUT, POINTER, SIZE, Function
from ._context import Context, current_context

_create = Function("scl_array_create", OUT, HANDLE, POINTER, INT, POINTER, ENUM)
_wrap_host = Function("scl_array_wrap_host", OUT, HANDLE, POINTER, SIZE, ENUM, POINTER, POINTER)
_view = Function("scl_array_view", OUT, HANDLE, INT64, INT, POINTER, POINTER)
_read = Function("scl_array_read", POINTER, SIZE, HANDLE)
_write = Function("scl_array_write", HANDLE, POINTER, SIZE)
_ndims = Function("scl_array_ndims", OUT, HANDLE)
_dims = Function("scl_array_dims", OUT, HANDLE)
_strides = Function("scl_array_strides", OUT, HANDLE)
_dtype = Function("scl_array_dtype", OUT, HANDLE)
_context = Function("scl_array_context", OUT, HANDLE)
_retain = Function("scl_array_retain", HANDLE)
_release = Function("scl_array_release", HANDLE)
gather = Function("scl_gather", OUT, HANDLE, HANDLE, INT, FLAGS)

Shape = tuple[int, ...]


def as_host(data: "ArrayLike | Array") -> NDArray[Any]:
    """`data` as an aligned NumPy array in native byte order. It is copied only to get there."""
    if hasattr(data, "mask") and isinstance(data, np.ma.MaskedArray):
        raise TypeError("sortcl would ignore the mask; pass .compressed() or .filled()")
    array = np.asarray(data)
    _abi.type_code(array.dtype)
    if array.dtype.isnative and array.flags.aligned:
        return array
    return array.astype(array.dtype.newbyteorder("="))


def _extents(values: Sequence[int], scalar: int) -> "ctypes.Array[ctypes.c_int64]":
    """C's dims or strides for NumPy's. C has no arrays of 0 dims."""
    if len(values) > _abi.MAX_DIMS:
        raise ValueError(f"an array has {len(values)} axes, but sortcl takes {_abi.MAX_DIMS}")
    if any(abs(value) >= 2**63 for value in values):
        raise OverflowError(f"{tuple(values)} is too large")
    return (INT64 * max(len(values), 1))(*reversed(values or [scalar]))


def _as_shape(shape: int | Iterable[int]) -> Shape:
    return tuple(map(operator.index, shape if isinstance(shape, Iterable) else [shape]))


class Array:
    """Elements that stay on a device. An operation on an Array gives Arrays.

    `Array(data)` uploads, and `.numpy()` downloads. Slices and transposes are views.
    """

    _handle: int | None = None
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
        host = as_host(data if dtype is None else np.asanyarray(data, dtype))
        dense = np.asarray(host, order="C")
        self._allocate(dense.ctypes.data, host.shape, host.dtype, context)

    def _allocate(
        self, data: int | None, shape: Shape, dtype: np.dtype[Any], context: Context | None
    ) -> None:
        self._shape, self._dtype, self._context = shape, dtype, context or current_context()
        dims = _extents(shape, 1)
        code = _abi.type_code(dtype)
        self._handle = _create.get(HANDLE, self._context, data, len(dims), dims, code)

    @classmethod
    def empty(
        cls, shape: int | Iterable[int], dtype: DTypeLike = float, *, context: Context | None = None
    ) -> "Array":
        array = cls.__new__(cls)
        array._allocate(None, _as_shape(shape), np.dtype(dtype).newbyteorder("="), context)
        return array

    @classmethod
    def _own(cls, handle: int, context: Context) -> "Array":
        array = cls.__new__(cls)
        array._handle, array._context = handle, context
        dims = (INT64 * _ndims.get(INT, array))()
        _dims(dims, array)
        array._shape, array._dtype = tuple(reversed(dims)), _abi.type_of(_dtype.get(ENUM, array))
        return array

    @classmethod
    def from_handle(cls, handle: int) -> "Array":
        """Shares an scl_array that other code has made."""
        context = Context._own(_context.get(HANDLE, handle))
        _retain(handle)
        return cls._own(handle, context)

    @classmethod
    def _wrap(cls, host: NDArray[Any], context: Context) -> "Array":
        """Shares a result of as_host(), whose strides are whole elements."""
        size = host.itemsize
        before, count, strides = 0, host.size, None
        if not host.flags.c_contiguous:
            strides = [stride // size for stride in host.strides]
            steps = [(n - 1) * stride for n, stride in zip(host.shape, strides, strict=True)]
            before, count = -sum(step for step in steps if step < 0), sum(map(abs, steps)) + 1

        whole = cls.__new__(cls)
        whole._shape, whole._dtype, whole._context = (count,), host.dtype, context
        whole._keeps = host
        first = host.ctypes.data - before * size if count else None
        code = _abi.type_code(host.dtype)
        whole._handle = _wrap_host.get(HANDLE, context, first, count * size, code, None, None)
        is_whole = host.ndim == 1 and strides is None
        return whole if is_whole else whole._as_strided(before, host.shape, strides)

    def _as_strided(self, offset: int, shape: Shape, strides: Sequence[int] | None) -> "Array":
        view = Array.__new__(Array)
        view._shape, view._dtype, view._context = shape, self._dtype, self._context
        view._keeps = self._keeps
        dims = _extents(shape, 1)
        steps = None if strides is None else _extents(strides, 0)
        view._handle = _view.get(HANDLE, self, offset, len(dims), dims, steps)
        return view

    def _steps(self) -> list[int]:
        steps = (INT64 * max(self.ndim, 1))()
        _strides(steps, self)
        return list(reversed(steps))[: self.ndim]

    def _outline(self) -> NDArray[np.uint8]:
        """This layout in bytes, for NumPy to make views of. Its elements are never read."""
        return as_strided(np.empty(1, np.uint8), self._shape, self._steps(), writeable=False)

    def _view_by(self, before: NDArray[np.uint8], after: NDArray[np.uint8]) -> "Array":
        offset = after.ctypes.data - before.ctypes.data
        return self._as_strided(offset, after.shape, after.strides)

    def _broadcast_to(self, shape: Shape) -> "Array":
        outline = self._outline()
        return self._view_by(outline, np.broadcast_to(outline, shape))

    def __del__(self, release: Function = _release) -> None:
        if self._handle is not None:
            release(self._handle)

    @property
    def handle(self) -> int:
        """The scl_array, valid while this object lives."""
        assert self._handle is not None
        return self._handle

    @property
    def _as_parameter_(self) -> ctypes.c_void_p:
        return HANDLE(self._handle)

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
        host = np.empty(self._shape, self._dtype)
        _read(host.ctypes.data, host.nbytes, self)
        return host

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a sortcl.Array cannot become a NumPy array without a copy")
        return np.asarray(self.numpy(), dtype)

    def __getitem__(self, key: Any) -> "Array":
        """A view by integers, slices, None and `...`. For an array of indices, use take()."""
        parts = key if isinstance(key, tuple) else (key,)
        for part in parts:
            is_basic = part is None or part is ... or isinstance(part, slice | int | np.integer)
            if not is_basic or isinstance(part, bool):
                raise IndexError("a sortcl.Array takes integers, slices, None and ...; see take()")
        outline = self._outline()
        # With an ellipsis NumPy gives a view even of one element, so it reads nothing.
        return self._view_by(outline, outline[parts if ... in parts else (*parts, ...)])

    def __setitem__(self, key: Any, data: ArrayLike) -> None:
        target = self[key]
        host = np.asarray(np.broadcast_to(np.asarray(data, self._dtype), target.shape), order="C")
        _write(target, host.ctypes.data, host.nbytes)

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
        if self.size > 0:
            # Taking every slice along the shortest axis needs the fewest indices.
            source, target = (self[None], out[None]) if self.ndim < _abi.MAX_DIMS else (self, out)
            axis = int(np.argmin(source.shape))
            indices = Array(np.arange(source.shape[axis]), context=self._context)
            dim, flags = source.ndim - 1 - axis, _abi.INTO | _abi.TRUSTED
            gather(ctypes.byref(target._as_parameter_), source, indices, dim, flags)
        return out

    def astype(self, dtype: DTypeLike) -> "Array":
        """Itself if it has that type. Otherwise a copy, converted on the host."""
        if np.dtype(dtype) == self._dtype:
            return self
        return Array(self.numpy().astype(dtype), context=self._context)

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

    def __repr__(self) -> str:
        return f"<sortcl.Array {self._dtype} {self._shape} on {self._context.device.name}>"
