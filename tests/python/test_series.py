"""Nulls and categories of Arrow, pandas and Polars are understood, or refused by name."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from cases import assert_same
from hypothesis import given
from hypothesis import strategies as st

import sortcl

B = 17 * 10**17
INTEGER_COLUMNS = {
    "arrow": lambda x: pa.array(x, pa.int64()),
    "arrow in chunks": lambda x: pa.chunked_array([x[:1], x[1:]], pa.int64()),
    "arrow, sliced": lambda x: pa.array([None, *x], pa.int64())[1:],
    "arrow, encoded": lambda x: pa.array(x, pa.int64()).dictionary_encode("encode"),
    "polars": lambda x: pl.Series(x, dtype=pl.Int64),
    "pandas": lambda x: pd.Series(x, dtype="Int64"),
    "pandas, bare": lambda x: pd.array(x, dtype="Int64"),
    "pandas on arrow": lambda x: pd.Series(x, dtype="int64[pyarrow]"),
}
columns = pytest.mark.parametrize("column", INTEGER_COLUMNS.values(), ids=INTEGER_COLUMNS)


def test_large_integers_with_a_null(engine):
    keys = pa.array([B + 3, B + 1, None, B + 2])
    assert sortcl.lexsort([sortcl.Column(keys, valid=keys.is_valid())]).tolist() == [1, 3, 0, 2]
    assert sortcl.lexsort([sortcl.Column(keys, nulls_last=False)]).tolist() == [2, 1, 3, 0]
    masked = sortcl.Column(keys, valid=[True, False, True, True])
    assert sortcl.lexsort([masked]).tolist() == [3, 0, 1, 2]


def test_a_null_is_not_the_greatest(engine):
    best = sortcl.topk(pl.Series([1, None, 5, 3], dtype=pl.UInt32), 4)
    assert_same(best, (np.array([5, 3, 1, np.nan]), np.array([2, 3, 0, 1])))


@columns
@given(st.lists(st.none() | st.integers(B, B + 4), max_size=8), st.booleans(), st.integers(0, 9))
def test_nulls_go_last(column, numbers, descending, k):
    sign, keys = -1 if descending else 1, column(numbers)
    order = sorted(range(len(numbers)), key=lambda i: (not numbers[i], sign * (numbers[i] or 0)))
    assert sortcl.argsort(keys, descending=descending).tolist() == order
    assert sortcl.lexsort([sortcl.Column(keys, descending)]).tolist() == order
    k = min(k, len(numbers) - numbers.count(None))
    best = sortcl.topk(keys, k, largest=descending)
    assert [part.tolist() for part in best] == [[numbers[i] for i in order[:k]], order[:k]]
    if k > 0:
        found = sortcl.kth(keys, k - 1, descending=descending)
        assert (int(found.values), found.indices) == (numbers[order[k - 1]], order[k - 1])


@columns
def test_a_null_in_a_result_is_a_nan(column):
    keys, expected = column([3, None, 1]), np.array([1, 3, np.nan])
    assert_same(sortcl.sort_index(keys), (expected, np.array([2, 0, 1])))
    assert_same(sortcl.sort_by_key(keys, [7, 8, 9]), (expected, np.array([9, 7, 8])))
    assert_same(sortcl.unique(keys), expected)
    assert_same(sortcl.take(keys, [2, 0, 1]), expected)
    out = np.empty(3)
    assert sortcl.sort(keys, out=out) is out
    assert_same(out, expected)
    assert sortcl.mean(keys, skip_nan=True) == sortcl.median(keys, skip_nan=True) == 2
    assert sortcl.mean(column([B + 1, None]), skip_nan=True) == float(B)


@columns
def test_a_null_gives_nan_only_where_it_counts(column):
    numbers = column([3, 1, None, 0])
    for name in ("sum", "prod", "min", "max", "mean", "var", "std", "median"):
        assert np.isnan(getattr(sortcl, name)(numbers))
    assert np.isnan(sortcl.quantile(numbers, 0.1))
    assert np.isnan(sortcl.average([1, 2, 3, 4], weights=numbers))
    assert_same(sortcl.cumsum(numbers), np.array([3, 4, np.nan, np.nan]))
    assert_same(sortcl.reduce_by_key([0, 0, 1, 2], numbers).values, np.array([4, np.nan, 0]))
    assert sortcl.count(numbers) == 4
    assert sortcl.average(numbers, weights=[1, 1, 0, 2]) == 1
    assert sortcl.average(numbers, weights=numbers, skip_nan=True) == 2.5
    mask = [True, True, False, True]
    assert sortcl.reduce_segments(numbers, [0, 4], "argmin", weights=mask).tolist() == [3]
    assert sortcl.reduce_segments(numbers, [0, 2], "argmin").tolist() == [1]


@columns
def test_reductions_of_integers_that_no_float_holds(column):
    numbers = column([B + 1, None, B + 3, B + 2])
    assert all(np.isnan(f(numbers)) for f in (sortcl.sum, sortcl.max, sortcl.median))
    assert sortcl.sum(numbers, skip_nan=True) == float(3 * B + 6)
    assert int(sortcl.max(numbers, skip_nan=True)) == B + 3
    assert int(sortcl.quantile(numbers, 0.5, method="lower", skip_nan=True)) == B + 2
    assert sortcl.argmax(numbers, skip_nan=True) == 2


@columns
def test_a_null_is_neither_true_nor_false(column):
    assert [sortcl.any(column([x, None])) for x in (0, B + 1)] == [False, True]
    assert [sortcl.all(column([x, None])) for x in (0, B + 1)] == [False, True]
    assert sortcl.count_nonzero(column([0, None, 5])) == 1
    assert sortcl.any(pl.DataFrame({"a": [0, None], "b": [None, 1]}), 0).tolist() == [False, True]


def test_nulls_come_after_nans():
    keys = pa.array([None, np.nan, 1.0, 2.0])
    assert sortcl.argsort(keys).tolist() == [2, 3, 1, 0]
    assert sortcl.topk(keys, 4).indices.tolist() == [1, 3, 2, 0]
    assert sortcl.argsort(pl.Series([True, None, False])).tolist() == [2, 0, 1]


@columns
def test_nulls_are_refused_where_they_would_mislead(column):
    small, large = column([1, None]), column([B + 1, None])
    for call in [
        *(lambda f=f: f(large) for f in (sortcl.sort, sortcl.unique, sortcl.Array)),
        *(lambda f=f: f(small) for f in (sortcl.argmin, sortcl.argmax)),
        lambda: sortcl.searchsorted(large, B),
        lambda: sortcl.sort_by_key([1, 2], large),
        lambda: sortcl.reduce_by_key([0, 0], large, "max", skip_nan=True),
        lambda: sortcl.sum(small, dtype="i8", skip_nan=True),
        lambda: sortcl.take([1, 2], small),
        lambda: sortcl.reduce_by_key([0, 0], small, "argmax", weights=[True, True]),
        lambda: sortcl.large.topk(small, 1),
        lambda: sortcl.Array(small, "i8"),
        lambda: sortcl.Array([1, 2]) != small,
    ]:
        with pytest.raises(TypeError, match="has nulls"):
            call()


def ordered_in_pandas(values, categories):
    return pd.Series(pd.Categorical(values, categories, ordered=True))


def ordered_in_arrow(values, categories):
    return pa.array(ordered_in_pandas(values, categories))


@pytest.mark.parametrize("ordered", [ordered_in_pandas, ordered_in_arrow])
def test_ordered_categories_sort_in_their_order(engine, ordered):
    assert sortcl.argsort(ordered([10, 20, 30], [30, 10, 20])).tolist() == [2, 0, 1]


@pytest.mark.parametrize("ordered", [ordered_in_pandas, ordered_in_arrow])
def test_ordered_categories_elsewhere(ordered):
    keys = ordered([10, 20, 30, 10], [30, 10, 20])
    assert_same(sortcl.sort(keys), np.array([30, 10, 10, 20]))
    assert_same(sortcl.topk(keys, 1), (np.array([20]), np.array([1])))
    assert_same(sortcl.unique(keys), np.array([10, 20, 30]))
    assert sortcl.sum(keys) == 70
    assert sortcl.max(ordered([10, 20], [10, 20])) == 20
    assert sortcl.argsort(ordered(["low", None, "high"], ["low", "high"])).tolist() == [0, 2, 1]
    for function in (sortcl.max, sortcl.median, sortcl.is_sorted, sortcl.large.sort):
        with pytest.raises(TypeError, match="ordered categories"):
            function(keys)


def test_other_categories():
    sizes = pl.Series(["M", None, "L", "S"], dtype=pl.Enum(["S", "M", "L"]))
    assert sortcl.argsort(sizes).tolist() == [3, 0, 2, 1]
    unordered = pd.Categorical([10, None, 30, 20], [30, 10, 20])
    assert sortcl.argsort(unordered).tolist() == [0, 3, 2, 1]
    with pytest.raises(TypeError, match="no type"):
        sortcl.sort(sizes)
    with pytest.raises(TypeError, match="Int128"):
        sortcl.argsort(pl.Series([B + 1, B], dtype=pl.Int128))


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_table_is_refused_if_its_common_type_loses_something(table):
    found = sortcl.argsort(table({"a": [2, 1], "b": [0.5, 1.5]}), 0)
    assert found.tolist() == [[1, 0], [0, 1]]
    with pytest.raises(TypeError, match="column of integers"):
        sortcl.argsort(table({"a": [B + 1, B], "b": [0.5, 1.5]}), 0)


def test_nulls_in_a_table_or_a_list_of_columns():
    for table in (pl.DataFrame({"a": [1, None]}), [pa.array([1, None])]):
        with pytest.raises(TypeError, match="has nulls"):
            sortcl.topk(table, 1)
