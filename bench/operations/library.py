"""As much of the C API as the benchmark needs, through ctypes."""

import ctypes
import os
from collections.abc import Callable, Sequence
from ctypes import byref, c_char_p, c_int, c_int64, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

# A host array of bf16 is one of int16.
DTYPES = {"float32": 0, "int32": 5, "uint32": 6, "uint8": 7, "int16": 32}
DTYPES |= {"float64": 2, "int64": 8, "uint64": 9}
ASCENDING, DESCENDING, INDEX_64, INTO, ALL_DIMS = 1, 2, 0x01, 0x02, -1
IN_USE, PEAK = 0, 2
Long = c_int64


class Context:
    """A context on one device, with `tuning` added to SORTCL_TUNING."""

    def __init__(self, library: Path, selector: str, tuning: str) -> None:
        self.api = ctypes.CDLL(str(library))
        self.api.scl_last_error.restype = c_char_p
        self.tuning = tuning
        self.handle = c_void_p()
        device, name = c_int(), c_char_p()
        self.call("scl_device_find", byref(device), selector.encode())
        self.call("scl_device_text", byref(name), device, 0)
        self.device_name = (name.value or b"").decode()
        outer = os.environ.get("SORTCL_TUNING", "")
        os.environ["SORTCL_TUNING"] = f"{outer},{tuning}"
        self.call("scl_context_create", byref(self.handle), device)
        os.environ["SORTCL_TUNING"] = outer

    def call(self, function: str, *arguments: object) -> None:
        if getattr(self.api, function)(*arguments) != 0:
            raise RuntimeError(self.api.scl_last_error().decode())

    def opencl_queue(self) -> c_void_p:
        queue = c_void_p()
        self.call("scl_context_to_cl", byref(queue), self.handle)
        return queue

    def memory(self, counter: int) -> int:
        value = c_uint64()
        self.call("scl_context_memory", byref(value), self.handle, counter)
        return value.value

    def scratch_bytes(self, run: Callable[[], None]) -> int:
        self.call("scl_context_trim", self.handle)
        run()
        return self.memory(PEAK) - self.memory(IN_USE)

    def profile(self, run: Callable[[], None]) -> str:
        lines: list[bytes] = []
        log = ctypes.CFUNCTYPE(None, c_char_p, c_void_p)(lambda line, _: lines.append(line))
        self.call("scl_context_set_log", self.handle, log, None)
        run()
        self.call("scl_context_set_log", self.handle, None, None)
        return b"; ".join(lines).decode()


class Array:
    """A row-major array on the context's device."""

    def __init__(self, context: Context, shape: Sequence[int], dtype: str) -> None:
        self.context, self.shape, self.dtype = context, shape, dtype
        self.bytes = int(np.prod(shape)) * np.dtype(dtype).itemsize
        self.handle = c_void_p()
        dims = (c_int64 * len(shape))(*reversed(shape))
        context.call(
            "scl_array_create",
            byref(self.handle),
            context.handle,
            None,
            len(shape),
            dims,
            DTYPES[dtype],
        )

    def __del__(self) -> None:
        self.context.call("scl_array_release", self.handle)

    @classmethod
    def of(cls, context: Context, data: "np.ndarray[Any, Any]") -> "Array":
        array = cls(context, data.shape, data.dtype.name)
        array.write(data)
        return array

    def write(self, data: "np.ndarray[Any, Any]") -> None:
        self.context.call(
            "scl_array_write", self.handle, c_void_p(data.ctypes.data), c_size_t(data.nbytes)
        )

    def opencl_buffer(self) -> c_void_p:
        buffer = c_void_p()
        self.context.call("scl_array_to_cl", byref(buffer), byref(c_int64()), self.handle)
        return buffer

    def read(self) -> "np.ndarray[Any, Any]":
        data = np.empty(self.shape, self.dtype)
        self.context.call(
            "scl_array_read", c_void_p(data.ctypes.data), c_size_t(data.nbytes), self.handle
        )
        return data


@dataclass
class Out:
    array: Array


class Call:
    """A call and the wait for it, with nothing else left to do."""

    def __init__(self, context: Context, function: str, *arguments: object) -> None:
        self.context, self.function = context, function
        self.outputs = [a.array for a in arguments if isinstance(a, Out)]
        self.inputs = [a for a in arguments if isinstance(a, Array)]
        self.fresh: Sequence[np.ndarray[Any, Any]] = []
        self.arguments = [
            byref(a.array.handle) if isinstance(a, Out) else a.handle if isinstance(a, Array) else a
            for a in arguments
        ]

    def in_place(self, arrays: list[Array], fresh: Sequence["np.ndarray[Any, Any]"]) -> "Call":
        self.outputs, self.fresh = arrays, fresh
        return self

    def reset(self) -> None:
        for array, data in zip(self.outputs, self.fresh, strict=False):
            array.write(data)
        self.context.call("scl_context_sync", self.context.handle)

    def run(self) -> None:
        self.context.call(self.function, *self.arguments)
        self.context.call("scl_context_sync", self.context.handle)
