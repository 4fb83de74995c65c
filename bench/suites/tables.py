"""Jobs on tables, from Arrow's memory to an answer in host memory, against dataframe engines.

Each peer is spared what it can be. Polars has converted the table beforehand. DuckDB gets it in
batches that its threads can share, with the rows' numbers as a column. Neither need be stable.
"""

import os
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch

import sortcl
import sortcl.arrow

from .. import table_data
from ..cases import Case, Check, Entry
from ..machine import Machine
from ..places import Host, Place
from ..results import OURS, OURS_HOST, Row

ROWS = 2**24
DUCKDB_BATCH = 122_880  # its own row groups have this many


class _Ours(Host):
    """The checks here read each library's own results."""

    def take(self, result: Any) -> Any:
        return result


class _Theirs(Place):
    def take(self, result: Any) -> Any:
        return result


class _Contenders:
    def __init__(self, machine: Machine, table: pa.Table) -> None:
        # These start threads, so only the process that measures may import them.
        self.polars, duckdb = import_module("polars"), import_module("duckdb")
        machine.versions |= {
            "DuckDB": duckdb.__version__,
            "Polars": self.polars.__version__,
            "PyArrow": pa.__version__,
        }
        threads = len(os.sched_getaffinity(0))
        pa.set_cpu_count(threads)
        self._has_few_threads = threads < 8
        self.frame = self.polars.from_arrow(table).lazy()
        numbered = table.append_column("n", pa.array(np.arange(len(table), dtype=np.uint32)))
        self._duckdb = duckdb.connect(config={"threads": threads})
        self._duckdb.register("t", pa.Table.from_batches(numbered.to_batches(DUCKDB_BATCH)))
        contexts = {OURS: machine.numpy.context, OURS_HOST: sortcl.Context("host")}
        self._ours = {name: _Ours(machine.device, each) for name, each in contexts.items()}
        self._theirs = _Theirs(torch.device("cpu"))

    def ours(self, run: Callable[[], Any], check: Check) -> Iterator[Entry]:
        for name, place in self._ours.items():
            yield Entry(name, place, run, check)

    def by_duckdb(self, query: str, check: Check, sorts: bool = False) -> Entry:
        def run() -> Any:
            return self._duckdb.sql(query).to_arrow_table().columns

        return Entry("DuckDB", self._theirs, run, check, is_slow=sorts and self._has_few_threads)

    def by_polars(self, query: Any, check: Check, sorts: bool = False) -> Iterator[Entry]:
        """Its streaming engine gains nothing on a sort of all rows."""

        def run(engine: str) -> Any:
            return query.collect(engine=engine).get_columns()

        is_slow = sorts and self._has_few_threads
        for engine in ("in-memory",) if sorts else ("in-memory", "streaming"):
            yield Entry(
                f"Polars: {engine}", self._theirs, partial(run, engine), check, is_slow=is_slow
            )

    def by_pyarrow(self, run: Callable[[], Any], check: Check, is_slow: bool = True) -> Entry:
        return Entry("PyArrow", self._theirs, run, check, is_slow=is_slow)


def _order(make: table_data.Maker, k: int, machine: Machine, _: Row) -> Iterator[Entry]:
    """A `k` of 0 asks for the whole order."""
    table = make(np.random.default_rng(1), machine.settings.count(ROWS))
    names, each = table.column_names, _Contenders(machine, table)
    keys = [(name, "ascending") for name in names]
    loosely = partial(table_data.is_order, table, k or len(table), False)

    def exactly(result: Any) -> bool:
        return table_data.is_order(table, k or len(table), True, pa.array(result))

    query = f"SELECT n FROM t ORDER BY {', '.join(names)}"
    if k:
        yield from each.ours(partial(sortcl.arrow.select_k, table, k, keys), exactly)
        yield each.by_duckdb(f"{query} LIMIT {k}", loosely)
        first = each.frame.with_row_index().sort(names, nulls_last=True).head(k)
        yield from each.by_polars(first.select("index"), loosely)
        yield each.by_pyarrow(partial(pc.select_k_unstable, table, k, keys), loosely, False)
    else:
        yield from each.ours(partial(sortcl.arrow.sort_indices, table, keys), exactly)
        yield each.by_duckdb(query, loosely, sorts=True)
        order = each.polars.arg_sort_by(names, nulls_last=True)
        yield from each.by_polars(each.frame.select(order), loosely, sorts=True)
        yield each.by_pyarrow(partial(pc.sort_indices, table, keys), loosely)


