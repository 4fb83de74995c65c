"""NumPy's reductions. With `skip_nan`, each leaves NaNs out."""

import operator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import (
    _abi,
    _direct,
    _direct_reductions,
    _direct_scans,
    _elementwise,
    _plain,
    _plain_reductions,
)
from ._abi import functions
from ._array import Array
from ._axes import Axis, Reduced, numpy_type
from ._call import Call, Input, Operand, convert, dim_of, operand, operation, written
from ._dtypes import promote_types
from ._host import Use
from ._native import Function
from ._series import fit_for, with_zeros_for_nulls
from ._tensors import has_tensors, takes_tensors

_reduce = functions["scl_reduce"]
_mean = functions["scl_mean"]
_weighted_sum = functions["scl_weighted_sum"]
_variance = functions["scl_variance"]
_prefix_sum = functions["scl_prefix_sum"]

COUNTING = ("argmin", "argmax", "count_nonzero", "count")


def operand_of(op: str, data: Input, skip_nan: bool, is_whole: bool = False) -> Operand:
    """The elements of a reduction. A null stands as NaN, unless that would give a false number."""
    data = fit_for(op, data, skip_nan, is_whole)
    if op in ("any", "count_nonzero"):
        data = with_zeros_for_nulls(data)
    use = Use.ORDERED if "min" in op or "max" in op else Use.ROUNDED
    nulls = skip_nan or op not in ("argmin", "argmax")
    return operand(data, Use.KEPT if op in ("sum", "prod") else use, nulls=nulls)


def weights_of(weights: Input | None) -> Operand | None:
    return None if weights is None else operand(weights, Use.ROUNDED)


class _Reduction:
    """An array and its weights, ready to be reduced along `axis`."""

    def __init__(
        self, a: Input, axis: Axis, keepdims: bool, skip_nan: bool, weights: Input | None = None
    ) -> None:
        self.array = operand_of("mean", a, skip_nan)
        self.weights = weights_of(weights)
        self.call = Call(self.array, self.weights)
        self.reduced = Reduced(self.array.shape, axis, keepdims)
        self.flags = _abi.SKIP_NAN if skip_nan else 0
        if self.weights is not None and self.weights.shape != self.array.shape:
            self.weights = self._spread(self.weights, axis)

    def _spread(self, weights: Operand, axis: Axis) -> Array:
        shape, axes = self.array.shape, self.reduced.axes
        if axis is None:
            raise TypeError(f"weights has shape {weights.shape} and a {shape}, so axis is needed")
        if weights.shape != tuple(shape[each] for each in axes):
            raise ValueError(f"weights has shape {weights.shape}, unlike axis {axis} of {shape}")
        aligned = [length if each in axes else 1 for each, length in enumerate(shape)]
        spread = weights.transpose(np.argsort(axes).tolist()).reshape(aligned)
        return self.call.input(spread)._broadcast_to(shape)

    def numpy_type(self, function: Any) -> np.dtype[Any]:
        """The type of NumPy's mean or variance. The elements are widened to get its precision."""
        dtype = self.array.dtype
        if self.weights is not None:
            dtype = promote_types(dtype, self.weights.dtype)
            if self.array.dtype.kind in "iub":
                dtype = promote_types(dtype, np.float64)
        is_wide = self.array.dtype.kind in "iu" and self.array.dtype.itemsize == 8
        working = np.dtype(np.float64) if dtype.kind in "iub" else dtype
        if not is_wide:
            self.array = convert(self.array, working)
        return numpy_type(function, np.empty(0, working))

    def run(self, function: Function, wanted: list[bool], *arguments: Any) -> list[Array]:
        arrays = [self.reduced.arrange(self.array)]
        weights = None if self.weights is None else self.reduced.arrange(self.weights)
        operands = arrays if function is _reduce else [*arrays, weights]
        found = self.call.new(function, wanted, *operands, *arguments, self.reduced.dim, self.flags)
        return [array.reshape(self.reduced.shape) for array in found]

    def reduce(self, op: str) -> Array:
        self.flags |= _abi.INDEX_64 if op in COUNTING else 0
        return self.run(_reduce, [True], _abi.REDUCTIONS.index(op))[0]

    def result(self, found: Operand, dtype: DTypeLike | None = None) -> Any:
        found = found if self.call.on_device else np.asarray(found)
        return self.call.result(found if dtype is None else convert(found, dtype))


def _in_own_type(op: str, a: Input, axis: Axis, keepdims: bool, skip_nan: bool) -> Any:
    job = _Reduction(operand_of(op, a, skip_nan, axis != ()), axis, keepdims, skip_nan)
    return job.result(job.reduce(op))


def _terms(a: Input, dtype: DTypeLike | None, skip_nan: bool) -> Operand:
    if dtype is None:
        return operand_of("sum", a, skip_nan)
    if np.dtype(dtype).kind in "iub":
        return convert(operand(a, Use.KEPT, nulls=False), dtype)
    return convert(operand(a, Use.ROUNDED), dtype)


