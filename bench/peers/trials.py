"""The peers that keep their own copy of the data, through the interface of trial.h."""

import ctypes
import os
from collections.abc import Iterator, Sequence
from functools import partial

import torch

from ..cases import Check, Entry
from ..keys import TYPE_NAMES
from ..machine import Machine
from ..places import blank


def _address(tensor: torch.Tensor | None) -> ctypes.c_void_p:
    return ctypes.c_void_p(None if tensor is None else tensor.data_ptr())


def _trial(
    machine: Machine,
    name: str,
    library_name: str,
    device_name: str,
    inputs: tuple[torch.Tensor, torch.Tensor | None],
    sizes: Sequence[int],
    outputs: tuple[torch.Tensor, torch.Tensor | None],
    check: Check,
) -> Iterator[Entry]:
    library = machine.peer_library(library_name)

    def call(function: str, *arguments: object) -> None:
        symbol = getattr(library, function)
        symbol.restype = ctypes.c_char_p
        if error := symbol(*arguments):
            raise RuntimeError(error.decode())

    def fetch() -> Sequence[torch.Tensor | None]:
        call("trial_fetch", trial, *map(_address, outputs))
        return outputs

    library.trial_version.restype = ctypes.c_char_p
    machine.versions[name] = library.trial_version().decode()
    trial = ctypes.c_void_p()
    on_host = [None if part is None else part.cpu() for part in inputs]
    call(
        "trial_create",
        *(ctypes.byref(trial), device_name.encode(), TYPE_NAMES[inputs[0].dtype].encode()),
        *(*map(_address, on_host), (ctypes.c_int64 * len(sizes))(*sizes)),
    )
    try:
        run, reset = partial(call, "trial_run", trial), partial(call, "trial_reset", trial)
        is_slow = library_name == "std" and inputs[0].numel() > 2**22
        yield Entry(name, machine.tensors, run, check, reset=reset, fetch=fetch, is_slow=is_slow)
    finally:
        call("trial_release", trial)


def _blanks(*parts: torch.Tensor | None) -> tuple[torch.Tensor, torch.Tensor | None]:
    keys, values = (None if p is None else blank(torch.empty_like(p, device="cpu")) for p in parts)
    assert keys is not None
    return keys, values


def std_sort(
    machine: Machine, keys: torch.Tensor, values: torch.Tensor | None, check: Check
) -> Iterator[Entry]:
    """On one thread, for keys of 32 or 64 bits. With values it is std::stable_sort."""
    if keys.element_size() >= 4:
        sizes, outputs = (keys.numel(), keys.shape[-1]), _blanks(keys, values)
        yield from _trial(machine, "std::sort", "std", "", (keys, values), sizes, outputs, check)


def ips4o_sort(machine: Machine, keys: torch.Tensor, check: Check) -> Iterator[Entry]:
    """On as many threads as the process has cores, for keys of 32 or 64 bits with no NaN."""
    if keys.element_size() >= 4 and not (keys.is_floating_point() and keys.isnan().any()):
        sizes, outputs = (keys.numel(), len(os.sched_getaffinity(0))), _blanks(keys, None)
        yield from _trial(machine, "IPS⁴o", "ips4o", "", (keys, None), sizes, outputs, check)


def boost_sort(
    machine: Machine, keys: torch.Tensor, values: torch.Tensor | None, check: Check
) -> Iterator[Entry]:
    """On our OpenCL device, for one line of keys of 32 or 64 bits."""
    device = machine.opencl.context.device
    if keys.element_size() >= 4 and device.kind != "host":
        inputs, sizes, outputs = (keys, values), [keys.numel()], _blanks(keys, values)
        yield from _trial(
            machine, "Boost.Compute", "boost", device.name, inputs, sizes, outputs, check
        )


def clblast_products(
    machine: Machine, points: torch.Tensor, queries: torch.Tensor, tile: int, check: Check
) -> Iterator[Entry]:
    """The products of the queries with each tile of points in turn. The output is the last's."""
    device = machine.opencl.context.device
    last = (len(points) - 1) % tile + 1
    sizes = len(points), len(queries), points.shape[1], tile
    outputs = blank(torch.empty(len(queries), last)), None
    yield from _trial(
        machine, "CLBlast's GEMM", "clblast", device.name, (points, queries), sizes, outputs, check
    )
