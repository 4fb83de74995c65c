"""The tables of the suites of other work."""

import math

from ..results import (
    DROP_IN,
    EVENTS,
    GRAPH_1,
    GRAPH_10,
    ONE_READ,
    OURS,
    OURS_BF16,
    OURS_HOST,
    WALL,
    Results,
    Row,
    Table,
)
from .cells import joined, mean, number, percent, ratio, time, worst
from .sorts import Tables, share

_TYPES = ("f32", "bf16")


def _versus(row: Row, peer: str, clock: str = WALL) -> list[str]:
    times = row.time(OURS, clock), row.time(peer, clock)
    return [*map(time, times), ratio(row.ratio(peer, clock=clock))]


def _summed_up(table: Table, columns: dict[int, list[float]]) -> Table:
    """The table, with the mean and the worst of the ratios in the numbered columns."""
    for name, total in (("Mean", mean), ("Worst", worst)):
        cells = (ratio(total(columns.get(i, []))) for i in range(1, len(table[0])))
        table.append([name, *cells])
    return table


def against_each_peer(results: Results) -> Tables:
    table = [["Work", "sort-cl", "Peer", "Its time", "Ratio"]]
    for row in results.rows:
        for peer in row.peers() or [""]:
            ours, theirs, quotient = _versus(row, peer)
            table.append([row.name, ours, peer, theirs, quotient])
    return {"times": table}


def tensors(results: Results) -> Tables:
    rows = results.rows
    drop_in = [row.ratio(ours=DROP_IN, clock=EVENTS) for row in rows]
    plain = [["Work", "sort-cl", "PyTorch", "Ratio", "`sortcl.torch`", "Ratio"]]
    graphs = [["Work", "One call: sort-cl", "PyTorch", "Ratio"]]
    graphs[0] += ["Ten calls: sort-cl", "PyTorch", "Ratio"]
    for row, quotient in zip(rows, drop_in, strict=True):
        as_torch = time(row.time(DROP_IN, EVENTS)), ratio(quotient)
        plain.append([row.name, *_versus(row, "PyTorch", EVENTS), *as_torch])
        one, ten = (_versus(row, "PyTorch", clock) for clock in (GRAPH_1, GRAPH_10))
        graphs.append([row.name, *one, *ten])
    ratios = {c: [row.ratio(clock=c) for row in rows] for c in (EVENTS, GRAPH_1, GRAPH_10)}
    return {
        "plain": _summed_up(plain, {3: ratios[EVENTS], 5: drop_in}),
        "graphs": _summed_up(graphs, {3: ratios[GRAPH_1], 6: ratios[GRAPH_10]}),
    }


def _by_group(results: Results) -> dict[str, list[Row]]:
    return {row.facts["group"]: results.where(group=row.facts["group"]) for row in results.rows}


def serving(results: Results) -> Tables:
    tables = {}
    for group, rows in _by_group(results).items():
        peer = next((peer for row in rows for peer in row.peers(GRAPH_10)), "Peer")
        table = [["Work", "sort-cl", peer, "Ratio", "bf16"]]
        for row in rows:
            halves = time(row.time(OURS_BF16, GRAPH_10))
            table.append([row.facts["shape"], *_versus(row, peer, GRAPH_10), halves])
        tables[group] = _summed_up(table, {3: [row.ratio(clock=GRAPH_10) for row in rows]})
    return tables


def tables(results: Results) -> Tables:
    peers = ("DuckDB", "Polars", "PyArrow")
    ours = (OURS, OURS_HOST)
    table = [["Job, in ms", "GPU", "Host engine", *peers, "GPU's ratio", "Host's ratio"]]
    for row in results.rows:
        times = (time(row.time(name) / 1e3) for name in (*ours, *peers))
        table.append([row.name, *times, *(ratio(row.ratio(ours=name)) for name in ours)])
    ratios = ([row.ratio(ours=name) for row in results.rows] for name in ours)
    return {"times": _summed_up(table, dict(enumerate(ratios, 6)))}


def portable_serving(results: Results) -> Tables:
    return {
        group: [["Work", "Portable"], *([row.facts["shape"], time(row.time())] for row in rows)]
        for group, rows in _by_group(results).items()
    }


def first_sort(results: Results) -> Tables:
    names = f"{OURS}: empty cache", f"{OURS}: warm cache", "PyTorch"
    lines = ([row.name, *(time(row.time(name) / 1e3) for name in names)] for row in results.rows)
    return {"times": [["Work, in ms", "Empty cache", "Warm cache", "PyTorch"], *lines]}


