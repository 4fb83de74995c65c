"""The short way for plain arrays, and the host's vector paths, which need long or many lines."""

import subprocess
import sys

import numpy as np
import pytest

import sortcl

TYPES = ["u1", "i2", "i4", "u8", "f4", "f8"]


def draw(dtype, shape, specials=()):
    """With many ties, and with `specials` here and there."""
    random = np.random.default_rng(7)
    if np.dtype(dtype).kind != "f":
        limits = np.iinfo(dtype)
        return random.integers(limits.min, limits.max, shape, dtype, endpoint=True)
    array = random.standard_normal(shape).round(3).astype(dtype) + 0
    for special in specials:
        array[random.random(shape) < 0.002] = special
    return array


def assert_identical(found, expected):
    assert type(found) is type(expected)
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
    assert found.tobytes() == expected.tobytes()


@pytest.mark.parametrize("dtype", ["?", "f2", *TYPES])
@pytest.mark.parametrize("shape", [(70001,), (1300, 37), (5, 2100), (3, 300, 9)])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_reductions_along_every_axis(dtype, shape):
    array = draw("u1", shape) > 2 if dtype == "?" else draw(dtype, shape, [np.nan, -0.0, np.inf])
    finite = np.nan_to_num(array, posinf=1)
    for axis in (None, *range(len(shape))):
        for name in ("min", "max", "argmin", "argmax", "nanmin", "nanmax", "any", "all"):
            found, expected = getattr(sortcl, name)(array, axis), getattr(np, name)(array, axis)
            assert found.dtype == expected.dtype
            np.testing.assert_array_equal(found, expected, err_msg=name)
        np.testing.assert_array_equal(
            sortcl.count_nonzero(array, axis), np.count_nonzero(array, axis)
        )
        numbers = sortcl.count(array, axis, skip_nan=True)
        np.testing.assert_array_equal(numbers, np.sum(~np.isnan(array), axis))
        if array.dtype.kind != "f":
            assert_identical(sortcl.sum(array, axis), np.sum(array, axis))
            assert_identical(sortcl.cumsum(array, axis), np.cumsum(array, axis))
        for name in () if dtype == "f2" else ("mean", "nanmean", "var", "std"):
            for data in (array, finite):
                found = getattr(sortcl, name)(data, axis)
                assert found.dtype == getattr(np, name)(data, axis).dtype
                exact = getattr(np, name)(data.astype(np.float64), axis)
                np.testing.assert_allclose(found, exact, 1e-6, 1e-7, err_msg=name)


@pytest.mark.parametrize("dtype", TYPES)
def test_one_element_decides_wherever_it_is(dtype):
    for place in (0, 63, 2047, 16384, 65535, 65536, 199999):
        array = np.zeros(200000, dtype)
        array[place] = 1
        assert sortcl.any(array)
        assert not sortcl.all(1 - array)
        assert (sortcl.argmax(array), sortcl.argmin(1 - array)) == (place, place)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("shape", [(140001,), (3, 2500), (40,)])
