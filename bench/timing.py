"""Times one routine by each of its clocks, and verifies what it gave."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import torch

from .cases import Entry
from .machine import Machine
from .places import poison
from .results import EVENTS, GRAPH_1, GRAPH_10, Row

FEWEST_RUNS, MOST_RUNS, ENOUGH_MICROSECONDS = 3, 51, 20_000
CALLS_IN_GRAPH = {GRAPH_1: 1, GRAPH_10: 10}


class WrongResult(Exception):
    pass


def _median(sample: Callable[[], float], repeats: int, most: int = MOST_RUNS) -> float:
    times = [sample() for _ in range(repeats or FEWEST_RUNS)]
    while not repeats and len(times) < most and sum(times) < ENOUGH_MICROSECONDS:
        times.append(sample())
    return statistics.median(times)


def _by_wall(run: Callable[[], Any], wait: Callable[[], None]) -> tuple[float, Any]:
    wait()
    start = time.perf_counter()
    outputs = run()
    wait()
    return (time.perf_counter() - start) * 1e6, outputs


def _by_events(run: Callable[[], Any], wait: Callable[[], None]) -> tuple[float, Any]:
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    end.record()  # which makes it, so that that is not timed
    wait()
    start.record()
    outputs = run()
    end.record()
    end.synchronize()
    return start.elapsed_time(end) * 1e3, outputs


def _parts(outputs: Any) -> list[Any]:
    parts = outputs if isinstance(outputs, tuple | list) else [outputs]
    return [part for part in parts if part is not None]


def _verify(entry: Entry, outputs: Any) -> None:
    found = _parts(entry.fetch() if entry.fetch else outputs)
    if not entry.check(*map(entry.place.take, found)):
        raise WrongResult("the output is wrong")


def _time_calls(entry: Entry, clock: str, repeats: int) -> float:
    timer = _by_events if clock == EVENTS and entry.place.on_stream else _by_wall
    outputs = None

    def sample() -> float:
        nonlocal outputs
        outputs = None
        if entry.reset:
            entry.reset()
        microseconds, outputs = timer(entry.run, entry.place.wait)
        return microseconds

    median = _median(sample, 1 if entry.is_slow else repeats)
    _verify(entry, outputs)
    return median


def _time_graph(entry: Entry, calls: int, repeats: int) -> float:
    """The time of one call in the graph."""
    entry.place.wait()
    graph = torch.cuda.CUDAGraph()
    graph.capture_begin()
    try:
        for _ in range(calls - 1):
            entry.run()
        outputs = entry.run()
    finally:
        graph.capture_end()
    graph.replay()
    most = max(MOST_RUNS // calls, 11)
    median = _median(lambda: _by_events(graph.replay, entry.place.wait)[0], repeats, most)
    for part in _parts(outputs):
        poison(part)
    if entry.renew:
        entry.renew()
    graph.replay()
    _verify(entry, outputs)
    return median / calls


def run_once(entry: Entry) -> Any:
    if entry.reset:
        entry.reset()
    with entry.place.entered():
        return _by_wall(entry.run, entry.place.wait)[1]


def _warm_up(entry: Entry, row: Row) -> None:
    """The first run compiles and allocates, and shows how much scratch sort-cl takes."""
    context = entry.place.context
    if context is None or not entry.shows_scratch:
        run_once(entry)
        return
    context.trim()
    outputs = run_once(entry)
    memory = context.memory()
    del outputs  # only now, as they are not scratch
    row.scratch_bytes[entry.name] = memory.peak - memory.in_use


def log_of(entry: Entry) -> list[str]:
    """What sort-cl says of one run: its path, and the time of each kernel."""
    lines: list[str] = []
    if entry.place.context is not None:
        entry.place.context.set_log(lines.append)
        try:
            run_once(entry)
            entry.place.context.sync()
        finally:
            entry.place.context.set_log(None)
    return lines


def measure(machine: Machine, entry: Entry, row: Row) -> None:
    """Adds the routine's times to the row. A graph needs CUDA, and an input that stays as it is."""
    machine.tensors.wait()
    if not entry.is_slow:
        _warm_up(entry, row)
    repeats = machine.settings.repeats
    with entry.place.entered():
        for clock in entry.clocks:
            if clock not in CALLS_IN_GRAPH:
                row.record(clock, entry.name, _time_calls(entry, clock, repeats))
            elif entry.place.on_stream and entry.reset is None:
                row.record(clock, entry.name, _time_graph(entry, CALLS_IN_GRAPH[clock], repeats))
    if machine.settings.profile and (lines := log_of(entry)):
        print(f"{row.name}, {entry.name}:", *lines, sep="\n    ", flush=True)


def copy_rate(machine: Machine) -> float:
    """In GB/s, counting what is read and what is written."""
    size = machine.settings.count(2**30 if machine.tensors.on_stream else 2**27)
    source = torch.ones(size, dtype=torch.uint8, device=machine.device)
    target = torch.empty_like(source)
    best = min(_by_wall(lambda: target.copy_(source), machine.tensors.wait)[0] for _ in range(5))
    return round(2 * size / best / 1e3, 1)
