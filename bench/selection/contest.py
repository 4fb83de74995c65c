"""Times and verifies sort-cl on a workload, and reports it beside the peers."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import library
import numpy as np

Host: TypeAlias = "np.ndarray[Any, Any]"


def median_microseconds(run: Callable[[], object]) -> float:
    """Of 31 runs after 3 to warm up, or of at least 5 if they take over a third of a second."""
    times: list[float] = []
    while len(times) < 34 and (len(times) < 8 or sum(times[3:]) < 0.3):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return statistics.median(times[3:]) * 1e6


def require(condition: object, what: str) -> None:
    if not condition:
        raise SystemExit(f"{what} gave a wrong result")


@dataclass
class Contest:
    contexts: list[library.Context]
    profile: bool
    rows: list[dict[str, Any]] = field(default_factory=list)

    def topk(
        self, group: str, name: str, keys: Host, expected: Host, peers: dict[str, float]
    ) -> None:
        """`expected` holds the indices of the largest keys of each row, in order."""
        for context in self.contexts:
            source = library.Array.of(context, keys)
            values = library.Array(context, expected.shape, keys.dtype.name)
            indices = library.Array(context, expected.shape, "uint32")
            row = self.measure(context, library.topk(source, values, indices), keys)
            winners = np.take_along_axis(keys, expected, -1)
            require(
                np.array_equal(indices.read(), expected)
                and values.read().tobytes() == winners.tobytes(),
                f"sort-cl on {name}",
            )
            self.report(group, name, row, peers)

    def median(self, name: str, keys: Host, expected: float, peers: dict[str, float]) -> None:
        for context in self.contexts:
            source = library.Array.of(context, keys)
            out = library.Array(context, [1] * keys.ndim, "float32")
            row = self.measure(context, library.median(source, out), keys)
            require(out.read().item() == np.float32(expected), f"sort-cl on {name}")
            self.report("median", name, row, peers)

    def measure(
        self, context: library.Context, run: Callable[[], None], keys: Host
    ) -> dict[str, Any]:
        return {
            "tuning": context.tuning,
            "microseconds": median_microseconds(run),
            "scratch_ratio": context.scratch_bytes(run) / keys.nbytes,
            "profile": context.profile(run) if self.profile else "",
        }

    def report(self, group: str, name: str, row: dict[str, Any], peers: dict[str, float]) -> None:
        ours = row["microseconds"]
        self.rows.append({"group": group, "name": name, **row, "peers": peers})
        ratios = "".join(
            f"  {peer} {time:6.0f} {time / ours:6.2f}x" for peer, time in peers.items()
        )
        line = (
            f"{name:42} {ours:6.0f}  scratch {row['scratch_ratio']:6.1%}{ratios}  {row['tuning']}"
        )
        print(line.rstrip(), flush=True)
        if row["profile"]:
            print(f"    {row['profile']}")

    def print_means(self) -> None:
        series: dict[str, list[float]] = {}
        for row in self.rows:
            for peer, theirs in row["peers"].items():
                title = f"{row['group']}, {row['tuning'] or 'sort-cl'} against {peer}"
                series.setdefault(title, []).append(theirs / row["microseconds"])
        print()
        for title, ratios in series.items():
            mean = statistics.geometric_mean(ratios)
            print(
                f"{title}: geometric mean {mean:.2f}x, worst {min(ratios):.2f}x, of {len(ratios)}"
            )
