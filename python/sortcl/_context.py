"""Devices and contexts."""

import ctypes
import operator
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Literal, NamedTuple

from ._abi import ENUM, HANDLE, INT, OUT, POINTER, Function

_device_count = Function("scl_device_count", OUT)
_device_text = Function("scl_device_text", OUT, INT, ENUM)
_device_number = Function("scl_device_number", OUT, INT, ENUM)
_device_find = Function("scl_device_find", OUT, ctypes.c_char_p)
_create = Function("scl_context_create", OUT, INT)
_retain = Function("scl_context_retain", HANDLE)
_release = Function("scl_context_release", HANDLE)
_device = Function("scl_context_device", OUT, HANDLE)
_sync = Function("scl_context_sync", HANDLE)
_memory = Function("scl_context_memory", OUT, HANDLE, ENUM)
_set_memory_limit = Function("scl_context_set_memory_limit", HANDLE, ctypes.c_uint64)
_trim = Function("scl_context_trim", HANDLE)
_set_log = Function("scl_context_set_log", HANDLE, POINTER, POINTER)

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
    name, vendor, platform, driver = (
        _device_text.get(ctypes.c_char_p, number, field).decode(errors="replace")
        for field in range(4)
    )
    kind, *sizes = (_device_number.get(ctypes.c_int64, number, field) for field in range(4))
    return Device(number, name, vendor, platform, driver, _KINDS[kind], *sizes)


def devices() -> list[Device]:
    """Every OpenCL device, then the host."""
    return [_describe(number) for number in range(_device_count.get(INT))]


def find_device(selector: int | str | None = None) -> Device:
    """A device by number, by "gpu", "cpu" or "host", or by part of its name; or the default."""
    if selector is None or isinstance(selector, str):
        return _describe(_device_find.get(INT, (selector or "").encode()))
    return _describe(operator.index(selector))


# A call on another thread may log just after its listener was replaced. So the library is given
# one function that lives for ever, and a key that may have gone.
_listeners: dict[int, Callable[[str], object]] = {}


@ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_void_p)  # type: ignore[untyped-decorator]
def _deliver(line: bytes, key: int) -> None:
    if (listener := _listeners.get(key)) is not None:
        listener(line.decode(errors="replace"))


class Context:
    """A device with its queue, memory pool and compiled kernels.

    Within `with context:`, calls on NumPy data and new Arrays use it in place of the default.
    """

    _handle: int | None = None

    def __init__(self, device: Device | int | str | None = None) -> None:
        chosen = device if isinstance(device, Device) else find_device(device)
        self._handle = _create.get(HANDLE, chosen.number)

    @classmethod
    def _own(cls, handle: int | None) -> "Context":
        context = cls.__new__(cls)
        context._handle = handle
        return context

    @classmethod
    def from_handle(cls, handle: int) -> "Context":
        """Shares an scl_context that other code has made."""
        _retain(handle)
        return cls._own(handle)

    def __del__(self, release: Function = _release) -> None:
        if self._handle is not None:
            release(self._handle)
        if _listeners:  # None late in the interpreter's exit
            _listeners.pop(id(self), None)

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
        return self._handle

    @property
    def _as_parameter_(self) -> ctypes.c_void_p:
        return HANDLE(self._handle)

    @property
    def device(self) -> Device:
        return _describe(_device.get(INT, self))

    def sync(self) -> None:
        """Waits for all of the context's work."""
        _sync(self)

    def memory(self) -> Memory:
        in_use, cached, peak, limit, allocations = (
            _memory.get(ctypes.c_uint64, self, counter) for counter in range(5)
        )
        return Memory(in_use, cached, peak, None if limit == _NO_LIMIT else limit, allocations)

    def set_memory_limit(self, limit: int | None) -> None:
        """Caps the bytes in use and cached together. None lifts the cap."""
        _set_memory_limit(self, _NO_LIMIT if limit is None else operator.index(limit))

    def trim(self) -> None:
        """Gives cached memory back to the device, and restarts the peak."""
        _trim(self)

    def set_log(self, listener: Callable[[str], object] | None) -> None:
        """Has `listener`, such as `print`, called with each call's path, kernels and times."""
        if listener is None:
            _set_log(self, None, None)
            _listeners.pop(id(self), None)
        else:
            _listeners[id(self)] = listener
            _set_log(self, _deliver, id(self))


_entered: ContextVar[tuple[Context, ...]] = ContextVar("entered", default=(Context._own(None),))


def current_context() -> Context:
    """The context of this thread's innermost `with`, or else the default one."""
    return _entered.get()[-1]
