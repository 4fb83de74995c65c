"""The short way for reductions and quantiles of plain NumPy arrays. _plain.py has its rules."""

import functools
from collections.abc import Callable
from typing import Any, Literal, TypeVar, cast, get_args

import numpy as np

from . import _abi
from ._abi import ALL_DIMS, INTO, SKIP_NAN, functions
from ._axes import numpy_type
from ._context import context_for_host_data
from ._native import address, reduce_to_count
from ._plain import BOOL, F64, S64, SUMS, Plain, Way, dim_of, is_plain, room_for

_F = TypeVar("_F", bound=Callable[..., Any])

_reduce, _mean, _variance, _prefix_sum, _quantile = (
    functions[f"scl_{name}"].on_buffers
    for name in ("reduce", "mean", "variance", "prefix_sum", "quantile")
)

_SKIPPING = INTO | SKIP_NAN


def _room(a: Plain, axis: Any, dtype: Any, length: int = 1) -> tuple[int | None, Plain]:
    """The library's dim, or None for an axis that takes the general way, and room for a result."""
    if axis is None:
        return ALL_DIMS, np.empty(length if a.ndim == 1 else (1,) * (a.ndim - 1) + (length,), dtype)
    if (dim := dim_of(a, axis)) is None:
        return None, a
    shape = list(a.shape)
    shape[axis] = length
    return dim, np.empty(shape, dtype)


def _given(found: Plain, axis: Any, out: Any, keepdims: Any) -> Any:
    """`found` has kept its axes."""
    if keepdims:
        result = found
    elif found.ndim == 1:
        result = found[0]
    else:
        result = found.flat[0] if axis is None else found.squeeze(axis)
    if out is None:
        return result
    if room_for(out, result.shape, result.dtype) is None:
        return None
    out[...] = result
    return out


def _reduced(a: Plain, axis: Any, out: Any, keepdims: Any, skips: Any, op: int, dtype: Any) -> Any:
    flags = _SKIPPING if skips else INTO
    if axis is None and out is None and not keepdims and a.ndim == 1:  # the most common call
        found = np.empty(1, dtype)
        return found[0] if _reduce(context_for_host_data(), found, a, op, ALL_DIMS, flags) else None
    dim, found = _room(a, axis, dtype)
    if dim is None or not _reduce(context_for_host_data(), found, a, op, dim, flags):
        return None
    return _given(found, axis, out, keepdims)


def _terms(a: Plain, dtype: Any, own: np.dtype[Any]) -> Plain | None:
    """The elements for a result of `dtype`, where they would give one of type `own`."""
    if dtype is None or own == dtype:
        return a
    return a.astype(F64) if dtype == F64 else None


def _accumulation(op: int) -> Way:
    def way(
        a: Plain,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        keepdims: Any = False,
        *,
        skip_nan: Any = False,
    ) -> Any:
        terms = a if dtype is None else _terms(a, dtype, SUMS[a.dtype])
        if terms is None:
            return None
        if (own := terms.dtype) != BOOL:
            return _reduced(terms, axis, out, keepdims, skip_nan, op, SUMS[own])
        return (
            _reduced(terms, axis, out, keepdims, False, _abi.COUNT_NONZERO, S64)
            if op == _abi.SUM
            else None
        )

    return way


def _reduction(op: int, dtype: np.dtype[Any] | None = None) -> Way:
    def way(
        a: Plain, axis: Any = None, out: Any = None, keepdims: Any = False, *, skip_nan: Any = False
    ) -> Any:
        return _reduced(a, axis, out, keepdims, skip_nan, op, a.dtype if dtype is None else dtype)

    return way


def _position(op: int) -> Way:
    def way(
        a: Plain, axis: Any = None, out: Any = None, *, keepdims: Any = False, skip_nan: Any = False
    ) -> Any:
        return _reduced(a, axis, out, keepdims, skip_nan, op, S64)

    return way


