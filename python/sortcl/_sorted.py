"""Operations on data that is sorted already. Only is_sorted() checks that it is."""

import operator
from typing import Any, Literal

import numpy as np

from . import _abi, _direct, _direct_scans, _plain
from ._abi import functions
from ._array import Array
from ._call import (
    Call,
    Input,
    Operand,
    choose,
    convert,
    dim_of,
    operand,
    operation,
    ordering,
    require_1d,
)
from ._compact import compress
from ._direct_scans import Bounds as Bounds
from ._dtypes import BARE_BFLOAT16, promote_types
from ._elementwise import where
from ._encoded import encodes
from ._exact import holds, is_wide_integer, rounded
from ._host import Use
from ._native import Function
from ._pieces import Order
from ._reductions import any as any_of
from ._sorting import Pairs, take_along_axis
from ._tensors import takes_tensors

_is_sorted = functions["scl_is_sorted"]
_search_sorted = functions["scl_search_sorted"]
_key_bounds = functions["scl_key_bounds"]
_merge = functions["scl_merge"]
_set_union = functions["scl_set_union"]
_set_intersection = functions["scl_set_intersection"]


def _would_round(a: Operand, b: Operand) -> bool:
    """Whether NumPy's type for both is a float that lacks some integers of one."""
    has_wide = is_wide_integer(a.dtype) or is_wide_integer(b.dtype)
    return has_wide and promote_types(a.dtype, b.dtype).kind == "f"


def _in_numpys_types(array: Operand) -> Operand:
    return convert(array, np.float32) if array.dtype == BARE_BFLOAT16 else array


def _holds(dtype: np.dtype[Any], numbers: Operand) -> bool:
    """`dtype` is f64 or a 64-bit integer type."""
    if not isinstance(numbers, Array):
        return holds(dtype, numbers)
    if numbers.dtype == dtype or (dtype.kind == "f" and not is_wide_integer(numbers.dtype)):
        return True
    return not any_of(numbers.astype(dtype) != numbers)


def _in_common_type(a: Operand, b: Operand, names: str = "a and b") -> tuple[Operand, Operand]:
    """NumPy's type for both, or if that would change a number, an integer type that does not."""
    dtype = promote_types(a.dtype, b.dtype)
    if _would_round(a, b):
        both = _in_numpys_types(a), _in_numpys_types(b)
        for candidate in (dtype, np.dtype(np.int64), np.dtype(np.uint64)):
            if all(_holds(candidate, each) for each in both):
                return convert(a, candidate), convert(b, candidate)
        raise TypeError(
            f"{names} have types {a.dtype} and {b.dtype}, and no type holds all of their numbers; "
            "convert them to the one that you mean"
        )
    return convert(a, dtype), convert(b, dtype)


@encodes("a")
@takes_tensors
def is_sorted(
    a: Input, axis: int | None = -1, *, descending: bool = False, nan_last: bool = True
) -> bool:
    """Whether every line along `axis` is in order."""
    keys = operand(a)
    dim = _abi.ALL_DIMS if axis is None else dim_of(axis, keys)
    return bool(_is_sorted.get(Call(keys).input(keys), dim, *ordering(descending, nan_last)))


def _search(call: Call, table: Operand, queries: Operand, side: int, order: Order) -> Operand:
    out = call.output(queries.shape, np.int64)
    call.into(_search_sorted, [out], table, queries, side, *order)
    return out


def _rounded_on_device(
    queries: Array, dtype: np.dtype[Any], nan: float, side: int, rises: bool
) -> tuple[Array, Array]:
    """As rounded(), from or to integers, with whether each query goes after its equals."""
    if queries.dtype.kind not in "iub":
        queries = where(queries != queries, nan, queries)
    near = queries.astype(dtype)
    if dtype.kind in "iu":
        least, greatest = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
        near = where(queries < least, least, where(queries > greatest, greatest, near))
    later, earlier = (queries, near) if rises else (near, queries)
    return near, later >= earlier if side else later > earlier


def _search_rounded(
    call: Call, table: Operand, queries: Operand, side: int, order: Order
) -> Operand:
    """Seeks each query in the table's type. One that is changed goes to its true side."""
    rises = order[0] == _abi.ASCENDING
    nan = np.inf if rises or not order[1] & _abi.NAN_LAST else -np.inf
    queries = _in_numpys_types(queries)
    near: Operand
    is_after: Operand
    if isinstance(queries, Array):
        near, is_after = _rounded_on_device(queries, table.dtype, nan, side, rises)
    else:
        near, excess = rounded(queries, table.dtype, nan)
        if not np.count_nonzero(excess):
            return _search(call, table, near, side, order)
        is_after = np.where(excess == 0, bool(side), (excess > 0) == rises)
        if is_after.all() or not is_after.any():
            return _search(call, table, near, int(is_after.any()), order)
    before, after = (_search(call, table, near, each, order) for each in (0, 1))
    if isinstance(before, Array):
        return where(call.input(is_after), after, before)
    return np.where(is_after, after, before)


