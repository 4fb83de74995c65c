"""CUB, on PyTorch's memory and stream. It is left out where there is no CUDA."""

import ctypes
from collections.abc import Callable, Iterator
from functools import partial

import torch

from ..cases import Check, Entry
from ..keys import TYPE_NAMES
from ..machine import Machine
from ..oracles import close_to
from ..places import bits, blank
from ..results import WALL

_RADIX, _DOUBLE_BUFFER, _MERGE = range(3)

Tensors = tuple[torch.Tensor | None, ...]


class _Call(ctypes.Structure):
    """CubCall of cub_call.h."""

    _fields_ = (
        ("scratch", ctypes.c_void_p),
        ("bytes", ctypes.c_size_t),
        ("stream", ctypes.c_void_p),
        ("swapped", ctypes.c_int64),
    )


def _converted(argument: torch.Tensor | int | str | None) -> object:
    if isinstance(argument, str):
        return argument.encode()
    if isinstance(argument, int):
        return ctypes.c_int64(argument)
    return ctypes.c_void_p(None if argument is None else argument.data_ptr())


def is_usable(machine: Machine) -> bool:
    return machine.tensors.on_stream


def has(machine: Machine, function: str) -> bool:
    return is_usable(machine) and hasattr(machine.peer_library("cub"), function)


def prepared(
    machine: Machine,
    function: str,
    *arguments: torch.Tensor | int | str | None,
    outputs: Tensors,
    swapped_outputs: Tensors = (),
) -> Callable[[], Tensors]:
    """A call with its scratch allocated."""
    library = machine.peer_library("cub")
    version = library.cub_version()
    machine.versions["CUB"] = f"{version // 100000}.{version // 100 % 1000}.{version % 100}"
    call = _Call(stream=torch.cuda.current_stream().cuda_stream)
    start = partial(getattr(library, function), ctypes.byref(call), *map(_converted, arguments))

    def run() -> Tensors:
        if status := start():
            raise RuntimeError(f"{function} gave CUDA's error {status}")
        return swapped_outputs if call.swapped else outputs

    run()
    scratch = torch.empty(max(call.bytes, 1), dtype=torch.uint8, device=machine.device)
    call.scratch = scratch.data_ptr()
    call.operands = arguments, scratch  # which keeps their memory from being used again
    return run


def restorer(targets: Tensors, sources: Tensors) -> Callable[[], None]:
    def reset() -> None:
        for target, source in zip(targets, sources, strict=True):
            if target is not None and source is not None:
                bits(target).copy_(bits(source))

    return reset


def sorts(
    machine: Machine,
    keys: torch.Tensor,
    values: torch.Tensor | None,
    check: Check,
    clocks: tuple[str, ...] = (WALL,),
    bit_range: tuple[int, int] | None = None,
) -> Iterator[Entry]:
    """Its device-wide sorts of one line."""
    type_name = TYPE_NAMES[keys.dtype]
    if not is_usable(machine) or type_name in ("s16", "f16") or keys.numel() >= 2**32:
        return

    def blanks() -> Tensors:
        return blank(keys), None if values is None else blank(values)

    def entry(name: str, method: int) -> Entry:
        overwrites = method == _DOUBLE_BUFFER
        given, out = blanks() if overwrites else (keys, values), blanks()
        run = prepared(
            machine,
            "cub_sort",
            *(type_name, method),
            *(given[0], out[0], given[1], out[1], keys.numel()),
            *(bit_range or (0, 8 * keys.element_size())),
            outputs=given if overwrites else out,
            swapped_outputs=out,
        )
        reset = restorer(given, (keys, values)) if overwrites else None
        return Entry(f"CUB: {name}", machine.tensors, run, check, clocks, reset)

    yield entry("radix", _RADIX)
    yield entry("double buffer", _DOUBLE_BUFFER)
    if keys.element_size() >= 4:
        yield entry("merge", _MERGE)


def sum_of(machine: Machine, terms: torch.Tensor, name: str) -> Iterator[Entry]:
    """Its sum of f32, which also stands for one read of as many bytes."""
    if is_usable(machine):
        out = blank(terms.new_empty(1))
        run = prepared(machine, "cub_sum", terms, out, terms.numel(), outputs=(out,))
        total, scale = terms.sum(dtype=torch.float64), terms.abs().sum(dtype=torch.float64)
        yield Entry(name, machine.tensors, run, close_to(total, 1e-5, scale))
