"""Times a sort from a NumPy array to a new NumPy array, transfers included, against the peers.

Usage: python bench/round_trip.py [log2 of the number of keys] [repeats]
"""

import contextlib
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

import sortcl

Keys = NDArray[np.float32]


def contenders() -> dict[str, Callable[[Keys], Keys]]:
    found: dict[str, Callable[[Keys], Keys]] = {"sortcl": sortcl.sort}
    with contextlib.suppress(ImportError):
        import cupy

        def through_cupy(keys: Keys) -> Keys:
            on_device = cupy.asarray(keys)
            on_device.sort()  # in place, which saves cupy.sort's copy
            result: Keys = cupy.asnumpy(on_device)
            return result

        found[f"CuPy {cupy.__version__}"] = through_cupy
    found[f"NumPy {np.__version__}"] = np.sort
    return found


def main(log_size: int = 26, repeats: int = 9) -> None:
    keys = np.random.default_rng(1).standard_normal(1 << log_size, np.float32)
    expected = np.sort(keys)
    sorts = contenders()
    seconds: dict[str, list[float]] = {name: [] for name in sorts}
    for _ in range(repeats + 1):  # they take turns, and the first round warms up
        for name, sort in sorts.items():
            start = time.perf_counter()
            result = sort(keys)
            seconds[name].append(time.perf_counter() - start)
            if not np.array_equal(result, expected):
                sys.exit(f"{name} gave a wrong result")
            del result

    print(f"2^{log_size} f32 on {sortcl.current_context().device.name}, median of {repeats}")
    medians = {name: statistics.median(times[1:]) for name, times in seconds.items()}
    for name, median in medians.items():
        print(f"{name:16}{median * 1e3:10.1f} ms{median / medians['sortcl']:8.2f}x")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
