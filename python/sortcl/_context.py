"""Devices and contexts."""

import ctypes
import operator
import os
import weakref
from collections.abc import Callable
from contextvars import ContextVar
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from . import _abi, _native
from ._abi import functions
from ._dtypes import type_code, type_named
from ._native import Handle

_set_num_threads = functions["scl_set_num_threads"]
_get_num_threads = functions["scl_get_num_threads"]
_device_count = functions["scl_device_count"]
_device_text = functions["scl_device_text"]
_device_number = functions["scl_device_number"]
_device_find = functions["scl_device_find"]
_create = functions["scl_context_create"]
_create_cuda = functions["scl_context_create_cuda"]
_cuda_count = functions["scl_cuda_device_count"]
_cuda_device = functions["scl_context_cuda_device"]
_problems = functions["scl_device_problems"]
_precompile = functions["scl_context_precompile"]
_device = functions["scl_context_device"]
_sync = functions["scl_context_sync"]
_memory = functions["scl_context_memory"]
_set_memory_limit = functions["scl_context_set_memory_limit"]
_trim = functions["scl_context_trim"]
_set_log = functions["scl_context_set_log"]

_NO_LIMIT = 2**64 - 1
_KINDS: tuple[Literal["gpu", "cpu", "accelerator", "host"], ...] = (
    "gpu",
    "cpu",
    "accelerator",
    "host",
)


class Device(NamedTuple):
    number: int
    name: str
    vendor: str
    platform: str
    driver: str
    kind: Literal["gpu", "cpu", "accelerator", "host"]
    compute_units: int
    memory_bytes: int
    largest_array_bytes: int


class Memory(NamedTuple):
    """A context's pool, in bytes. `allocations` counts its requests to the device."""

    in_use: int
    cached: int
    peak: int
    limit: int | None
    allocations: int


def _describe(number: int) -> Device:
    name, vendor, platform, driver = (_device_text.get(number, field) for field in range(4))
    kind, *sizes = (_device_number.get(number, field) for field in range(4))
    return Device(number, name, vendor, platform, driver, _KINDS[kind], *sizes)


def devices() -> list[Device]:
    """Every OpenCL device, then the host."""
    return [_describe(number) for number in range(_device_count.get())]


def device_problems() -> list[str]:
    """Why each device or driver that devices() leaves out cannot be used."""
    text: str = _problems.get()
    return text.splitlines()


def cuda_device_count() -> int:
    """How many GPUs Context.cuda() can choose from."""
    try:
        return int(_cuda_count.get())
    except NotImplementedError:
        return 0


def set_num_threads(count: int | None) -> None:
    """Limits the threads of each later call on a CPU. None brings back the default."""
    _set_num_threads(0 if count is None else count)


def get_num_threads() -> int:
    """By default SORTCL_NUM_THREADS, else OMP_NUM_THREADS, and at most the process's cores."""
    return int(_get_num_threads.get())


def find_device(selector: int | str | None = None) -> Device:
    """A device by number, by "gpu", "cpu" or "host", or by part of its name; or the default."""
    if selector is None or isinstance(selector, str):
        return _describe(_device_find.get((selector or "").encode()))
    return _describe(operator.index(selector))


# A call on another thread may log just after its listener was replaced. So the library is given
# one function that lives for ever, and a key that may have gone.
_listeners: dict[int, Callable[[str], object]] = {}


def _deliver(line: str, key: int) -> None:
    if (listener := _listeners.get(key)) is not None:
        listener(line)


_native.set_log_listener(_deliver)

_cuda_contexts: dict[int, "Context"] = {}


