"""The C library: finding it, calling it, and the constants of sortcl.h."""

import ctypes
import os
import warnings
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

INDEX_64 = 0x01
INTO = 0x02
UNSTABLE = 0x04
UNSORTED = 0x08
NAN_LAST = 0x10
SKIP_NAN = 0x20
TRUSTED = 0x40
COALESCE = 0x80
NAN_FIRST = 0x100
NULLS_FIRST = 0x200

ASCENDING = 1
DESCENDING = 2
ALL_DIMS = -1
MAX_DIMS = 8

# Parameter types. OUT is any pointer, and HANDLE an array or a context.
OUT = HANDLE = POINTER = ctypes.c_void_p
INT = ENUM = ctypes.c_int
INT64 = ctypes.c_int64
SIZE = ctypes.c_size_t
FLAGS = ctypes.c_uint32

_TYPES = {
    "float32": 0,
    "complex64": 1,
    "float64": 2,
    "complex128": 3,
    "bool": 4,
    "int32": 5,
    "uint32": 6,
    "uint8": 7,
    "int64": 8,
    "uint64": 9,
    "int16": 10,
    "uint16": 11,
    "float16": 12,
    "int8": 13,
    "bfloat16": 32,
}
_TYPE_NAMES = {code: name for name, code in _TYPES.items()}

_EXCEPTIONS: dict[int, type[Exception]] = {
    101: MemoryError,
    202: ValueError,
    203: ValueError,
    204: TypeError,
    301: NotImplementedError,
}


def _load() -> ctypes.CDLL:
    folder = Path(__file__).parent
    carried = folder / "libsort-cl.so.0"
    path = os.environ.get("SORTCL_LIBRARY") or (str(carried) if carried.exists() else carried.name)
    lacking = folder / "lacking.txt"
    if path == str(carried) and lacking.exists():
        warnings.warn(lacking.read_text().strip(), RuntimeWarning, stacklevel=2)
    try:
        return ctypes.CDLL(path)  # which releases the GIL for each call
    except OSError as error:
        raise ImportError(f"sortcl cannot load its library: {error}") from error


library = _load()
library.scl_last_error.restype = ctypes.c_char_p
library.scl_version.restype = ctypes.c_uint32


def check(status: int) -> None:
    """Raises the exception that goes with an scl_status."""
    if status != 0:
        message = library.scl_last_error().decode(errors="replace")
        raise _EXCEPTIONS.get(status, RuntimeError)(message)


class Function:
    """A C function that returns an scl_status. It is looked up when it is first called."""

    declared: ClassVar[dict[str, "Function"]] = {}

    def __init__(self, name: str, *parameters: Any) -> None:
        self.name = name
        self.parameters = parameters
        self.declared[name] = self

    @cached_property
    def _symbol(self) -> Any:
        return ctypes.CFUNCTYPE(ctypes.c_int, *self.parameters)((self.name, library))

    def __call__(self, *arguments: Any) -> None:
        for parameter, argument in zip(self.parameters, arguments, strict=True):
            # ctypes would wrap it around.
            if isinstance(argument, int) and (parameter(argument).value or 0) != argument:
                raise OverflowError(f"{self.name}: {argument} is out of range")
        check(self._symbol(*arguments))

    def get(self, result_type: Any, *arguments: Any) -> Any:
        """Calls a function whose first parameter is its one result."""
        result = result_type()
        self(ctypes.byref(result), *arguments)
        return result.value


def version() -> str:
    number = library.scl_version()
    return f"{number // 10000}.{number // 100 % 100}.{number % 100}"


@cache  # as a dtype is slow to give its name
def type_code(dtype: np.dtype[Any]) -> int:
    if dtype.name not in _TYPES:
        raise TypeError(f"sortcl has no type {dtype}; it has {', '.join(sorted(_TYPES))}")
    return _TYPES[dtype.name]


def type_of(code: int) -> np.dtype[Any]:
    # NumPy knows bfloat16 once ml_dtypes is imported, which a caller who has such data has done.
    return np.dtype(_TYPE_NAMES[code])
