"""Distinct elements, runs, and reductions over groups."""

import math
import operator
from itertools import compress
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
    index_operand,
    operand,
    operation,
    require_1d,
    require_axis,
    trust,
)
from ._direct_scans import Runs as Runs
from ._encoded import encodes
from ._host import Use
from ._native import Function
from ._reductions import COUNTING, cumsum, operand_of, weights_of
from ._reductions import any as any_of
from ._series import series_of
from ._sorted import key_bounds
from ._sorting import Pairs, lexsort, sort, sort_by_key, take
from ._tensors import takes_tensors

_unique = functions["scl_unique"]
_run_length_encode = functions["scl_run_length_encode"]
_reduce_segments = functions["scl_reduce_segments"]
_reduce_by_key = functions["scl_reduce_by_key"]
_variance_segments = functions["scl_variance_segments"]
_variance_by_key = functions["scl_variance_by_key"]

Reduction = Literal[
    "sum",
    "prod",
    "min",
    "max",
    "argmin",
    "argmax",
    "count_nonzero",
    "any",
    "all",
    "count",
    "mean",
    "var",
    "std",
]
_OPS = (*_abi.REDUCTIONS, "var", "std")


def _unique_slices(call: Call, array: Operand, axis: int, wanted: list[bool]) -> list[Operand]:
    """Sorts the slices and compares neighbours, where a NaN equals nothing."""
    slices = array if isinstance(array, Array) else Array(array, context=call.context)
    others = [each for each in range(array.ndim) if each != axis]
    count, width = array.shape[axis], math.prod(array.shape[each] for each in others)
    rows = slices.transpose([axis, *others]).reshape(count, width)
    order = lexsort(rows.T[::-1]) if rows.size else Array(np.arange(count), context=call.context)
    ranked = take(rows, order, 0, trusted=True)
    starts = Array.empty(count, np.bool_, context=call.context)
    starts[:1] = False
    starts[1:] = any_of(ranked[1:] != ranked[:-1], 1)
    groups = cumsum(starts)
    runs = run_length_encode(groups)
    firsts = take(order, runs.offsets[:-1], trusted=True)
    inverse: Any = sort_by_key(order, groups).values if wanted[2] else None
    return list(
        compress([take(slices, firsts, axis, trusted=True), firsts, inverse, runs.counts], wanted)
    )