def _accumulate(
    op: str, a: Input, axis: Axis, dtype: DTypeLike | None, keepdims: bool, skip_nan: bool
) -> Any:
    array = _terms(a, dtype, skip_nan)
    job = _Reduction(array, axis, keepdims, skip_nan)
    return job.result(job.reduce(op), numpy_type(np.sum, job.array, dtype=dtype))


@_plain.first(_plain_reductions.total)
@_direct.first(_direct_reductions.total)
@takes_tensors
def sum(
    a: Input,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Operand | None = None,
    keepdims: bool = False,
    *,
    skip_nan: bool = False,
) -> Any:
    """As numpy.sum."""
    return written(_accumulate("sum", a, axis, dtype, keepdims, skip_nan), out)


@_plain.first(_plain_reductions.product)
@_direct.first(_direct_reductions.product)
@takes_tensors
def prod(
    a: Input,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Operand | None = None,
    keepdims: bool = False,
    *,
    skip_nan: bool = False,
) -> Any:
    """As numpy.prod."""
    return written(_accumulate("prod", a, axis, dtype, keepdims, skip_nan), out)


@_plain.first(_plain_reductions.least)
@_direct.first(_direct_reductions.least)
@takes_tensors
def min(
    a: Input,
    axis: Axis = None,
    out: Operand | None = None,
    keepdims: bool = False,
    *,
    skip_nan: bool = False,
) -> Any:
    """As numpy.min."""
    return written(_in_own_type("min", a, axis, keepdims, skip_nan), out)


@_plain.first(_plain_reductions.greatest)
@_direct.first(_direct_reductions.greatest)
@takes_tensors
def max(
    a: Input,
    axis: Axis = None,
    out: Operand | None = None,
    keepdims: bool = False,
    *,
    skip_nan: bool = False,
) -> Any:
    """As numpy.max."""
    return written(_in_own_type("max", a, axis, keepdims, skip_nan), out)


@_plain_reductions.first_of_line("argmin")
@_plain.first(_plain_reductions.argmin)
@_direct.first(_direct_reductions.argmin)
@takes_tensors
def argmin(
    a: Input,
    axis: int | None = None,
    out: Operand | None = None,
    *,
    keepdims: bool = False,
    skip_nan: bool = False,
) -> Any:
    """As numpy.argmin."""
    axis = None if axis is None else operator.index(axis)
    return written(_in_own_type("argmin", a, axis, keepdims, skip_nan), out, "same_kind")


@_plain_reductions.first_of_line("argmax")
@_plain.first(_plain_reductions.argmax)
@_direct.first(_direct_reductions.argmax)
@takes_tensors
def argmax(
    a: Input,
    axis: int | None = None,
    out: Operand | None = None,
    *,
    keepdims: bool = False,
    skip_nan: bool = False,
) -> Any:
    """As numpy.argmax."""
    axis = None if axis is None else operator.index(axis)
    return written(_in_own_type("argmax", a, axis, keepdims, skip_nan), out, "same_kind")


@_plain.first(_plain_reductions.is_any)
@_direct.first(_direct_reductions.is_any)
@takes_tensors
def any(
    a: Input,
    axis: Axis = None,
    out: Operand | None = None,
    keepdims: bool = False,
    *,
    skip_nan: bool = False,
) -> Any:
    """As numpy.any."""
    return written(_in_own_type("any", a, axis, keepdims, skip_nan), out)


@_plain.first(_plain_reductions.are_all)
@_direct.first(_direct_reductions.are_all)
@takes_tensors
def all(
    a: Input,
    axis: Axis = None,
    out: Operand | None = None,
    keepdims: bool = False,
    *,
    skip_nan: bool = False,
) -> Any:
    """As numpy.all."""
    return written(_in_own_type("all", a, axis, keepdims, skip_nan), out)


@_plain_reductions.first_of_line("count_nonzero")
@_plain.first(_plain_reductions.count_nonzero)
@_direct.first(_direct_reductions.count_nonzero)
@takes_tensors
def count_nonzero(
    a: Input, axis: Axis = None, *, keepdims: bool = False, skip_nan: bool = False
) -> Any:
    """As numpy.count_nonzero."""
    return _in_own_type("count_nonzero", a, axis, keepdims, skip_nan)


@_plain.first(_plain_reductions.count)
@takes_tensors
def count(a: Input, axis: Axis = None, *, keepdims: bool = False, skip_nan: bool = False) -> Any:
    """How many elements there are, or with `skip_nan` how many numbers."""
    return _in_own_type("count", a, axis, keepdims, skip_nan)


def _widened(a: Input, dtype: DTypeLike | None, skip_nan: bool) -> Operand:
    """The elements, in a type with the precision of `dtype` too."""
    array = operand_of("mean", a, skip_nan)
    if dtype is None or array.dtype.kind in "iub":
        return array
    return convert(array, promote_types(array.dtype, dtype))


