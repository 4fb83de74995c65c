"""What a suite is made of: cases, in each of which several routines do the same work."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from .machine import Machine
from .places import Place
from .results import WALL, Row

Check = Callable[..., bool]  # is given the outputs, as tensors


@dataclass(frozen=True)
class Entry:
    """A routine with its operands ready. `run` starts it, and returns its outputs."""

    name: str
    place: Place
    run: Callable[[], Any]
    check: Check
    clocks: tuple[str, ...] = (WALL,)
    reset: Callable[[], object] | None = None  # restores an input that it overwrites
    fetch: Callable[[], Any] | None = None  # gets the outputs, if `run` does not return them
    renew: Callable[[], object] | None = None  # changes the input before a graph is verified
    is_slow: bool = False  # it takes seconds and needs no warming, so it runs once
    shows_scratch: bool = True  # asking a context for that ends its short way through the host


@dataclass(frozen=True)
class Case:
    """`entries` makes the data, may add to the row's facts, and gives one routine at a time."""

    name: str
    entries: Callable[[Machine, Row], Iterable[Entry]]
    facts: dict[str, Any] = field(default_factory=dict)
    kernels: str = ""  # is the same for cases that differ only in their data


@dataclass(frozen=True)
class Suite:
    name: str
    cases: Callable[[], Iterable[Case]]
    device: str | None = "cuda"
    tuning: str = ""
    threads: int = 0
    is_warmed: bool = True  # whether its kernels may be compiled beforehand


def power(count: int) -> str:
    """A large power of two as 2^n, and any other number as it is."""
    return (
        f"2^{count.bit_length() - 1}" if count >= 2**20 and count.bit_count() == 1 else str(count)
    )
