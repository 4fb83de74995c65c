import numpy as np
import pytest
from cases import KEYS, arrays, assert_same, axes, forms, numpy, shapes
from hypothesis import given
from hypothesis import strategies as st

import sortcl

NUMBERS = [*KEYS, "c8", "c16"]


@pytest.mark.parametrize("name", ["sum", "mean", "var", "std", "any", "all", "count_nonzero"])
@given(arrays(NUMBERS, shapes(0), tame=True), forms, st.booleans(), st.data())
def test_a_reduction_is_numpys(name, array, form, keepdims, data):
    axis, a = data.draw(axes(array, tuples=True)), form(array)
    expected = numpy(getattr(np, name), array, axis, keepdims=keepdims)
    expected = np.asarray(expected)[()]
    assert_same(getattr(sortcl, name)(a, axis, keepdims=keepdims), expected, a, close=True)


@pytest.mark.parametrize("name", ["min", "max", "argmin", "argmax"])
@given(arrays(shape=shapes(0, min_side=1)), forms, st.booleans(), st.data())
def test_an_extreme_is_numpys(name, array, form, keepdims, data):
    axis, a = data.draw(axes(array, tuples="arg" not in name)), form(array)
    expected = numpy(getattr(np, name), array, axis, keepdims=keepdims)
    assert_same(getattr(sortcl, name)(a, axis, keepdims=keepdims), expected, a)


@given(arrays(NUMBERS, shapes(0, 1), tame=True), st.sampled_from([None, "c16"]))
def test_prod(array, dtype):
    assert_same(sortcl.prod(array, None, dtype), numpy(np.prod, array, None, dtype), close=True)


@given(arrays(NUMBERS, shapes(0), tame=True), forms, st.data())
def test_cumsum(array, form, data):
    axis, a = data.draw(axes(array)), form(array)
    assert_same(sortcl.cumsum(a, axis), numpy(np.cumsum, array, axis), a)


def test_options_of_the_sums():
    assert_same(sortcl.cumsum([1, 2, 3], exclusive=True), np.array([0, 1, 3]))
    assert_same(sortcl.cumsum([200, 100], dtype="u1"), np.uint8([200, 44]))
    assert_same(sortcl.sum([200, 100], dtype="u1"), np.uint8(44))
    assert_same(sortcl.var([1, 2, 6], ddof=1), np.float64(7))
    assert_same(sortcl.var([1, 2], weights=[3, 1]), np.var([1, 1, 1, 2]), close=True)


@pytest.mark.parametrize("name", ["sum", "prod", "min", "argmax", "mean", "std", "cumsum"])
def test_nans_can_be_skipped(name):
    array = np.array([[np.nan, 2, 5], [3, np.nan, 1]])
    found = getattr(sortcl, name)(array, 1, skip_nan=True)
    assert_same(found, getattr(np, f"nan{name}")(array, 1), close=True)
    assert sortcl.count(array, skip_nan=True) == 4


@given(arrays(NUMBERS, shapes(min_side=1), tame=True), forms, forms, st.booleans(), st.data())
def test_average(array, form, weight_form, returned, data):
    axis, a = data.draw(axes(array, tuples=True)), form(array)
    shape = array.shape
    if axis not in (None, ()) and data.draw(st.booleans()):
        shape = tuple(np.take(array.shape, np.atleast_1d(axis)))
    weights = abs(data.draw(arrays(["f4", "f8", "i2"], shape, tame=True, nans=False))) + 1
    for ours, theirs in [(weight_form(weights), weights), (None, None)]:
        expected = numpy(np.average, array, axis, theirs, returned)
        assert_same(sortcl.average(a, axis, ours, returned), expected, a, close=True)


def test_a_weight_of_zero_leaves_out_a_nan():
    assert sortcl.average([np.nan, 1, 3], weights=[0, 1, 1]) == 2


@pytest.mark.parametrize(
    "op", ["sum", "prod", "min", "max", "any", "all", "count_nonzero", "mean", "var", "std"]
)
def test_groups(op):
    values = np.random.default_rng(1).integers(0, 4, (6, 2)).astype("f8")
    expected = np.array([getattr(np, op)(part, axis=0) for part in np.split(values, [2, 3])])
    assert_same(sortcl.reduce_segments(values, [0, 2, 3, 6], op, 0), expected, close=True)
    found = sortcl.reduce_by_key([5, 5, 1, 5, 5, 5], values, op, 0)
    assert_same(found, (np.array([5, 1, 5]), expected), close=True)


def test_groups_with_weights():
    values, offsets = [4.0, 1.0, 9.0, 3.0], [0, 1, 4]
    mask = [True, False, True, True]
    assert sortcl.reduce_segments(values, offsets, "argmin", weights=mask).tolist() == [0, 3]
    assert sortcl.reduce_segments(values, offsets, "count", weights=mask).tolist() == [1, 2]
    assert sortcl.reduce_segments(values, [2, 4], "var", ddof=1).tolist() == [18]
    assert sortcl.reduce_by_key([0] * 4, values, "mean", weights=[1, 2, 0, 1]).values == [2.25]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: sortcl.min([]), ValueError, "empty"),
        (lambda: sortcl.average([1, 2], weights=[1, -1]), ZeroDivisionError, "zero"),
        (lambda: sortcl.average([[1, 2]], weights=[1, 1]), TypeError, "axis"),
        (lambda: sortcl.average([[1, 2]], 0, [1, 1]), ValueError, "shape"),
        (lambda: sortcl.reduce_segments([1], [0, 1], "mode"), ValueError, "op is 'mode'"),
    ],
)
def test_bad_calls_raise_the_usual_exceptions(call, error, words):
    with pytest.raises(error, match=words):
        call()