def _cast(result: Any, dtype: DTypeLike | None) -> Any:
    return result if dtype is None else convert(result, dtype)


def _mean_of(job: _Reduction) -> Any:
    if (
        not has_tensors()
        and job.array.dtype.kind in "iub"
        and job.array.dtype.itemsize < 8
        and job.reduced.length < 2**31
    ):
        # The library's mean of these is f32. Their sum is exact, and needs no wider copy of them.
        sums, length = job.reduce("sum"), job.reduced.length
        if job.call.on_device:
            return _elementwise.per_count(sums, length)
        with np.errstate(invalid="ignore"):
            return job.result(np.asarray(sums.numpy() / length))
    dtype = job.numpy_type(np.mean)
    return job.result(job.run(_mean, [True])[0], dtype)


@_plain.first(_plain_reductions.mean)
@_direct.first(_direct_reductions.mean)
@takes_tensors
def mean(
    a: Input,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Operand | None = None,
    keepdims: bool = False,
    *,
    skip_nan: bool = False,
) -> Any:
    """As numpy.mean. `dtype` is the result's, and never makes the sum less precise."""
    job = _Reduction(_widened(a, dtype, skip_nan), axis, keepdims, skip_nan)
    return written(_cast(_mean_of(job), dtype), out)


def _has_nan(job: _Reduction, found: Array) -> bool:
    if job.call.on_device and found.size > 1:
        return bool(any(found != found))
    return bool(np.isnan(found.numpy()).any())


@_plain.first(_plain_reductions.average)
@_direct.first(_direct_reductions.average)
@takes_tensors
def average(
    a: Input,
    axis: Axis = None,
    weights: Input | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
    skip_nan: bool = False,
) -> Any:
    """As numpy.average, except that an element of weight 0 is left out, even a NaN."""
    if weights is None and not returned:
        return mean(a, axis, keepdims=keepdims, skip_nan=skip_nan)
    job = _Reduction(a, axis, keepdims, skip_nan, weights)
    dtype = job.numpy_type(np.mean)
    (found,) = job.run(_mean, [True])
    # Weights that sum to 0 give NaN, so only then is there a need to look at their sum.
    if returned or _has_nan(job, found):
        (totals,) = job.run(_weighted_sum, [False, True])
        if weights is not None and not skip_nan and not all(totals):
            raise ZeroDivisionError("weights sum to zero, so they cannot be normalised")
        if returned:
            return job.result(found, dtype), job.result(totals, dtype)
    return job.result(found, dtype)


def _spread(job: _Reduction, ddof: float, root: bool) -> Any:
    dtype = job.numpy_type(np.var)
    return job.result(job.run(_variance, [not root, root], float(ddof))[0], dtype)


@_plain.first(_plain_reductions.var)
@_direct.first(_direct_reductions.var)
@takes_tensors
def var(
    a: Input,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Operand | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    weights: Input | None = None,
    skip_nan: bool = False,
) -> Any:
    """As numpy.var. `weights` are shaped as for average(), and count repeats."""
    job = _Reduction(_widened(a, dtype, skip_nan), axis, keepdims, skip_nan, weights)
    return written(_cast(_spread(job, ddof, root=False), dtype), out)


@_plain.first(_plain_reductions.std)
@_direct.first(_direct_reductions.std)
@takes_tensors
def std(
    a: Input,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Operand | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    weights: Input | None = None,
    skip_nan: bool = False,
) -> Any:
    """As numpy.std. `weights` are shaped as for average(), and count repeats."""
    job = _Reduction(_widened(a, dtype, skip_nan), axis, keepdims, skip_nan, weights)
    return written(_cast(_spread(job, ddof, root=True), dtype), out)


@_plain.first(_plain_reductions.cumsum)
@_direct.first(_direct_scans.cumsum)
@operation
def cumsum(
    a: Input,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Operand | None = None,
    *,
    exclusive: bool = False,
    skip_nan: bool = False,
) -> Any:
    """As numpy.cumsum. With `exclusive`, each sum leaves out its own element."""
    array = _terms(a, dtype, skip_nan)
    array = array if array.ndim else array.reshape(1)
    wanted = numpy_type(np.cumsum, array, dtype=dtype)
    is_half = wanted.kind not in "iub" and wanted.itemsize == 2
    call = Call(array)
    sums = call.output(
        array.shape, np.float32 if is_half else np.int64 if wanted.kind == "b" else wanted
    )
    dim = _abi.ALL_DIMS if axis is None else dim_of(axis, array)
    call.into(_prefix_sum, [sums], array, int(exclusive), dim, _abi.SKIP_NAN if skip_nan else 0)
    return written(convert(sums.reshape(-1) if axis is None else sums, wanted), out)
