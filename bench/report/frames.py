"""The tables of the suites of frames and of scans."""

from ..results import GRAPH_10, OURS, WALL, Results, Row
from .cells import joined, mean, most, ratio, time, worst
from .sorts import Tables

_CLOCKS = (WALL, GRAPH_10)


def frames(results: Results) -> Tables:
    def cell(row: Row, ours: str) -> str:
        return joined(ratio(row.ratio(ours=ours, clock=clock)) for clock in _CLOCKS)

    sizes = dict.fromkeys(row.facts["size"] for row in results.rows)
    kinds = dict.fromkeys(row.facts["kind"] for row in results.rows)
    summary = [["Over the 24 cases", "Mean ratio", "Worst", "In a graph: mean", "Worst"]]
    tables = {"summary": summary}
    for name, ours in (("told", OURS), ("untold", f"{OURS}: untold")):
        tables[name] = [
            ["Keys", *(f"{size:,}" for size in sizes)],
            *([kind, *(cell(row, ours) for row in results.where(kind=kind))] for kind in kinds),
        ]
        ratios = ([row.ratio(ours=ours, clock=clock) for row in results.rows] for clock in _CLOCKS)
        sums = (ratio(total(each)) for each in ratios for total in (mean, worst))
        summary.append([f"{'Told' if name == 'told' else 'Not told'} the range", *sums])
    return tables


def counts(results: Results) -> Tables:
    table = [["Sorted", "Count on the device", "Known", "Times as long"]]
    table[0] += ["In a graph: on the device", "Known", "Times as long"]
    slowdowns: dict[str, list[float]] = {clock: [] for clock in _CLOCKS}
    for row in results.rows:
        table.append([row.name])
        for clock in _CLOCKS:
            counted, known = row.time(OURS, clock), row.time(f"{OURS}: known count", clock)
            slowdowns[clock].append(counted / known)
            table[-1] += [time(counted), time(known), ratio(counted / known)]
    table.append(
        ["Worst", *(c for each in slowdowns.values() for c in ("", "", ratio(most(each))))]
    )
    return {"times": table}


def scans(results: Results) -> Tables:
    """The columns for graphs are there only if some work was timed in one."""
    has_graphs = any(GRAPH_10 in row.microseconds for row in results.rows)
    clocks = _CLOCKS if has_graphs else (WALL,)
    peer = next((peer for row in results.rows for peer in row.peers()), "Peer")
    table = [["Work", "sort-cl", peer, "Ratio", "In a graph: sort-cl", peer, "Ratio"]]
    table[0] = table[0][: 1 + 3 * len(clocks)]
    for row in results.rows:
        table.append([row.name])
        for clock in clocks:
            times = row.time(OURS, clock), row.best_peer_time(clock)
            table[-1] += [*map(time, times), ratio(row.ratio(clock=clock))]
    for name, total in (("Mean", mean), ("Worst", worst)):
        sums = (total(row.ratio(clock=clock) for row in results.rows) for clock in clocks)
        table.append([name, *(cell for each in sums for cell in ("", "", ratio(each)))])
    return {"times": table}
