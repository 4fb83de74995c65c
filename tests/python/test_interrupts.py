"""An interrupt at any point leaks nothing, loses no element and parts no value from its key."""

import gc
import inspect
import itertools
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from cases import field, misaligned
from numpy.testing import assert_array_equal

import sortcl

LONG, LIMIT = 20_000, 200_000  # a line of so many pairs goes in pieces under that limit
PACKAGE = str(Path(sortcl.__file__).parent)


def traced(call, visit):
    """Has `visit` called with each place in the package's code that `call` reaches."""

    def trace(frame, event, _):
        code = frame.f_code
        if not code.co_filename.startswith(PACKAGE):
            return None
        # A generator also returns when it is closed, where no signal is handled.
        if event == "line" or (event == "return" and not code.co_flags & inspect.CO_GENERATOR):
            visit((code, frame.f_lineno, event))
        return trace

    sys.settrace(trace)
    try:
        call()
    finally:
        sys.settrace(None)


def interrupt_at(step):
    steps = itertools.count()

    def visit(_):
        if next(steps) == step:
            raise KeyboardInterrupt

    return visit


def sweep(call, check):
    """Interrupts `call` on its first and its last visit to each place, and checks after each."""
    places = []
    for _ in range(2):  # the first call fills caches
        places.clear()
        traced(call, places.append)
        check()
    last = {place: step for step, place in enumerate(places)}
    first = {place: step for step, place in reversed(list(enumerate(places)))}
    assert len(first) > 10
    swallowed = []
    for step in sorted({*first.values(), *last.values()}):
        try:
            traced(call, interrupt_at(step))
            swallowed.append(places[step])
        except KeyboardInterrupt:
            pass
        except Exception as error:
            swallowed.append((places[step], repr(error)))
        check()
    assert not swallowed


def stepped(step):
    return lambda a, _: np.stack([a] * step, -1)[..., 0]


def mapped(offset):
    def in_a_file(array, folder):
        path = folder / f"{len(list(folder.iterdir()))}"
        path.write_bytes(bytes(offset) + array.tobytes())
        return np.memmap(path, array.dtype, offset=offset, shape=array.shape)

    return in_a_file


LAYOUTS = {
    "aligned": lambda a, _: a.copy(),
    "unaligned": lambda a, _: misaligned(a),
    "stepped": stepped(2),
    "far apart": stepped(5),
    "a field": lambda a, _: field(a),
    "swapped": lambda a, _: a.astype(a.dtype.newbyteorder()),
    "mapped": mapped(0),
    "mapped, unaligned": mapped(2),
}


class Pairs:
    """Keys with their positions as values, which are put back after each check."""

    def __init__(self, shape, key_layout, value_layout, folder):
        self.original = np.random.default_rng(1).integers(0, 2**32, shape, np.uint32)
        self.positions = np.arange(self.original.size, dtype=np.uint32).reshape(shape)
        self.keys = LAYOUTS[key_layout](self.original, folder)
        self.values = LAYOUTS[value_layout](self.positions, folder)

    def check(self):
        values = np.array(self.values, np.uint32)
        assert np.array_equal(np.sort(values, None), self.positions.ravel())
        assert np.array_equal(self.keys, self.original.ravel()[values])
        self.restore()

    def restore(self):
        self.keys[...], self.values[...] = self.original, self.positions


def sweep_a_sort_in_place(pairs):
    both = pairs.keys, pairs.values
    sortcl.sort_by_key(*both, out=both)
    assert_array_equal(pairs.keys, np.sort(pairs.original))
    sweep(lambda: sortcl.sort_by_key(*both, out=both), pairs.check)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_sort_in_place(engine, tmp_path, layout):
    sweep_a_sort_in_place(Pairs(50, layout, layout, tmp_path))


@pytest.mark.parametrize("layout", ["stepped", "mapped"])
def test_a_sort_in_place_in_pieces(engine, tmp_path, layout):
    engine.set_memory_limit(LIMIT)
    sweep_a_sort_in_place(Pairs(LONG, layout, layout, tmp_path))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_sort_in_place_of_several_lines_in_pieces(host, tmp_path, layout):
    host.set_memory_limit(LIMIT)
    sweep_a_sort_in_place(Pairs((2, LONG), layout, layout, tmp_path))


