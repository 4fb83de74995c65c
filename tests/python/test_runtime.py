"""Arrays, contexts, memory and threads."""

import copy
import pickle
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from cases import KEYS, arrays, assert_same, shapes
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import sortcl


@given(arrays([*KEYS, "c8"], shapes(0, 4), tame=True), st.data())
def test_an_array_is_indexed_as_numpys_is(array, data):
    key = data.draw(hnp.basic_indices(array.shape, allow_newaxis=True))
    on_device = sortcl.Array(array)
    assert_same(on_device[key].T, array[key].T, on_device)
    on_device[key] = array[key] = 1
    assert_same(on_device, array, on_device)


@given(arrays(shape=shapes(0, 4)))
def test_reshapes_and_copies(array):
    view = sortcl.Array(array).T
    assert_same(view.reshape(-1), array.T.reshape(-1), view)
    for other in (view.copy(), copy.deepcopy(view), pickle.loads(pickle.dumps(view))):
        assert_same(other, array.T, view)
        other[...] = 0
    assert_same(view, array.T, view)


def test_an_array_refuses_what_it_cannot_do():
    array = sortcl.Array([1, 2, 3])
    for key in ([0, 1], True, 3):
        with pytest.raises(IndexError):
            array[key]
    with pytest.raises(ValueError, match="negative"):
        sortcl.Array.empty(-1)
    with pytest.raises(OverflowError):
        sortcl.Array.empty(2**64 + 1)
    with pytest.raises(MemoryError):
        sortcl.Array.empty(2**50, "u1")


def test_handles_are_shared_with_other_code(host):
    array = sortcl.Array(np.arange(6).reshape(2, 3))
    shared = sortcl.Array.from_handle(array.handle)
    del array
    assert_same(shared, np.arange(6).reshape(2, 3), shared)
    assert sortcl.Context.from_handle(shared.context.handle).memory() == host.memory()
    del shared
    assert host.memory().in_use == 0


def test_devices_and_the_current_context():
    assert sortcl.devices()[-1] == sortcl.find_device("host")
    with sortcl.Context(sortcl.devices()[-1]) as context:
        assert sortcl.Array([1]).context is context
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(sortcl.current_context).result() is not context
        other = sortcl.Array([1], context=sortcl.Context("host"))
        with pytest.raises(ValueError, match="another context"):
            sortcl.sort_by_key(sortcl.Array([1]), other)
    assert sortcl.current_context().device == sortcl.find_device()
    with pytest.raises(ValueError, match="matches no device"):
        sortcl.Context("abacus")
    with pytest.raises(OverflowError):
        sortcl.Context(2**32)


def test_the_memory_limit(host):
    array = sortcl.Array(np.zeros(1000))
    host.set_memory_limit(10_000)
    with pytest.raises(MemoryError, match="limit of 10000"):
        sortcl.sort(array)
    host.set_memory_limit(None)
    sortcl.sort(array)
    host.sync()
    assert host.memory().cached > 0
    host.trim()
    assert host.memory()[:4] == (8192, 0, 8192, None)


def test_the_log(host):
    lines = []
    host.set_log(lines.append)
    sortcl.sort([2.0, 1.0])
    host.set_log(None)
    sortcl.argsort([2.0, 1.0])
    assert [line for line in lines if "scl_" in line] == ["scl_sort on host, in f64 [2]"]


@pytest.mark.parametrize("device", ["cpu", "host"])
@pytest.mark.parametrize("order", "CF")
def test_on_a_cpu_contiguous_input_is_not_copied(device, order):
    keys = np.random.default_rng(1).random((1 << 19, 2)).copy(order)
    with sortcl.Context(device) as context:
        tracemalloc.start()
        sortcl.topk(keys.T if order == "F" else keys.reshape(2, -1), 3)
        in_python = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert in_python + context.memory().peak < keys.nbytes / 10


def test_the_gil_is_released(host):
    # Python never takes the GIL from this thread, so the other runs only if the library lets go.
    keys = np.random.default_rng(1).random(1 << 20)
    array, ticks, stop = sortcl.Array(keys), [], threading.Event()

    def tick():
        while not stop.wait(0.001):
            ticks.append(1)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    ticker = threading.Thread(target=tick)
    ticker.start()
    ticks.clear()
    for _ in range(200):
        sortcl.sort(array)
        if count := len(ticks):
            break
    stop.set()
    ticker.join()
    sys.setswitchinterval(interval)
    assert count > 0


def test_threads_share_the_default_context():
    lines = np.random.default_rng(1).random((16, 5000))
    with ThreadPoolExecutor(4) as pool:
        assert_same(np.array(list(pool.map(sortcl.sort, lines))), np.sort(lines))


def test_the_interpreter_exits_quietly_with_objects_alive():
    program = (
        "import sortcl, runpy; c = sortcl.Context(); c.set_log(len);"
        "sortcl.kept = sortcl.sort(sortcl.Array([2, 1], context=c));"
        "runpy.run_module('sortcl', run_name='__main__')"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.endswith("The sort is right.\n")
