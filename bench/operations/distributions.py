"""The distributions that bench/workload.cpp defines, as NumPy arrays."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from contest import Host

NAMES = [
    *("uniform", "normal", "log-normal", "zipf", "16-values", "all-equal", "20-bits"),
    *("sorted", "reversed", "and-of-3", "half-equal"),
]


def generate(name: str, bits: int, count: int) -> Host:
    """`bits` is 32 or 64."""
    random = np.random.default_rng(1)
    integer, real = np.dtype(f"uint{bits}"), np.dtype(f"float{bits}")

    def below(limit: int, size: int = count) -> Host:
        return random.integers(0, limit, size, integer)

    def rising() -> Host:
        step = (2**64 - 1) // count
        spread = np.arange(count, dtype=np.uint64) * step + random.integers(0, step, count, "u8")
        return np.asarray(spread >> (64 - bits), integer)

    makers: dict[str, Callable[[], Host]] = {
        "uniform": lambda: below(2**bits),
        "normal": lambda: random.standard_normal(count).astype(real),
        "log-normal": lambda: np.exp(random.standard_normal(count)).astype(real),
        "zipf": lambda: (count ** random.random(count)).astype(integer),
        "16-values": lambda: random.choice(below(2**bits, 16), count),
        "all-equal": lambda: np.full(count, 7, integer),
        "20-bits": lambda: below(2**20),
        "sorted": rising,
        "reversed": lambda: ~rising(),
        "and-of-3": lambda: below(2**bits) & below(2**bits) & below(2**bits),
        "half-equal": lambda: np.where(below(2) == 0, 12345, below(2**bits)),
    }
    return makers[name]()


def read_weights(path: Path, bits: int) -> Host:
    return np.fromfile(path, np.float32).astype(f"float{bits}")
