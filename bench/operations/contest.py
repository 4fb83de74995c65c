"""Times and verifies sort-cl on a workload, and reports it beside the peers."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from library import DESCENDING, INTO, Array, Call, Context, Long, Out

Host: TypeAlias = "np.ndarray[Any, Any]"
Check: TypeAlias = Callable[[list[Host]], bool]


def median_microseconds(
    run: Callable[[], object], reset: Callable[[], object] | None = None, repeats: int = 0
) -> float:
    """Of 31 runs after 2 to warm up, or of at least 3 if they take over a quarter of a second.

    With `repeats`, it is of that many after 1.
    """
    warm_ups, fewest, most = (1, repeats, repeats) if repeats else (2, 3, 31)
    times: list[float] = []
    ends: list[float] = []
    for timed in range(-warm_ups, most):
        if timed >= fewest and ends[-1] - ends[warm_ups - 1] >= 0.25:
            break
        if reset:
            reset()
        start = time.perf_counter()
        run()
        ends.append(time.perf_counter())
        times.append(ends[-1] - start)
    return statistics.median(times[warm_ups:]) * 1e6


def equals(*expected: Host) -> Check:
    """Compares bits."""
    return lambda outputs: all(
        np.array_equal(a.ravel().view(np.uint8), np.ravel(b).view(np.uint8))
        for a, b in zip(outputs, expected, strict=True)
    )


def close_to(expected: Host) -> Check:
    """For sums of positive f32 terms."""
    return lambda outputs: bool(np.allclose(outputs[0], expected, rtol=12 * 2**-24, atol=0))


def require(condition: object, what: str) -> None:
    if not condition:
        raise SystemExit(f"{what} gave a wrong result")


@dataclass
class Contest:
    contexts: list[Context]
    profile: bool
    repeats: int = 0
    rows: list[dict[str, Any]] = field(default_factory=list)

    def compare(
        self,
        group: str,
        name: str,
        prepare: Callable[[Context], Call],
        check: Check,
        peers: dict[str, float],
    ) -> None:
        for context in self.contexts:
            call = prepare(context)
            reset = call.reset if call.fresh else None
            microseconds = median_microseconds(call.run, reset, self.repeats)
            require(check([output.read() for output in call.outputs]), f"sort-cl on {name}")
            call.reset()
            scratch = context.scratch_bytes(call.run)
            call.reset()
            row = {
                "tuning": context.tuning,
                "microseconds": microseconds,
                "scratch_bytes": scratch,
                "scratch_ratio": scratch / sum(array.bytes for array in call.inputs),
                "profile": context.profile(call.run) if self.profile else "",
            }
            self.report(group, name, row, dict(peers))

    def topk(
        self, group: str, name: str, keys: Host, expected: Host, peers: dict[str, float]
    ) -> None:
        """`expected` holds the indices of the largest keys of each row, in order."""

        def prepare(context: Context) -> Call:
            outputs = [Out(Array(context, expected.shape, t)) for t in (keys.dtype.name, "uint32")]
            k = Long(expected.shape[-1])
            return Call(
                context, "scl_topk", *outputs, Array.of(context, keys), k, 0, DESCENDING, INTO
            )

        check = equals(np.take_along_axis(keys, expected, -1), expected.astype(np.uint32))
        self.compare(group, name, prepare, check, peers)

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
