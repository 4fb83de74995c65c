"""What a frame is made of: compaction, casts, and sorts with a bit range and a count."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import sortcl

RANDOM = np.random.default_rng(1)
KINDS = pytest.mark.parametrize("kind", [np.array, sortcl.Array])


@KINDS
def test_sorts_order_by_a_bit_range(engine, kind):
    keys = RANDOM.integers(2**32, size=(3, 700), dtype=np.uint32)
    for low, high in [(0, 8), (5, 26), (0, 0), (0, 32)]:
        order = np.argsort(keys.astype(np.int64) % 2**high >> low, kind="stable")
        ranked = np.take_along_axis(keys, order, -1)
        assert_array_equal(sortcl.sort(kind(keys), bits=(low, high)), ranked)
        assert_array_equal(sortcl.argsort(kind(keys.T), 0, bits=(low, high)), order.T)
        assert_array_equal(sortcl.sort_index(kind(keys), bits=(low, high)).values, ranked)
        assert_array_equal(sortcl.sort_by_key(kind(keys), ~keys, bits=(low, high)).values, ~ranked)


@KINDS
def test_a_count_leaves_the_rest_of_out_alone(engine, kind):
    keys = RANDOM.standard_normal(900, np.float32)
    for count in (0, 300, 5000):
        out = kind(np.full(1800, 7, np.float32)), kind(np.full(900, -1))
        sortcl.sort_index(kind(keys), count=kind([count]), out=(out[0][::2], out[1]))
        order = np.argsort(keys[:count], kind="stable")
        assert_array_equal(np.asarray(out[0])[::2], [*keys[order], *[7] * (900 - len(order))])
        assert_array_equal(out[1], [*order, *[-1] * (900 - len(order))])


def test_a_count_keeps_the_rest_of_an_output_that_needs_a_stand_in(engine):
    swapped = np.array([3, 1, 2, 0], ">u4")
    sortcl.sort(swapped, count=3, out=swapped)
    assert_array_equal(swapped, [1, 2, 3, 0])


def test_bad_bits_and_counts_are_refused(host):
    with pytest.raises(TypeError, match="integer keys"):
        sortcl.sort(np.zeros(3), bits=(0, 8))
    with pytest.raises(ValueError, match=r"bits is \(0, 9\)"):
        sortcl.sort(np.zeros(3, np.uint8), bits=(0, 9))
    with pytest.raises(ValueError, match="one axis"):
        sortcl.sort(np.zeros((2, 2)), count=1)
    with pytest.raises(TypeError, match="count has type float64"):
        sortcl.sort(np.zeros(2), count=1.0)
    with pytest.raises(TypeError, match="numbers"):
        sortcl.sort(np.array(["b", "a"]), count=1)


@KINDS
def test_compress_and_flatnonzero_are_numpys(engine, kind):
    a = RANDOM.integers(-2, 3, (6, 50)).astype(np.float32)
    for data in (a, a.T, a > 0, a * 1j, a[:0], a[0, 0]):
        assert_array_equal(sortcl.flatnonzero(kind(data)), np.flatnonzero(data))
    for axis, length in [(None, 300), (None, 20), (0, 6), (0, 3), (-1, 50), (1, 0)]:
        condition = RANDOM.random(length) < 0.5
        found = sortcl.compress(kind(condition), kind(a), axis)
        assert type(found) is type(kind(a))
        assert_array_equal(found, np.compress(condition, a, axis), strict=True)
    assert_array_equal(sortcl.compress([0, 1, 0, 0], kind([4, 5])), [5])
    with pytest.raises(IndexError):
        sortcl.compress([0, 1, 0, 1], kind([4, 5]))


@KINDS
def test_compress_into_writes_what_fits(engine, kind):
    rows, condition = np.arange(15, dtype=np.float32).reshape(5, 3), kind([1, 0, 1, 1, 0])
    for room in (2, 4):
        out = kind(np.full((room, 6), -1, np.float32))
        count = sortcl.compress_into(condition, kind(rows), out[:, ::2])
        assert type(count) is type(out)
        assert_array_equal(count, [3])
        assert_array_equal(np.asarray(out)[:, ::2], [*rows[[0, 2, 3]], [-1] * 3][:room])
    positions = kind(np.full(4, -1, np.int32))
    sortcl.compress_into(condition, None, positions)
    assert_array_equal(positions, [0, 2, 3, -1])


def test_array_steps_stay_on_the_device(engine, monkeypatch):
    data = RANDOM.standard_normal((4, 5), np.float32) * 100
    array, picks = sortcl.Array(data), sortcl.Array([-1, 7])
    with monkeypatch.context() as patch:
        patch.delattr(sortcl.Array, "numpy")
        found = [array.T.astype(np.int16), sortcl.Array(array, np.float16), sortcl.Array(array)]
        found += [sortcl.take(array, picks, 1, mode=mode) for mode in ("wrap", "clip")]
        array[1:] = array[:-1]
        array[0] = picks[1]
    wanted = [data.T.astype(np.int16), data.astype(np.float16), data]
    wanted += [np.take(data, [-1, 7], 1, mode=mode) for mode in ("wrap", "clip")]
    for each, expected in zip(found, wanted, strict=True):
        assert_array_equal(each.numpy(), expected, strict=True)
    assert_array_equal(array, [[7] * 5, *data[:-1]])


def test_a_growing_count_seldom_allocates():
    with sortcl.Context("host") as context:
        keys = sortcl.Array(RANDOM.random(300_000, np.float32))
        allocating = 0
        for frame in range(100):
            before = context.memory().allocations
            sortcl.sort_index(keys[: 200_000 + 500 * frame])
            allocating += context.memory().allocations > before
    assert allocating < 15
