"""Sharing memory with other libraries, by DLPack."""

from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._abi import functions
from ._array import Array, Shape
from ._context import Context, current_context
from ._dtypes import name_of, type_code, type_named

_read_only_view = functions["scl_array_read_only_view"]
_is_read_only = functions["scl_array_is_read_only"]
_read = functions["scl_array_read"]
_to_host = functions["scl_array_to_host"]
_to_cl = functions["scl_array_to_cl"]
_from_cl = functions["scl_array_from_cl"]
to_cuda = functions["scl_array_to_cuda"]
_wait_for_cuda = functions["scl_context_wait_for_cuda"]

CPU, CUDA, CUDA_HOST, OPENCL, CUDA_MANAGED = 1, 2, 3, 4, 13
_READ_ONLY, _IS_COPIED = 1, 2
_CODES = {"int": 0, "uint": 1, "float": 2, "bfloat": 4, "complex": 5, "bool": 6}
_FAMILIES = {code: family for family, code in _CODES.items()}
_VERSION = (1, 0)

# Arrays on a CUDA context work on the legacy default stream. The protocol calls it 1, and CUDA both
# 0 and 1.
ARRAYS_STREAM = 0
_NO_STREAM = -1


class Description(NamedTuple):
    """A DLTensor, with the flags of the structure around it."""

    data: int
    byte_offset: int
    device: tuple[int, int]
    dtype: tuple[int, int, int]  # code, bits and lanes
    shape: Shape
    steps: Shape | None
    flags: int


def order_streams(context: Context, first: int, then: int) -> None:
    """Makes the later work of one CUDA stream wait for what is now on another."""
    if max(first, 1) != max(then, 1):
        _native.on_stream(context, then, None, lambda: _wait_for_cuda(context, first))


def _dtype_in(description: Description) -> np.dtype[Any]:
    code, bits, lanes = description.dtype
    if code not in _FAMILIES or lanes != 1:
        raise TypeError(f"sortcl has no type for DLPack's code {code}, {bits} bits, {lanes} lanes")
    return type_named("bool" if (code, bits) == (6, 8) else f"{_FAMILIES[code]}{bits}")


def _from_opencl(found: Description, context: Context, owner: object) -> Array:
    dtype = _dtype_in(found)
    if not found.data:
        return Array.empty(found.shape, dtype, context=context)
    if found.byte_offset % dtype.itemsize:
        raise ValueError(f"x starts at byte {found.byte_offset}, within an element of {dtype}")
    whole = Array._own(_from_cl.get(context, found.data, type_code(dtype)), context)
    whole._keeps = owner
    return whole._as_strided(found.byte_offset // dtype.itemsize, found.shape, found.steps)


def from_dlpack(x: Any, /, *, context: Context | None = None) -> Array:
    """An Array of the memory of anything with `__dlpack__`. Read-only memory stays read-only.

    CUDA memory joins the context of its device. Host memory and OpenCL buffers join `context`, or
    the current one.
    """
    if not hasattr(x, "__dlpack__"):
        raise TypeError(f"x is a {type(x).__name__}, which has no __dlpack__")
    if isinstance(x, Array) and context in (None, x.context):
        return x[...]
    kind, number = x.__dlpack_device__()
    is_cuda = kind in (CUDA, CUDA_MANAGED)
    if not is_cuda and kind not in (CPU, CUDA_HOST, OPENCL):
        raise BufferError(f"x is on DLPack's device type {int(kind)}, not a CPU, CUDA or OpenCL")
    stream = {"stream": 1} if is_cuda else {}
    try:
        capsule = x.__dlpack__(max_version=_VERSION, **stream)
    except TypeError:  # a producer from before DLPack 1.0
        capsule = x.__dlpack__(**stream)
    fields, owner = _native.consume_capsule(capsule)
    found = Description(*fields)

    context = context or (Context.cuda(number) if is_cuda else current_context())
    if kind == OPENCL:
        array = _from_opencl(found, context, owner)
    else:
        first = found.data + found.byte_offset
        array = Array._at(
            first, found.shape, found.steps, _dtype_in(found), context, owner, is_cuda
        )
    if found.flags & _READ_ONLY:
        array._handle = _read_only_view.get(array)
    return array


def _host_address(array: Array) -> int | None:
    try:
        return int(_to_host.get(array))
    except NotImplementedError:
        return None


def device_of(array: Array) -> tuple[int, int]:
    """An OpenCL CPU device counts as the CPU, though exporting its buffers copies them."""
    if _host_address(array) is not None:
        return CPU, 0
    if (ordinal := array.context.cuda_device) is not None:
        return CUDA, ordinal
    device = array.context.device
    return (CPU, 0) if device.kind == "cpu" else (OPENCL, device.number)


def _on_host(array: Array) -> Array:
    """A copy in host memory."""
    host = np.empty(array.nbytes // array.dtype.itemsize, array.dtype)
    _read.interruptibly(host, host.nbytes, array)
    return Array._at(_native.address(host), array.shape, None, array.dtype, array.context, host)


def _locate(array: Array, kind: int, stream: int | None) -> tuple[int, int, object]:
    """The `data` and `byte_offset` of an export, and what keeps them valid."""
    if kind == CPU:
        return _to_host.get(array), 0, array
    if kind == CUDA:
        data = to_cuda.get(array)
        if stream not in (None, _NO_STREAM):
            order_streams(array.context, ARRAYS_STREAM, stream)
        return data, 0, array
    # The protocol has no queues for OpenCL, so the work ends first.
    array.context.sync()
    if array.size == 0:
        return 0, 0, array
    found = np.empty(2, np.uintp)
    _to_cl(found, found[1:], array)
    memory, offset = found.tolist()
    return memory, offset, (array, _native.hold_cl_mem(memory))


def export(
    array: Array,
    stream: int | None,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> object:
    """Array.__dlpack__."""
    own = device_of(array)
    device = own if dl_device is None else (int(dl_device[0]), int(dl_device[1]))
    if device not in (own, (CPU, 0)):
        raise BufferError(f"dl_device is {device}, but the array can go only to {own} or the CPU")
    is_versioned = max_version is not None and max_version[0] >= 1
    is_read_only = bool(_is_read_only.get(array))
    must_download = device[0] == CPU and _host_address(array) is None
    if copy is False and must_download:
        raise BufferError("copy is False, but the array is in a device's buffer, not host memory")

    flags = _READ_ONLY if is_read_only else 0
    if copy or must_download:
        array, flags = _on_host(array) if device[0] == CPU else array.copy(), _IS_COPIED
    elif is_read_only and not is_versioned:
        raise BufferError("the array is read-only, which DLPack can say only from version 1.0")
    data, offset, owner = _locate(array, device[0], stream)
    code = _CODES[name_of(array.dtype).rstrip("0123456789")]
    dtype = (code, 8 * array.dtype.itemsize, 1)
    found = Description(data, offset, device, dtype, array.shape, tuple(array._steps()), flags)
    return _native.make_capsule(tuple(found), owner, is_versioned)
