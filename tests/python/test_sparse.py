import numpy as np
import pytest
import scipy.sparse
from cases import assert_same
from hypothesis import given
from hypothesis import strategies as st

import sortcl


@st.composite
def matrices(draw):
    shape, count = draw(st.tuples(st.integers(1, 6), st.integers(1, 6))), draw(st.integers(0, 40))
    random = np.random.default_rng(draw(st.integers(0, 99)))
    index_type = draw(st.sampled_from(["i4", "i8"]))
    places = tuple(random.integers(0, side, count).astype(index_type) for side in shape)
    values = random.integers(0, 9, count).astype(draw(st.sampled_from(["f4", "i8", "c16", "?"])))
    family = draw(st.sampled_from([scipy.sparse.coo_array, scipy.sparse.coo_matrix]))
    return family((values, places), shape=shape)


def entries(matrix):
    return matrix.row.tolist(), matrix.col.tolist(), matrix.data.tolist()


@given(matrices(), st.sampled_from(["row", "column", "value"]))
def test_coo_sort_gives_a_sorted_copy(matrix, by):
    if by == "value":
        matrix.data = matrix.data.real
    before = entries(matrix)
    keys = {"row": (matrix.col, matrix.row), "column": (matrix.row, matrix.col)}
    order = np.lexsort(keys.get(by, (matrix.data,)))
    found = sortcl.coo_sort(matrix, by)
    assert (type(found), found.shape, found.dtype) == (type(matrix), matrix.shape, matrix.dtype)
    assert entries(found) == tuple([part[i] for i in order] for part in before)
    assert entries(matrix) == before


@given(matrices())
def test_coalescing_and_compressing_are_scipys(matrix):
    assert entries(sortcl.coo_coalesce(matrix)) == entries(matrix.tocsr().tocoo())
    assert entries(sortcl.coo_coalesce(matrix, "column")) == entries(matrix.tocsc().tocoo())
    for found, expected in [
        (sortcl.coo_to_csr(matrix), matrix.tocsr()),
        (sortcl.coo_to_csc(matrix), matrix.tocsc()),
    ]:
        assert (type(found), found.shape) == (type(expected), expected.shape)
        for part in ("indptr", "indices", "data"):
            assert_same(getattr(found, part), getattr(expected, part))


def test_a_matrix_stays_on_the_device_and_needs_no_values():
    rows = sortcl.Array([2, 0, 2])
    matrix = sortcl.Coo(rows, [1, 1, 1], None, (3, 2))
    found = sortcl.coo_to_csr(matrix, sum_duplicates=False)
    assert_same(found[:2], (np.array([0, 1, 1, 3]), np.array([1, 1, 1])), rows)
    assert found[2:] == (None, (3, 2))
    assert_same(sortcl.coo_sort(matrix)[:2], (np.array([0, 2, 2]), np.array([1, 1, 1])), rows)
    assert_same(sortcl.coo_coalesce(matrix).rows, np.array([0, 2]), rows)


def test_bad_matrices_are_refused():
    with pytest.raises(TypeError, match="csr_array"):
        sortcl.coo_sort(scipy.sparse.csr_array((2, 2)))
    with pytest.raises(ValueError, match=r"rows\[1\]"):
        sortcl.coo_to_csr(sortcl.Coo([0, 5], [0, 0], [1, 1], (2, 2)))