def test_with_only_the_keys_in_place_both_outputs_are_written_or_neither(host, tmp_path):
    pairs = Pairs((2, LONG), "aligned", "aligned", tmp_path)
    moved = pairs.positions.copy()

    def check():
        assert np.array_equal(pairs.keys, pairs.original.ravel()[moved])
        pairs.keys[...], moved[...] = pairs.original, pairs.positions

    host.set_memory_limit(LIMIT)
    sweep(lambda: sortcl.sort_by_key(pairs.keys, pairs.values, out=(pairs.keys, moved)), check)


@pytest.mark.parametrize("layout", ["aligned", "unaligned", "mapped", "mapped, unaligned"])
@pytest.mark.parametrize("reading", ["itself", "reversed", "swapped"])
def test_a_large_sort_over_its_input_is_cancelled_at_each_report(engine, tmp_path, layout, reading):
    """The input may be another view of the output's memory, which Python has to copy."""
    pairs = Pairs(LONG, layout, "aligned", tmp_path)
    out = pairs.keys, pairs.values
    view = {
        "itself": lambda a: a,
        "reversed": lambda a: a[::-1],
        "swapped": lambda a: a.view(a.dtype.newbyteorder()),
    }[reading]
    engine.set_memory_limit(LIMIT)
    reports = []
    sortcl.large.sort_by_key(*map(view, out), out=out, progress=reports.append)
    assert_array_equal(pairs.keys, np.sort(view(pairs.original)))
    assert len(reports) > 4
    pairs.restore()
    for report in range(len(reports) - 1):
        with pytest.raises(KeyboardInterrupt):
            sortcl.large.sort_by_key(*map(view, out), out=out, progress=interrupt_at(report))
        pairs.check()


