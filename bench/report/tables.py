"""Each suite's tables, and the Markdown for them."""

import re
from collections.abc import Callable

from ..results import Results, Table
from . import frames, numpy_names, operations, sorts

_MAKERS: dict[str, Callable[[Results], sorts.Tables]] = {
    "tensors": operations.tensors,
    "small-tensors": operations.tensors,
    "first-sort": operations.first_sort,
    "keys": sorts.keys,
    "fewer-keys": sorts.fewer_keys,
    "lines": operations.lines,
    "more-keys": sorts.more_keys,
    "portable": sorts.portable,
    **dict.fromkeys(["frames", "frames-portable"], frames.frames),
    "counts": frames.counts,
    **dict.fromkeys(["scans", "scans-portable", "other"], frames.scans),
    "topk": operations.topk,
    "serving": operations.serving,
    "serving-portable": operations.portable_serving,
    "segments": operations.segments,
    "tables": operations.tables,
    "nearest": operations.nearest,
    **dict.fromkeys(["cpu-numpy", "cpu-numpy-mid", "cpu-numpy-small"], numpy_names.functions),
    "cpu-small": sorts.small_on_cpu,
    "cpu-ips4o": sorts.in_parallel,
    **dict.fromkeys(["cpu-sort", "cpu-sort-1", "cpu-sort-2", "cpu-argsort"], sorts.on_cpu),
}


def tables_of(results: Results) -> sorts.Tables:
    return results.tables or _MAKERS.get(results.suite, operations.against_each_peer)(results)


def side_by_side(tables: list[Table]) -> Table:
    """Joins tables on their first columns."""
    bodies = [{line[0]: line[1:] for line in table[1:]} for table in tables]
    joint = [[tables[0][0][0], *(cell for table in tables for cell in table[0][1:])]]
    for name in dict.fromkeys(name for body in sorted(bodies, key=len)[::-1] for name in body):
        parts = (
            body.get(name, [""] * (len(t[0]) - 1)) for body, t in zip(bodies, tables, strict=True)
        )
        joint.append([name, *(cell for part in parts for cell in part)])
    return joint


def machine_of(results: Results) -> str:
    if not results.suite.startswith("cpu-"):
        return results.device
    return f"{results.threads} {'core' if results.threads == 1 else 'cores'} of {results.processor}"


def runs(every: dict[str, Results]) -> Table:
    """Where the figures come from. Suites with the same story share a line."""
    stories: dict[tuple[str, ...], list[str]] = {}
    for name, results in every.items():
        machine = machine_of(results)
        if results.driver:
            machine += f", driver {results.driver}"
        notes = [f"`{key}={value}`." for key, value in results.environment.items()]
        weights = {row.facts.get("count") for row in results.where(distribution="weights")}
        notes += [f"{count:,} weights." for count in weights if count]
        story = (
            machine,
            f"{results.copy_gb_per_second:.0f}" if results.copy_gb_per_second else "",
            ", ".join(f"{peer} {version}" for peer, version in sorted(results.peers.items())),
            f"{results.commit}, {results.date}",
            " ".join(filter(None, [*notes, results.note])),
        )
        stories.setdefault(story, []).append(f"`{name}`")
    heading = ["Suites", "Machine", "A copy, in GB/s", "Peers", "Commit and date", "Notes"]
    return [heading, *([", ".join(names), *story] for story, names in stories.items())]


def markdown(table: Table) -> str:
    def is_numeric(column: int) -> bool:
        return column > 0 and all(re.fullmatch(r"[-\d.,% ]*", line[column]) for line in table[1:])

    rule = "".join("--:|" if is_numeric(column) else "---|" for column in range(len(table[0])))
    heading, *body = (f"| {' | '.join(line)} |" for line in table)
    return "\n".join([heading, f"|{rule}", *body])
