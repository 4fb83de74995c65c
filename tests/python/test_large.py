"""NumPy data that is larger than the context's memory limit."""

import signal

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import sortcl


@pytest.fixture
def capped(host):
    host.set_memory_limit(200_000)
    return host


def keys_of(*shape):
    keys = np.random.default_rng(1).integers(-500, 500, shape).astype(np.float32)
    keys.flat[::97], keys.flat[::89] = np.nan, -0.0
    return keys


def assert_same_bits(actual, expected):
    assert actual.dtype == expected.dtype
    assert actual.tobytes() == expected.tobytes()


@pytest.mark.parametrize(
    ("keys", "axis"),
    [
        (keys_of(100_000), -1),
        (keys_of(200_000)[::-2], 0),
        (keys_of(70_000, 3), 0),
        (keys_of(2, 1, 70_000), 2),
        (keys_of(30, 4000, 2), 1),
    ],
)
def test_data_that_does_not_fit_goes_in_pieces_by_itself(capped, keys, axis):
    with pytest.raises(MemoryError):
        sortcl.Array(keys)
    order = np.argsort(keys, axis, kind="stable")
    expected = np.take_along_axis(keys, order, axis)
    assert_same_bits(sortcl.sort(keys, axis), expected)
    assert_array_equal(sortcl.argsort(keys, axis), order)
    values = np.arange(keys.size).reshape(keys.shape)
    moved = sortcl.sort_by_key(keys, values, axis).values
    assert_array_equal(moved, np.take_along_axis(values, order, axis))
    for k in (5, keys.shape[axis] // 2):
        best = sortcl.topk(keys, k, axis, largest=False)
        assert_array_equal(best.indices, order.take(range(k), axis))
        assert_same_bits(best.values, expected.take(range(k), axis))


def test_only_the_keys_in_place(capped):
    keys, values = keys_of(100_000), np.arange(100_000)
    order, moved = np.argsort(keys, kind="stable"), np.empty_like(values)
    expected = keys[order]
    sortcl.sort_by_key(keys, values, out=(keys, moved))
    assert_same_bits(keys, expected)
    assert_array_equal(moved, order)


def test_an_array_on_the_device_stays_there(host):
    keys = sortcl.Array(keys_of(100_000))
    host.set_memory_limit(500_000)
    with pytest.raises(MemoryError):
        sortcl.sort(keys, out=keys)


@pytest.mark.parametrize("sort", [sortcl.sort, sortcl.large.sort])
def test_a_mapped_file_in_place(capped, tmp_path, sort):
    keys = keys_of(100_000)
    keys.tofile(tmp_path / "keys")
    mapped = np.memmap(tmp_path / "keys", np.float32)
    assert sort(mapped, out=mapped) is mapped
    mapped.flush()
    assert_same_bits(np.fromfile(tmp_path / "keys", np.float32), np.sort(keys, kind="stable"))


def test_progress_and_options(capped):
    keys, reports = keys_of(100_000), []
    order = np.argsort(-keys, kind="stable")
    found = sortcl.large.sort_index(keys, descending=True, progress=reports.append)
    assert_array_equal(found.indices, order)
    assert reports == sorted(reports)
    assert (reports[0], reports[-1], len(reports) > 10) == (0, 1, True)
    assert_array_equal(sortcl.large.topk(keys, 10, nan_last=True).indices, order[:10])
    assert_array_equal(sortcl.large.topk([3, 1, 2], 9).values, [3, 2, 1])
    assert_array_equal(sortcl.large.sort_by_key([2, 1], [7, 8]).values, [8, 7])
    assert sortcl.large.sort([]).size == 0


def test_an_exception_cancels_and_loses_nothing(capped):
    original = keys_of(100_000)
    keys, values = original.copy(), np.arange(100_000)

    def give_up(done):
        if done > 0.5:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        sortcl.large.sort_by_key(keys, values, out=(keys, values), progress=give_up)
    assert not np.array_equal(values, np.argsort(original, kind="stable"))
    assert_array_equal(np.sort(values), np.arange(100_000))
    assert_same_bits(keys, original[values])


def test_a_signal_that_arrives_while_the_library_runs_cancels(capped):
    original = np.random.default_rng(2).integers(0, 2**32, 4_000_000, np.uint32)
    keys = original.copy()
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.02)
            while True:
                sortcl.large.sort(keys, out=keys)
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert_array_equal(np.sort(keys), np.sort(original))


def test_bad_calls():
    keys = np.zeros(8, np.int32)
    with pytest.raises(ValueError, match="one axis"):
        sortcl.large.sort(keys.reshape(2, 4))
    with pytest.raises(TypeError, match="out has type"):
        sortcl.large.sort(keys, out=np.zeros(8))
    with pytest.raises(ValueError, match="out has shape"):
        sortcl.large.sort(keys, out=keys[:4])
    with pytest.raises(ValueError, match="contiguous"):
        sortcl.large.sort(keys, out=keys[::-1])
    with pytest.raises(ValueError, match="shares bytes"):
        sortcl.large.sort(keys[1:], out=keys[:-1])
    with pytest.raises(ValueError, match="values has shape"):
        sortcl.large.sort_by_key(keys, keys[:4])
    with pytest.raises(ValueError, match="negative"):
        sortcl.large.topk(keys, -1)