def test_a_cancel_halfway_through_a_file_at_an_odd_offset(engine, tmp_path):
    on_host = engine.device.kind == "host"
    keys = np.random.default_rng(1).random(2_000_000 if on_host else 100_000)
    keys = keys if on_host else keys.view(np.uint32)
    in_file = mapped(keys.itemsize // 2)(keys, tmp_path)

    def give_up(done):
        if done > 0.5:
            raise KeyboardInterrupt

    engine.set_memory_limit(keys.nbytes // 8)
    with pytest.raises(KeyboardInterrupt):
        sortcl.large.sort(in_file, out=in_file, progress=give_up)
    assert_array_equal(np.sort(in_file), np.sort(keys))


KEYS = np.uint32([5, 1, 5, 3, 0, 1])
REALS = KEYS.astype(np.float32)
RISING = np.sort(KEYS)
MATRIX = sortcl.Coo(KEYS, KEYS[::-1].copy(), KEYS, (6, 6))
ON_BOTH_ENGINES = {
    "Array": lambda: sortcl.Array(KEYS)[::2].copy().numpy(),
    "unique": lambda: sortcl.unique(KEYS, True, True, True),
    "coo_to_csr": lambda: sortcl.coo_to_csr(MATRIX, sum_duplicates=False),
}
CALLS = {
    **ON_BOTH_ENGINES,
    "unique slices": lambda: sortcl.unique(sortcl.Array(KEYS.reshape(3, 2)), axis=0),
    "sort_index": lambda: sortcl.sort_index(sortcl.Array(KEYS)),
    "sort_segments": lambda: sortcl.sort_segments(sortcl.Array(KEYS), [0, 2, 6], KEYS),
    "lexsort": lambda: sortcl.lexsort([sortcl.Array(KEYS), REALS]),
    "take": lambda: sortcl.take(sortcl.Array(KEYS), [-1]),
    "topk": lambda: sortcl.topk(sortcl.Array(KEYS), 2),
    "kth": lambda: sortcl.kth(KEYS, 2),
    "quantile": lambda: sortcl.quantile(sortcl.Array(KEYS), [0.1, 0.9]),
    "searchsorted": lambda: sortcl.searchsorted(sortcl.Array(RISING), [0.5, 3]),
    "key_bounds": lambda: sortcl.key_bounds(sortcl.Array(RISING), 4),
    "merge": lambda: sortcl.merge(sortcl.Array(RISING), RISING),
    "intersect1d": lambda: sortcl.intersect1d(sortcl.Array(KEYS), REALS),
    "run_length_encode": lambda: sortcl.run_length_encode(KEYS),
    "reduce_by_key": lambda: sortcl.reduce_by_key(KEYS, REALS, "var"),
    "average": lambda: sortcl.average(REALS, None, REALS, True),
    "cumsum": lambda: sortcl.cumsum(sortcl.Array(REALS)),
    "coo_coalesce": lambda: sortcl.coo_coalesce(MATRIX),
    "knn": lambda: sortcl.knn(sortcl.Array(REALS.reshape(3, 2)), REALS[:2], 1),
    "isin": lambda: sortcl.isin(KEYS, REALS),
    "bincount": lambda: sortcl.bincount(sortcl.Array(KEYS), REALS),
    "large.topk": lambda: sortcl.large.topk(KEYS, 2),
    "a comparison": lambda: sortcl.Array(KEYS) < 3,
    "DLPack": lambda: np.from_dlpack(sortcl.Array(KEYS)),
}


def sweep_for_leaks(context, call):
    gc.collect()
    before = context.memory().in_use

    def check():
        if context.memory().in_use != before:
            gc.collect()
        assert context.memory().in_use == before
        assert sortcl.current_context() is context

    sweep(call, check)


@pytest.mark.parametrize("name", CALLS)
def test_nothing_leaks(host, name):
    sweep_for_leaks(host, CALLS[name])


@pytest.mark.parametrize("name", ON_BOTH_ENGINES)
def test_nothing_leaks_on_either_engine(engine, name):
    sweep_for_leaks(engine, CALLS[name])


def signal_once_busy(context, outputs=0):
    """Starts a thread that sends SIGINT when the context allocates more than so many outputs."""
    context.trim()
    before = context.memory().allocations

    def send():
        while context.memory().allocations <= before + outputs:
            time.sleep(0.0005)
        os.kill(os.getpid(), signal.SIGINT)

    thread = threading.Thread(target=send, daemon=True)
    thread.start()
    return thread


@pytest.fixture
def handles_sigint():
    """Installs a handler. A test runner may have left the signal ignored."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.mark.usefixtures("handles_sigint")
def test_ctrl_c_stops_a_search_that_would_take_hours(engine):
    vectors = np.arange(1 << 22, dtype=np.float32).reshape(-1, 1)
    points = sortcl.Array(vectors)
    before = engine.memory().in_use
    with pytest.raises(KeyboardInterrupt):
        signal_once_busy(engine, outputs=2)
        sortcl.knn(points, points, 1, "inner_product")
    gc.collect()
    assert engine.memory().in_use == before


@pytest.mark.usefixtures("handles_sigint")
def test_a_handler_that_raises_nothing_lets_the_call_finish(host):
    keys, heard = np.random.default_rng(1).random(1 << 21), []
    signal.signal(signal.SIGINT, lambda *_: heard.append(sortcl.sort([2, 1]).tolist()))
    sender = signal_once_busy(host)
    order = sortcl.argsort(keys)
    sender.join()
    assert heard == [[1, 2]]
    assert_array_equal(keys[order], np.sort(keys))


@pytest.mark.usefixtures("handles_sigint")
@pytest.mark.parametrize("layout", ["aligned", "stepped", "far apart", "unaligned", "swapped"])
def test_a_real_signal_during_a_sort_in_place(host, tmp_path, layout):
    pairs = Pairs(1 << 19, layout, "aligned", tmp_path)
    both = pairs.keys, pairs.values
    with pytest.raises(KeyboardInterrupt):
        sender = signal_once_busy(host)
        sortcl.sort_by_key(*both, out=both)
        sender.join()
    pairs.check()


@pytest.mark.usefixtures("handles_sigint")
def test_a_sort_in_place_that_was_stopped_and_starts_again_is_stable(host):
    keys = np.random.default_rng(1).integers(0, 1 << 18, 1 << 21)
    order, values, heard = np.argsort(keys, kind="stable"), np.arange(len(keys)), []
    signal.signal(signal.SIGINT, lambda *_: heard.append(True))
    sender = signal_once_busy(host)
    sortcl.sort_by_key(keys, values, out=(keys, values))
    sender.join()
    assert len(heard) == 1
    assert_array_equal(values, order)


def test_a_program_that_ignores_ctrl_c_or_dies_of_it_still_does():
    program = """if True:
        import os, signal, numpy as np, sortcl
        with sortcl.Context("host") as context:
            context.set_log(lambda line: os.kill(os.getpid(), signal.SIGINT))
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            print(sortcl.sort([2, 1]), flush=True)
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            print(sortcl.sort([4, 3]))
    """
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (-signal.SIGINT, "[1 2]\n")
