"""The short way, as in _direct, for reductions of PyTorch's tensors along one axis or all."""

import math
from collections.abc import Callable
from typing import Any

from . import _abi
from ._abi import ALL_DIMS, INTO, functions
from ._direct import context_of
from ._native import Function

_reduce = functions["scl_reduce"]
_mean = functions["scl_mean"]
_variance = functions["scl_variance"]

Way = Callable[..., Any]


def _is_real(torch: Any, a: Any) -> bool:
    return a.dtype is torch.module.float32 or a.dtype is torch.module.float64


def _reduced(
    torch: Any,
    a: Any,
    axis: Any,
    dtype: Any,
    function: Function,
    operands: Callable[[Any], tuple[Any, ...]],
    *rest: Any,
) -> Any:
    """`operands` puts the result among the function's tensors, and `rest` comes before the dim."""
    dim = torch.dim_of(a, 0 if axis is None else axis)
    if dim is None or not a.numel():
        return None
    if axis is None:
        shape, dim = [1] * a.ndim, ALL_DIMS
    else:
        shape = list(a.shape)
        shape[axis] = 1
    found = a.new_empty(*shape, dtype=dtype)
    if not torch.run(function, context_of(a.get_device()), operands(found), (*rest, dim, INTO)):
        return None
    return found.squeeze() if axis is None else found.squeeze(axis)


def _way(op: int, result_type: Callable[[Any, Any], Any]) -> Way:
    """`result_type` gives None for a tensor that needs the general way."""

    def way(torch: Any, a: Any, axis: Any = None) -> Any:
        dtype = result_type(torch, a)
        return dtype and _reduced(torch, a, axis, dtype, _reduce, lambda found: (found, a), op)

    return way


def type_of_sum(torch: Any, a: Any) -> Any:
    if _is_real(torch, a):
        return a.dtype
    return torch.int64 if a.dtype is torch.int64 or a.dtype is torch.module.int32 else None


total, product = (_way(op, type_of_sum) for op in (_abi.SUM, _abi.PRODUCT))
least, greatest = (_way(op, lambda _, a: a.dtype) for op in (_abi.MIN, _abi.MAX))
argmin, argmax, count_nonzero = (
    _way(op, lambda torch, _: torch.int64) for op in (_abi.ARGMIN, _abi.ARGMAX, _abi.COUNT_NONZERO)
)
is_any, are_all = (_way(op, lambda torch, _: torch.module.bool) for op in (_abi.ANY, _abi.ALL))
mean = _way(_abi.MEAN, lambda torch, a: a.dtype if _is_real(torch, a) else None)


def average(torch: Any, a: Any, axis: Any = None, weights: Any = None) -> Any:
    """A NaN may come of weights that sum to 0, which the general way waits to find and refuses."""
    if weights is None:
        return mean(torch, a, axis)
    if type(weights) is not type(a) or weights.dtype is not a.dtype or not _is_real(torch, a):
        return None
    if a.is_nested or weights.is_nested or weights.shape != a.shape:
        return None
    if a.is_cuda and torch.module.cuda.is_current_stream_capturing():
        return None
    found = _reduced(torch, a, axis, a.dtype, _mean, lambda found: (found, a, weights))
    if found is None:
        return None
    return None if (found.isnan().any() if found.ndim else math.isnan(found.item())) else found


def _spread(is_root: bool) -> Way:
    def way(torch: Any, a: Any, axis: Any = None, *, ddof: Any = 0) -> Any:
        def operands(found: Any) -> tuple[Any, ...]:
            return (None, found, a, None) if is_root else (found, None, a, None)

        if not _is_real(torch, a):
            return None
        return _reduced(torch, a, axis, a.dtype, _variance, operands, float(ddof))

    return way


var, std = _spread(is_root=False), _spread(is_root=True)