def _position_of_number(op: int) -> Way:
    def way(a: Plain, axis: Any = None, out: Any = None, *, keepdims: Any = False) -> Any:
        if a.dtype.kind != "f":
            return _reduced(a, axis, out, keepdims, False, op, S64)
        # A line of NaNs is an error, and starts with one.
        if axis is not None and (dim_of(a, axis) is None or np.isnan(a.take(0, axis)).any()):
            return None
        return (
            None
            if (first := a.item(0)) != first
            else _reduced(a, axis, out, keepdims, True, op, S64)
        )

    return way


def first_of_line(name: str) -> Callable[[_F], _F]:
    """Gives a count or a position of one short line a still shorter way, as NumPy's takes 1 µs."""
    op = _abi.REDUCTIONS.index(name)
    ndarray, scalar = np.ndarray, np.int64

    def decorate(function: _F) -> _F:
        @functools.wraps(function)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            if len(args) == 1 and not kwargs and type(args[0]) is ndarray:
                found = reduce_to_count(context_for_host_data(), args[0], op)
                if found >= 0:
                    return scalar(found)
            return function(*args, **kwargs)

        return cast("_F", wrapper)

    return decorate


def _counting(op: int) -> Way:
    def way(a: Plain, axis: Any = None, *, keepdims: Any = False, skip_nan: Any = False) -> Any:
        return _reduced(a, axis, None, keepdims, skip_nan, op, S64)

    return way


total, product = _accumulation(_abi.SUM), _accumulation(_abi.PRODUCT)
least, greatest = _reduction(_abi.MIN), _reduction(_abi.MAX)
is_any, are_all = _reduction(_abi.ANY, BOOL), _reduction(_abi.ALL, BOOL)
argmin, argmax = _position(_abi.ARGMIN), _position(_abi.ARGMAX)
nanargmin, nanargmax = _position_of_number(_abi.ARGMIN), _position_of_number(_abi.ARGMAX)
count_nonzero, count = _counting(_abi.COUNT_NONZERO), _counting(_abi.COUNT)


def _real_type(a: Plain) -> np.dtype[Any]:
    return a.dtype if a.dtype.kind == "f" else F64


def _in_floats(a: Plain) -> Plain:
    """The library's statistics of narrow integers are f32, where NumPy's are f64."""
    return a if a.dtype.kind == "f" or a.itemsize == 8 else a.astype(F64)


def _means(a: Plain, weights: Plain | None, axis: Any, flags: int) -> Plain | None:
    dim, found = _room(a, axis, _real_type(a))
    is_done = dim is not None and _mean(context_for_host_data(), found, a, weights, dim, flags)
    return found if is_done else None


def mean(
    a: Plain,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = False,
    *,
    skip_nan: Any = False,
) -> Any:
    if (terms := _terms(a, dtype, _real_type(a))) is None:
        return None
    if terms.dtype.kind == "f" or terms.itemsize == 8:
        found = _means(terms, None, axis, _SKIPPING if skip_nan else INTO)
    elif out is None and not keepdims:
        sums = total(a, axis) if a.size < 2**31 else None
        return None if sums is None else sums / (a.size if axis is None else a.shape[axis])
    else:
        found = mean(a, axis)
        found = None if found is None else np.asarray(found).reshape(_room(a, axis, F64)[1].shape)
    return None if found is None else _given(found, axis, out, keepdims)


def average(a: Plain, axis: Any = None, weights: Any = None, *, keepdims: Any = False) -> Any:
    if weights is None:
        return mean(a, axis, keepdims=keepdims)
    if not is_plain(weights) or weights.shape != a.shape:
        return None
    if a.dtype.kind == "f" and a.dtype != weights.dtype:
        return None
    found = _means(_in_floats(a), weights, axis, INTO)
    # A NaN may come of weights that sum to 0, which is an error.
    if found is None or (np.isnan(found).any() if found.size > 1 else (x := found.item()) != x):
        return None
    return _given(found, axis, None, keepdims)