@_plain.first(_plain.unique)
@_direct.first(_direct_scans.unique)
@encodes("ar", gives="k", needs_nans=True)
@takes_tensors
def unique(
    ar: Input,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """As numpy.unique, and sorted whatever `sorted` says."""
    array = operand(ar, Use.MATCHED)
    call = Call(array)
    wanted = [True, return_index, return_inverse, return_counts]
    axis = None if axis is None else require_axis(axis, array.ndim)
    is_flat = axis is None or array.ndim == 1
    found: list[Operand]
    if is_flat and (equal_nan or array.dtype.kind in "iub"):
        found = list(call.new(_unique, wanted, array, _abi.INDEX_64))
    else:
        found = _unique_slices(call, array.reshape(-1) if is_flat else array, axis or 0, wanted)
    if is_flat and return_inverse:
        at = 2 if return_index else 1
        found[at] = found[at].reshape(array.shape)
    results = tuple(map(call.result if call.on_device else np.asarray, found))
    return results if len(results) > 1 else results[0]


@_direct.first(_direct_scans.run_length_encode)
@encodes("a", gives="k")
@takes_tensors
def run_length_encode(a: Input) -> Runs:
    """The runs of equal neighbours. `offsets` has where each begins, and then len(a)."""
    array = require_1d(operand(a, Use.MATCHED), "a")
    call = Call(array)
    return Runs(*map(call.result, call.new(_run_length_encode, [True] * 3, array, _abi.INDEX_64)))


def _leaves_nulls_out(values: Input, weights: Input | None, offsets: Input | None) -> bool:
    """Whether it has nulls, each of which is masked or lies outside every segment."""
    series = series_of(values)
    if series is None or series.valid is None:
        return False
    counted = ~series.valid
    if weights is not None and np.shape(weights) == counted.shape:
        counted &= np.asarray(weights) != 0
    bounds = np.ravel([] if offsets is None else offsets)
    return not (counted[int(bounds[0]) : int(bounds[-1])] if len(bounds) else counted).any()


def _values_for(
    op: Reduction, values: Input, weights: Input | None, offsets: Input | None, skip_nan: bool
) -> Operand:
    """The library's statistics of narrow integers are f32, which cannot hold them all."""
    choose(_OPS, op, "op")
    array = operand_of(op, values, skip_nan or _leaves_nulls_out(values, weights, offsets))
    is_narrow = array.dtype.kind in "iub" and array.dtype.itemsize < 8
    return convert(array, np.float64) if is_narrow and op in ("mean", "var", "std") else array


def _weights_for(values: Operand, weights: Input | None) -> Operand | None:
    array = weights_of(weights)
    if array is not None and array.ndim != 1 and array.shape != values.shape:
        raise ValueError(f"weights has shape {array.shape}, but must be 1-D or {values.shape}")
    return array


def _reduce_groups(
    call: Call,
    pair: tuple[Function, Function],
    leading: list[bool],
    operands: list[Operand | None],
    op: Reduction,
    ddof: float,
    dim: int,
    flags: int,
) -> list[Array]:
    if op in ("var", "std"):
        wanted = [*leading, op == "var", op == "std"]
        return call.new(pair[1], wanted, *operands, float(ddof), dim, flags)
    flags |= _abi.INDEX_64 if op in COUNTING else 0
    return call.new(pair[0], [*leading, True], *operands, _OPS.index(op), dim, flags)


@_direct.first(_direct_scans.reduce_segments)
@operation
def reduce_segments(
    values: Input,
    offsets: Input,
    op: Reduction = "sum",
    axis: int = -1,
    *,
    weights: Input | None = None,
    ddof: float = 0,
    skip_nan: bool = False,
    trusted: bool = False,
) -> Any:
    """Reduces each segment offsets[s]:offsets[s + 1] along `axis`.

    Results have the C API's types, except that the statistics of integers are f64.
    `weights` is a boolean mask, or for "mean", "var" and "std" may be numbers. `trusted` skips
    checking the offsets, and the wait that it costs.
    """
    values = _values_for(op, values, weights, offsets, skip_nan)
    operands = [values, _weights_for(values, weights), index_operand(offsets, "offsets")]
    call = Call(*operands)
    pair = (_reduce_segments, _variance_segments)
    dim = dim_of(axis, values)
    flags = (_abi.SKIP_NAN if skip_nan else 0) | trust(trusted)
    return call.result(*_reduce_groups(call, pair, [], operands, op, ddof, dim, flags))


@_plain.first(_plain.bincount)
@operation
def bincount(x: Input, /, weights: Input | None = None, minlength: int = 0) -> Any:
    """As numpy.bincount."""
    keys, minlength = require_1d(operand(x, Use.KEPT, nulls=False), "x"), operator.index(minlength)
    if minlength < 0:
        raise ValueError(f"minlength is {minlength}, but must not be negative")
    if keys.dtype.kind not in "iub" and keys.size > 0:  # NumPy makes floats of an empty list
        raise TypeError(f"x has type {keys.dtype} but must hold integers")
    keys, terms = keys if keys.dtype.kind in "iu" else convert(keys, np.uint8), weights_of(weights)
    if terms is None:
        keys = sort(keys)
    elif terms.dtype.kind == "c":
        raise TypeError(f"weights has type {terms.dtype} but must be real")
    elif terms.shape != keys.shape:
        raise ValueError(f"weights has shape {terms.shape} but x has {keys.shape}")
    else:
        keys, terms = sort_by_key(keys, convert(terms, np.float64))
    least, greatest = (int(keys[0]), int(keys[-1])) if keys.size else (0, -1)
    if least < 0:
        raise ValueError(f"x has {least}, but must have no negative element")
    bins = max(greatest + 1, minlength)
    if terms is None:
        return key_bounds(keys, bins).counts
    return reduce_segments(terms, key_bounds(keys, bins + 1).lower, trusted=True)


@_direct.first(_direct_scans.reduce_by_key)
@encodes("keys", gives="k")
@takes_tensors
def reduce_by_key(
    keys: Input,
    values: Input,
    op: Reduction = "sum",
    axis: int = -1,
    *,
    weights: Input | None = None,
    ddof: float = 0,
    skip_nan: bool = False,
) -> Pairs:
    """reduce_segments() over the runs of `keys`. After sort_by_key(), this is a group-by."""
    values = _values_for(op, values, weights, None, skip_nan)
    operands = [
        require_1d(operand(keys, Use.MATCHED), "keys"),
        values,
        _weights_for(values, weights),
    ]
    call = Call(*operands)
    pair = (_reduce_by_key, _variance_by_key)
    dim = dim_of(axis, values)
    flags = _abi.SKIP_NAN if skip_nan else 0
    found = _reduce_groups(call, pair, [True], operands, op, ddof, dim, flags)
    return Pairs(*map(call.result, found))