@_plain.first(_plain.searchsorted)
@_direct.first(_direct_scans.searchsorted)
@encodes("a v")
@operation
def searchsorted(
    a: Input,
    v: Input,
    side: Literal["left", "right"] = "left",
    sorter: Input | None = None,
    *,
    descending: bool = False,
    nan_last: bool = True,
) -> Any:
    """As numpy.searchsorted. With more axes, each line of `a` serves that line of `v`."""
    code = choose(("left", "right"), side, "side")
    table = operand(a)
    if table.ndim == 0:
        raise ValueError("a is a scalar, but must be an array")
    if sorter is not None:
        if operand(sorter).shape != table.shape:
            raise ValueError(f"sorter has shape {operand(sorter).shape} but a has {table.shape}")
        table = take_along_axis(table, sorter)
    queries, order = operand(v), ordering(descending, nan_last)
    if table.ndim > 1 and table.shape[:-1] != queries.shape[:-1]:
        raise ValueError(f"a has shape {table.shape} and v {queries.shape}, so their lines differ")
    call = Call(table, queries)
    if table.dtype == BARE_BFLOAT16 != queries.dtype:
        table = convert(table, np.float32)
    # Few queries are quicker to round than the table is to widen.
    are_few = isinstance(queries, np.ndarray) and queries.size <= table.size
    are_real = "c" not in (table.dtype.kind, queries.dtype.kind)
    if table.dtype != queries.dtype and are_real and (are_few or _would_round(table, queries)):
        return call.result(_search_rounded(call, table, queries, code, order))
    return call.result(_search(call, *_in_common_type(table, queries), code, order))


@_direct.first(_direct_scans.key_bounds)
@takes_tensors
def key_bounds(sorted_keys: Input, key_count: int) -> Bounds:
    """Where each integer from 0 to key_count - 1 begins and ends in ascending keys."""
    keys, key_count = require_1d(operand(sorted_keys), "sorted_keys"), operator.index(key_count)
    if key_count < 0:
        raise ValueError(f"key_count is {key_count}, which is negative")
    call = Call(keys)
    result = Bounds(*(call.output((key_count,), np.int64) for _ in range(3)))
    call.into(_key_bounds, result, keys, key_count, 0)
    return result


@_direct.first(_direct_scans.merge)
@encodes("a b", "a_values b_values", gives="kv")
@takes_tensors
def merge(
    a: Input,
    b: Input,
    a_values: Input | None = None,
    b_values: Input | None = None,
    *,
    descending: bool = False,
    nan_last: bool = True,
) -> Any:
    """Merges two sorted lines, `a` first among equals. Gives the keys, or Pairs with values."""
    a, b = _in_common_type(operand(a), operand(b))
    shape = (len(require_1d(a, "a")) + len(require_1d(b, "b")),)
    if (a_values is None) != (b_values is None):
        raise ValueError("a_values and b_values must be given together")
    left, right = None, None
    if a_values is not None and b_values is not None:
        both = operand(a_values, Use.KEPT), operand(b_values, Use.KEPT)
        left, right = _in_common_type(*both, "a_values and b_values")
    call = Call(a, b, left, right)
    values = None if left is None else call.output(shape, left.dtype)
    result = Pairs(call.output(shape, a.dtype), values)
    call.into(_merge, result, a, left, b, right, *ordering(descending, nan_last))
    return result.keys if values is None else result


def _combine(function: Function, a: Input, b: Input, order: Order) -> Any:
    a, b = _in_common_type(operand(a), operand(b))
    call = Call(require_1d(a, "a"), require_1d(b, "b"))
    return call.result(*call.new(function, [True], a, b, *order))


@encodes("a b", gives="k")
@operation
def set_union(a: Input, b: Input, *, descending: bool = False, nan_last: bool = True) -> Any:
    """The keys in either of two sorted lines, each once."""
    return _combine(_set_union, a, b, ordering(descending, nan_last))


@encodes("a b", gives="k")
@operation
def set_intersection(a: Input, b: Input, *, descending: bool = False, nan_last: bool = True) -> Any:
    """The keys in both of two sorted lines, each once. NaN is a key like any other."""
    a, b, order = operand(a), operand(b), ordering(descending, nan_last)
    if not _would_round(a, b):
        return _combine(_set_intersection, a, b, order)
    # Only what the type of `a` holds can be in both.
    dtype = promote_types(a.dtype, b.dtype)
    a = _in_numpys_types(a)
    b = _in_numpys_types(require_1d(b, "b"))
    if isinstance(b, Array):
        cast = b.astype(a.dtype)
        held = compress(cast == b, cast)
    else:
        near, excess = rounded(b, a.dtype)
        held = near[excess == 0]
    both = _combine(_set_intersection, a, held, order)
    return convert(both, dtype) if _holds(dtype, both) else both