def _rank(machine: Machine, _: Row) -> Iterator[Entry]:
    """Prices in cents, so that many tie."""
    prices = np.random.default_rng(1).lognormal(7, 1, machine.settings.count(ROWS)).round(2)
    table = pa.table({"a": prices})
    each = _Contenders(machine, table)
    _, inverse, counts = torch.tensor(prices, device=machine.device).unique(
        return_inverse=True, return_counts=True
    )
    expected = (counts.cumsum(0) - counts + 1)[inverse].cpu().numpy()

    def check(ranks: Any, rows: Any = None) -> bool:
        wanted = expected if rows is None else expected[np.asarray(rows)]
        return len(wanted) == len(expected) and np.array_equal(ranks, wanted)

    ours = partial(sortcl.arrow.rank, table["a"], tiebreaker="min")
    yield from each.ours(ours, lambda ranks: check(pa.array(ranks)))
    yield each.by_duckdb("SELECT rank() OVER (ORDER BY a), n FROM t", check, sorts=True)
    yield from each.by_polars(
        each.frame.select(each.polars.col("a").rank("min")), check, sorts=True
    )
    yield each.by_pyarrow(partial(pc.rank, table["a"], tiebreaker="min"), check)


def _summarise(table: pa.Table) -> list[Any]:
    columns = [column.chunk(0).to_numpy() for column in table.columns]
    keys, values = (sortcl.Array.empty(len(table), column.dtype) for column in columns)
    sortcl.sort_by_key(columns[0], columns[1], out=(keys, values))
    groups = sortcl.run_length_encode(keys)
    medians = sortcl.quantile_segments(values, groups.offsets, 0.5)
    top = sortcl.topk_segments(values, groups.offsets, 3).values
    return [result.numpy() for result in (groups.values, medians, top)]


def _groups(count: int, machine: Machine, _: Row) -> Iterator[Entry]:
    """PyArrow has neither an exact median nor a top-k for groups."""
    random, rows = np.random.default_rng(1), machine.settings.count(ROWS)
    keys, values = random.integers(0, min(count, rows // 16), rows), random.lognormal(3, 1, rows)
    table = pa.table({"a": keys, "b": values})
    each = _Contenders(machine, table)

    falling, order = torch.tensor(values, device=machine.device).sort(descending=True)
    grouped = torch.tensor(keys, device=machine.device)[order].sort(stable=True)
    distinct, sizes = (part.cpu().numpy() for part in grouped.values.unique(return_counts=True))
    ordered, starts = falling[grouped.indices].cpu().numpy(), np.cumsum(sizes) - sizes
    medians = (ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2
    # The values are positive, so a 0 marks a slot that a small group does not fill.
    slots = np.arange(3)
    top = ordered.take(starts[:, None] + slots, mode="clip") * (slots < sizes[:, None])

    def check(found_keys: Any, found_medians: Any, found_top: Any) -> bool:
        if not isinstance(found_top, np.ndarray):  # but lists, in any order
            lists = pc.list_slice(pa.chunked_array(found_top), 0, 3, return_fixed_size_list=True)
            found_top = -np.sort(-pc.list_flatten(lists).fill_null(0).to_numpy().reshape(-1, 3))
        by_key = np.argsort(np.asarray(found_keys))
        return (
            np.array_equal(np.asarray(found_keys)[by_key], distinct)
            and np.allclose(np.asarray(found_medians)[by_key], medians, rtol=1e-14, atol=0)
            and np.array_equal(found_top[by_key], top)
        )

    yield from each.ours(partial(_summarise, table), check)
    yield each.by_duckdb("SELECT a, median(b), max(b, 3) FROM t GROUP BY a", check)
    column = each.polars.col("b")
    summary = each.frame.group_by("a").agg(median=column.median(), top=column.top_k(3))
    yield from each.by_polars(summary, check)


def cases() -> Iterator[Case]:
    orders = {
        "an integer and a float": table_data.numbers,
        "one of 50,000 strings and a nullable timestamp": table_data.names_and_times,
        "unique strings": table_data.unique_strings,
        "URL-like strings": table_data.urls,
    }
    for name, make in orders.items():
        yield Case(f"Order by {name}", partial(_order, make, 0))
    for name in ("an integer and a float", "URL-like strings"):
        yield Case(f"First 100 by {name}", partial(_order, orders[name], 100))
    yield Case("Rank", _rank)
    yield Case("Median and top 3 of 100 groups", partial(_groups, 100))
    yield Case("Median and top 3 of a million groups", partial(_groups, 10**6))