def _spread(is_root: bool) -> Way:
    def way(
        a: Plain,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        ddof: Any = 0,
        keepdims: Any = False,
        *,
        skip_nan: Any = False,
    ) -> Any:
        if (terms := _terms(a, dtype, _real_type(a))) is None:
            return None
        dim, found = _room(a, axis, _real_type(terms))
        outputs = (None, found) if is_root else (found, None)
        rest = (_in_floats(terms), None, float(ddof), dim, _SKIPPING if skip_nan else INTO)
        if dim is None or not _variance(context_for_host_data(), *outputs, *rest):
            return None
        return _given(found, axis, out, keepdims)

    return way


var, std = _spread(False), _spread(True)


def cumsum(
    a: Plain,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    *,
    exclusive: Any = False,
    skip_nan: Any = False,
) -> Any:
    dim = ALL_DIMS if axis is None else dim_of(a, axis)
    if dim is None or (terms := _terms(a, dtype, SUMS[a.dtype])) is None:
        return None
    sums = np.empty(a.shape, SUMS[terms.dtype])
    flags = _SKIPPING if skip_nan else INTO
    if not _prefix_sum(context_for_host_data(), sums, terms, int(exclusive), dim, flags):
        return None
    return _given(sums.ravel() if axis is None else sums, None, out, True)


def _quantiles_of(a: Plain, wanted: Plain, axis: Any, code: int, dtype: Any, skips: Any) -> Any:
    """They lie along the axis, or without one along the last."""
    dim, found = _room(a, axis, dtype, len(wanted))
    if axis is None:
        a, dim = a.ravel(), 0
    rest = (address(wanted), len(wanted), code, dim, _SKIPPING if skips else INTO)
    lines = found.ravel() if axis is None else found
    return (
        found if dim is not None and _quantile(context_for_host_data(), lines, a, *rest) else None
    )


_HALF = np.array([0.5])


def median(
    a: Plain,
    axis: Any = None,
    out: Any = None,
    overwrite_input: Any = False,
    keepdims: Any = False,
    *,
    skip_nan: Any = False,
) -> Any:
    found = _quantiles_of(a, _HALF, axis, 0, _real_type(a), skip_nan)
    return None if found is None else _given(found, axis, out, keepdims)


@functools.cache
def _type_of_quantiles(function: Any, dtype: np.dtype[Any], is_list: bool, method: str) -> Any:
    return numpy_type(function, np.empty(0, dtype), [0.5] if is_list else 0.5, method=method)


# In the order of scl_quantile_method.
Method = Literal[
    "linear",
    "lower",
    "higher",
    "nearest",
    "midpoint",
    "inverted_cdf",
    "averaged_inverted_cdf",
    "closest_observation",
    "interpolated_inverted_cdf",
    "hazen",
    "weibull",
    "median_unbiased",
    "normal_unbiased",
]
_CODES = {name: code for code, name in enumerate(get_args(Method))}
_GIVE_ELEMENTS = ("lower", "higher", "nearest", "inverted_cdf", "closest_observation")


def _quantiles(function: Any, whole: int, numbers: tuple[type, ...]) -> Way:
    def way(
        a: Plain,
        q: Any,
        axis: Any = None,
        out: Any = None,
        overwrite_input: Any = False,
        method: Any = "linear",
        keepdims: Any = False,
        *,
        skip_nan: Any = False,
    ) -> Any:
        is_list = type(q) in (list, tuple)
        given, code = q if is_list else [q], _CODES.get(method)
        if (
            code is None
            or not given
            or a.dtype == BOOL
            or (is_list and (keepdims or out is not None))
        ):
            return None
        if not all(type(each) in numbers and 0 <= each <= whole for each in given):
            return None
        wanted = np.array([each / whole for each in given])
        own = a.dtype if method in _GIVE_ELEMENTS else _real_type(a)
        if (found := _quantiles_of(a, wanted, axis, code, own, skip_nan)) is None:
            return None
        found = found.astype(_type_of_quantiles(function, a.dtype, is_list, method), copy=False)
        if not is_list:
            return _given(found, axis, out, keepdims)
        return found.ravel() if axis is None else np.moveaxis(found, axis, 0)

    return way


# NumPy's quantile gives an element, in its own type, for the integers 0 and 1.
quantile = _quantiles(np.quantile, 1, (float,))
percentile = _quantiles(np.percentile, 100, (float, int))