class Context:
    """A device with its queue, memory pool and compiled kernels.

    Within `with context:`, calls on NumPy data and new Arrays use it in place of the default.
    """

    _handle: Handle

    def __init__(self, device: Device | int | str | None = None) -> None:
        chosen = device if isinstance(device, Device) else find_device(device)
        self._handle = _create.get(chosen.number)
        self._stand_in = _stand_in_for(chosen)

    @classmethod
    def _own(cls, handle: Handle) -> "Context":
        context = cls.__new__(cls)
        context._handle = handle
        return context

    @classmethod
    def from_handle(cls, handle: int) -> "Context":
        """Shares an scl_context that other code has made."""
        return cls._own(_native.share(handle or 0, True))

    @classmethod
    def cuda(cls, ordinal: int = 0) -> "Context":
        """The one context of a CUDA device, which calls on its tensors use."""
        ordinal = operator.index(ordinal)
        if ordinal not in _cuda_contexts:
            _cuda_contexts.setdefault(ordinal, cls._own(_create_cuda.get(ordinal)))
        return _cuda_contexts[ordinal]

    def __reduce__(self) -> Any:
        raise TypeError("a sortcl.Context cannot be copied or pickled")

    def __enter__(self) -> "Context":
        _entered.set((*_entered.get(), self))
        return self

    def __exit__(self, *_: object) -> None:
        _entered.set(_entered.get()[:-1])

    def __repr__(self) -> str:
        return f"sortcl.Context({self.device.name!r})"

    @property
    def handle(self) -> int | None:
        """The scl_context, valid while this object lives. The default context's is None."""
        return self._handle.value or None

    @property
    def _as_parameter_(self) -> ctypes.c_void_p:
        """Lets a caller pass it to C through ctypes."""
        return ctypes.c_void_p(self.handle)

    @property
    def cuda_device(self) -> int | None:
        """The CUDA device's ordinal, if this is a CUDA context."""
        ordinal: int = _cuda_device.get(self)
        return ordinal if ordinal >= 0 else None

    @property
    def device(self) -> Device:
        return _describe(_device.get(self))

    @cached_property
    def _stand_in(self) -> "Context | None":
        """A host context that takes the short way's calls for an OpenCL CPU device.

        Both run the same code, but this one must map a buffer for each result that the library
        makes. It serves only until the program shows an interest in this one's log or memory.
        """
        return _stand_in_for(self.device) if self is _DEFAULT else None

    def _retire_stand_in(self) -> None:
        (self if self._handle.value else _DEFAULT)._stand_in = None

    def sync(self) -> None:
        """Waits for all of the context's work."""
        _sync.interruptibly(self)

    def memory(self) -> Memory:
        self._retire_stand_in()
        in_use, cached, peak, limit, allocations = (
            _memory.get(self, counter) for counter in range(5)
        )
        return Memory(in_use, cached, peak, None if limit == _NO_LIMIT else limit, allocations)

    def set_memory_limit(self, limit: int | None) -> None:
        """Caps the bytes in use and cached together. None lifts the cap."""
        self._retire_stand_in()
        _set_memory_limit(self, _NO_LIMIT if limit is None else operator.index(limit))

    def trim(self) -> None:
        """Gives cached memory back to the device, and restarts the peak."""
        self._retire_stand_in()
        _trim(self)

    def precompile(self, dtype: DTypeLike) -> None:
        """Compiles the kernels of sorts and top-k of this type, and keeps them on disk too."""
        is_named = isinstance(dtype, str) and dtype == "bfloat16"
        code = type_code(type_named("bfloat16") if is_named else np.dtype(dtype))
        _precompile(self, code, _abi.INDEX_64)

    def set_log(self, listener: Callable[[str], object] | None) -> None:
        """Has `listener`, such as `print`, called with each call's path, kernels and times."""
        self._retire_stand_in()
        if listener is None:
            _set_log(self, False, None)
            _listeners.pop(id(self), None)
        else:
            weakref.finalize(self, _listeners.pop, id(self), None)
            _listeners[id(self)] = listener
            _set_log(self, True, id(self))


_DEFAULT = Context._own(Handle())

_entered: ContextVar[tuple[Context, ...]] = ContextVar("entered", default=(_DEFAULT,))


def current_context() -> Context:
    """The context of this thread's innermost `with`, or else the default one."""
    return _entered.get()[-1]


def _stand_in_for(device: Device) -> Context | None:
    is_watched = any(os.environ.get(name) for name in ("SORTCL_ENGINE", "SORTCL_LOG"))
    return None if is_watched or device.kind != "cpu" else Context("host")


def context_for_host_data() -> Context:
    """For a call whose operands and results are all NumPy's."""
    context = _entered.get()[-1]
    return context._stand_in or context