def test_partitions_agree_with_the_stable_sort(dtype, shape):
    array = draw(dtype, shape, [np.nan, -0.0])
    order = np.argsort(array, kind="stable")
    for k in (0, shape[-1] // 3, shape[-1] - 1):
        for given in (array, sortcl.Array(array)):
            found = np.asarray(sortcl.argpartition(given, k))
            keys = np.asarray(sortcl.partition(given, k))
            for side in (slice(k), slice(k, k + 1), slice(k + 1, None)):
                np.testing.assert_array_equal(np.sort(found[..., side]), np.sort(order[..., side]))
                expected = np.take_along_axis(array, order[..., side], -1)
                assert_identical(np.sort(keys[..., side], kind="stable"), expected)


def test_a_sample_that_misses_is_mended():
    """Among so many lines, some bound misses on each side."""
    array = np.random.default_rng(1).standard_normal((3000, 2048), np.float32)
    with sortcl.Context("host"):
        assert_identical(sortcl.median(array, 1), np.median(array, 1))


@pytest.mark.parametrize("dtype", ["f2", *TYPES])
def test_many_short_rows(dtype):
    for length in (1, 2, 3, 7, 16, 33, 100, 128, 255, 256):
        array = draw(dtype, (70, length), [0.0])
        if array.dtype.kind == "f":
            array[20, 0], array[21, -1], array[40, 0] = -0.0, 0.0, np.nan
        order = np.argsort(array, kind="stable")
        ranked = np.take_along_axis(array, order, 1)
        assert_identical(sortcl.argsort(array), order)
        assert_identical(sortcl.sort(array), ranked)
        assert_identical(
            sortcl.sort(array[:16].repeat(2, 0), descending=True)[::2],
            -np.sort(-array[:16]) if array.dtype.kind == "f" else ranked[:16, ::-1],
        )
        values = np.indices(array.shape)[1]
        sortcl.sort_by_key(array, values, out=(array, values))
        assert_identical(array, ranked)
        assert_identical(values, order)


@pytest.mark.parametrize("dtype", ["i2", "i4", "f8"])
@pytest.mark.parametrize("strays", [1, 20, 600, 5000])
def test_nearly_sorted_keys(dtype, strays):
    array = np.sort(draw(dtype, 20000))
    array[np.random.default_rng(1).integers(0, len(array), strays)] = draw(dtype, strays)
    for keys in (array, np.roll(array, 1), np.roll(array, -1), np.roll(array, 7000)):
        assert_identical(sortcl.sort(keys), np.sort(keys, kind="stable"))
        assert_identical(sortcl.argsort(keys), np.argsort(keys, kind="stable"))


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("side", ["left", "right"])
def test_searches(dtype, side):
    array = draw(dtype, 50001, [np.nan])
    order = np.argsort(array, kind="stable")
    table = array[order]
    for queries in (array[:1000], table[::7], table[[0, 25000, -1]], table[-1], table[:1] - 1):
        for keys, sorter in ((table, None), (table[::3], None), (array, order)):
            expected = np.searchsorted(keys, queries, side, sorter)
            assert_identical(sortcl.searchsorted(keys, queries.copy(), side, sorter), expected)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("name", ["isin", "union1d", "intersect1d", "setdiff1d"])
def test_sets(dtype, name):
    array = draw(dtype, 90000, [np.nan])
    for a, b in ((array[:50000], array[45000:]), (array[:90], array[60:150])):
        found, expected = getattr(sortcl, name)(a, b), getattr(np, name)(a, b)
        assert found.dtype == expected.dtype
        np.testing.assert_array_equal(found, expected)


def test_the_default_context_takes_over_once_it_is_watched():
    script = """if True:
        import numpy as np, sortcl
        keys, lines = np.array([3, 1, 2]), []
        assert sortcl.sort(keys).tolist() == [1, 2, 3]
        context = sortcl.current_context()
        context.set_log(lines.append)
        assert sortcl.sort(keys).tolist() == [1, 2, 3]
        assert context.device.name in lines[0]
    """
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("bins", [7, 256, 2049, 30000])
def test_counts_of_few_and_many_values(bins):
    labels = np.random.default_rng(1).integers(0, bins, 30000).astype("u1" if bins < 257 else "i4")
    assert_identical(sortcl.bincount(labels), np.bincount(labels))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("queries", [6, 33, 70])
def test_neighbours_of_many_queries(host, dtype, queries):
    """Small integers make every score exact."""
    random = np.random.default_rng(1)
    points, wanted = (random.integers(-9, 9, (n, 21)).astype(dtype) for n in (515, queries))
    distances = ((wanted[:, None] - points) ** 2).sum(-1)
    scores, indices = sortcl.knn(points, wanted, 5)
    assert_identical(indices, np.argsort(distances, kind="stable")[:, :5])
    assert_identical(scores, np.sort(distances)[:, :5])


REDUCTIONS = (
    "sum",
    "prod",
    "mean",
    "var",
    "std",
    "min",
    "max",
    "any",
    "all",
    "argmax",
    "nanargmin",
)
WITH_OPTIONS = [
    *(
        (name, (), {"axis": axis, "keepdims": True})
        for name in (*REDUCTIONS, "median")
        for axis in (None, 1)
    ),
    *((name, (), {"dtype": float}) for name in ("sum", "mean", "std", "cumsum")),
    *((name, (), {"kind": "stable"}) for name in ("sort", "argsort")),
    *(
        ("quantile", (0.3,), {"method": method, "axis": 0})
        for method in ("lower", "inverted_cdf", "hazen")
    ),
    ("percentile", ((10, 50), 1), {}),
    ("var", (0, None, None, 1), {}),
    ("take", (np.array([2, 0]), 1), {"mode": "clip"}),
]


@pytest.mark.parametrize("dtype", ["u1", "i8", "f4"])
@pytest.mark.parametrize(("name", "arguments", "options"), WITH_OPTIONS)
def test_options_take_the_short_way(monkeypatch, dtype, name, arguments, options):
    monkeypatch.delattr(sortcl._call.Call, "__init__")  # which the general way needs
    array = np.random.default_rng(1).integers(0, 4, (2, 3, 5)).astype(dtype)
    expected = getattr(np, name)(array, *arguments, **options)
    results = [getattr(sortcl, name)(array, *arguments, **options)]
    if name not in ("percentile", "var"):
        results.append(np.empty_like(expected))
        assert getattr(sortcl, name)(array, *arguments, **options, out=results[1]) is results[1]
    for found in results:
        assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
        np.testing.assert_allclose(found.astype(float), expected.astype(float), 1e-6)


@pytest.mark.parametrize("side", ["left", "right"])
def test_one_search_reads_the_table_where_it_lies(side):
    for keys in (
        np.float32([0.1, -1, 2, 0.1, 0]),
        np.float64([np.nan, 1, np.inf, 1]),
        np.uint8([3, 3, 1]),
    ):
        order = np.argsort(keys)
        for table, sorter in (
            (keys[order], None),
            (keys[order].repeat(2)[::2], None),
            (keys, order),
        ):
            for query in (*keys, 0.1, -0.0, 1, 300, -5, np.inf, np.nan):
                expected = np.searchsorted(table, query, side, sorter)
                assert_identical(sortcl.searchsorted(table, query, side, sorter), expected)


def test_counts_refuse_a_negative_key():
    assert sortcl.bincount(np.int8([1, 127]), minlength=200).nonzero()[0].tolist() == [1, 127]
    with pytest.raises(ValueError, match="negative"):
        sortcl.bincount(np.int8([1, -128]))
