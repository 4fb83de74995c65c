"""Fills the marked places of the docs.

A table stands between `<!-- table NAME of SUITE... -->` and `<!-- end -->`, and a figure within a
sentence between `<!--=NAME-->` and `<!--/-->`.
"""

import re
from pathlib import Path

from ..results import ROOT, Results
from .chart import draw
from .tables import machine_of, markdown, runs, side_by_side, tables_of

PAGES = ("README.md", "docs/performance.md")
CHART = "docs/keys.svg"

_UNSORTED = "Without sorted, reversed and all-equal"
_TOLD = "Told the range"


# A figure is a cell: its suite, its table, the name of its line and the number of its column.
FIGURES = {
    "tensors": ("tensors", "plain", "Mean", 3),
    "tensors-worst": ("tensors", "plain", "Worst", 3),
    **{f"keys-{n}": ("keys", "summary", f"{n}-bit keys", 1) for n in (8, 16, 32, 64)},
    **{f"keys-{n}-worst": ("keys", "summary", f"{n}-bit keys", 2) for n in (32, 64)},
    **{f"values-{n}": ("keys", "summary", f"{n}-bit keys with values", 1) for n in (32, 64)},
    **{f"keys-{n}-uniform": ("keys", "chart", "uniform", c) for n, c in ((32, 1), (64, 4))},
    **{f"values-{n}-uniform": ("keys", "chart", "uniform", c) for n, c in ((32, 3), (64, 6))},
    **{f"keys-{n}-uniform": ("keys", "summary", f"{n}-bit keys", 5) for n in (8, 16)},
    "frames": ("frames", "summary", _TOLD, 1),
    "frames-worst": ("frames", "summary", _TOLD, 2),
    "frames-python": ("frames", "summary", _TOLD, 3),
    "frames-graph": ("frames", "summary", _TOLD, 5),
    "frames-untold-worst": ("frames", "summary", "Not told the range", 6),
    "counts-worst": ("counts", "times", "Worst", 6),
    "row-sums": ("reduce", "times", "Sums of 16 × 2^22 along axis 0", 4),
    "f64-sums": ("scans", "times", "Running sums of f64", 3),
    "sums-by-key": ("scans", "times", "Sums by key, in runs of about 4", 3),
    "fewer-keys-python": ("fewer-keys", "summary", "All sizes", 3),
    "fewer-keys-uniform": ("fewer-keys", "summary", "All sizes", 7),
    "fewer-keys": ("fewer-keys", "summary", "All sizes", 1),
    "fewer-keys-worst": ("fewer-keys", "summary", "All sizes", 2),
    "segments": ("segments", "times", "Mean without the highest", 3),
    "segments-worst": ("segments", "times", "Worst", 3),
    "topk": ("topk", "shapes", "Mean of both types", 6),
    **{name: (name, "summary", _UNSORTED, 1) for name in ("cpu-sort", "cpu-sort-1", "cpu-sort-2")},
    "cpu-sort-1-worst": ("cpu-sort-1", "summary", "Worst", 1),
}


def _figure(every: dict[str, Results], name: str) -> str:
    if name.endswith("-machine"):
        return machine_of(every[name.removesuffix("-machine")])
    suite, table, line, column = FIGURES[name]
    return {each[0]: each for each in tables_of(every[suite])[table]}[line][column]


def _table(every: dict[str, Results], words: list[str]) -> str:
    if words == ["runs"]:
        return markdown(runs(every))
    name, _, *suites = words
    measured = [every[suite] for suite in suites if suite in every]
    if not measured:
        return f"The suite `{suites[0]}` has not been measured yet."
    tables = [tables_of(results)[name] for results in measured]
    measured = [results for results, table in zip(measured, tables, strict=True) if table[1:]]
    sources = "; ".join(f"`{results.suite}`, on {machine_of(results)}" for results in measured)
    table = tables[0] if len(tables) == 1 else side_by_side(tables)
    text = f"{markdown(table)}\n\n<sub>From {sources}.</sub>"
    if failures := sum(len(results.failures()) for results in measured):
        text += f" **Failures are left out of these figures: {failures}.**"
    return text


def filled(text: str, every: dict[str, Results]) -> str:
    text = re.sub(
        r"(<!-- table (.*?) -->\n).*?(<!-- end -->)",
        lambda found: f"{found[1]}\n{_table(every, found[2].split())}\n\n{found[3]}",
        text,
        flags=re.DOTALL,
    )
    return re.sub(
        r"<!--=([\w-]+)-->.*?<!--/-->",
        lambda found: f"<!--={found[1]}-->{_figure(every, found[1])}<!--/-->",
        text,
    )


def wanted(every: dict[str, Results]) -> dict[Path, str]:
    """What each generated file should hold."""
    files = {ROOT / page: filled((ROOT / page).read_text("utf-8"), every) for page in PAGES}
    files[ROOT / CHART] = draw(every["keys"].device, tables_of(every["keys"])["chart"])
    return files