def lines(results: Results) -> Tables:
    table = [["Line length", "sort-cl", "Best peer", "Ratio", "Share"]]
    for row in results.rows:
        times = map(time, (row.time(), row.best_peer_time()))
        of_limit = share(results, 12 * row.facts.get("count", 0), row.time())
        table.append([row.name, *times, ratio(row.ratio()), percent(of_limit)])
    return {"times": _summed_up(table, {3: [row.ratio() for row in results.rows]})}


def segments(results: Results) -> Tables:
    table = [["Segment length", "sort-cl", "CUB", "Ratio", "With `trusted=True`"]]
    for row in results.rows:
        trusted = row.microseconds.get(WALL, {}).get(f"{OURS}: trusted", math.nan)
        table.append([row.name, *_versus(row, "CUB"), time(trusted)])
    ratios = sorted(row.ratio() for row in results.rows if row.ratio() > 0)
    _summed_up(table, {3: ratios})
    table.append(["Mean without the highest", "", "", ratio(mean(ratios[:-1])), ""])
    return {"times": table}


def _scratch(row: Row) -> str:
    return percent(row.scratch_bytes.get(OURS, math.nan) / row.facts.get("bytes", math.nan))


def topk(results: Results) -> Tables:
    def both(shape: str, arrangement: str = "normal") -> list[Row]:
        return [results.where(shape=shape, input=arrangement, type=each)[0] for each in _TYPES]

    normal = results.where(group="shapes", input="normal")
    shapes = list(dict.fromkeys(row.facts["shape"] for row in normal))
    main = [["Lines × length, k", "f32: sort-cl", "PyTorch", "Ratio", "bf16: sort-cl", "PyTorch"]]
    main[0] += ["Ratio", "Ratios in a graph", "Scratch"]
    inputs = [["Lines × length, k", "Sorted", "Reversed", "All equal"]]
    by_cub = [["Length, k", "f32: DeviceTopK", "Ratio", "bf16: DeviceTopK", "Ratio"]]
    by_cub[0].append("Ratios in a graph")
    for shape in shapes:
        rows = both(shape)
        in_graph = {
            peer: joined(ratio(row.ratio(peer, clock=GRAPH_10)) for row in rows)
            for peer in ("PyTorch", "CUB")
        }
        cells = [cell for row in rows for cell in _versus(row, "PyTorch")]
        main.append([shape, *cells, in_graph["PyTorch"], joined(map(_scratch, rows))])
        others = (both(shape, each) for each in ("sorted", "reversed", "all-equal"))
        inputs.append([shape, *(joined(ratio(r.ratio("PyTorch")) for r in o) for o in others)])
        if shape.startswith("1 × "):
            cells = [cell for row in rows for cell in _versus(row, "CUB")[1:]]
            by_cub.append([shape.removeprefix("1 × "), *cells, in_graph["CUB"]])
    overall = ratio(mean(row.ratio("PyTorch") for row in normal))
    main.append(["Mean of both types", "", "", "", "", "", overall, "", ""])

    reads = [["Work", "sort-cl", "CUB's sum", "Times one read", "PyTorch", "Scratch"]]
    for name, row in (
        ("Top 100 of 2^28 f32", normal[0]),
        ("Median of 2^26 f32", results.where(group="median")[0]),
    ):
        times, quotient = _versus(row, ONE_READ)[:2], number(1 / row.ratio(ONE_READ), ".2f")
        reads.append([name, *times, quotient, time(row.time("PyTorch")), _scratch(row)])

    large_k = [["Type", "Length, k", "Scratch", "sort-cl", "Ratio to PyTorch"]]
    large_k[0].append("Ratio to DeviceTopK")
    for row in results.where(group="1%"):
        ratios = (ratio(row.ratio(peer)) for peer in ("PyTorch", "CUB"))
        large_k.append(
            [row.facts["type"], row.facts["shape"], _scratch(row), time(row.time()), *ratios]
        )
    return {"shapes": main, "inputs": inputs, "cub": by_cub, "reads": reads, "large-k": large_k}


def nearest(results: Results) -> Tables:
    table = [["Search", "sort-cl", "PyTorch", "Ratio", "GEMM alone", "Added to the GEMM"]]
    table[0].append("Scratch, in MB")
    for row in results.rows:
        gemm = worst(row.time(peer) for peer in row.peers() if peer.endswith("GEMM"))
        scratch = number(row.scratch_bytes.get(OURS, math.nan) / 1e6, ".0f")
        added = percent(row.time() / gemm - 1)
        table.append([row.name, *_versus(row, "PyTorch"), time(gemm), added, scratch])
    return {"times": table}
