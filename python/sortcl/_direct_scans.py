"""The short way, as in _direct, for more of the work on PyTorch's tensors."""

from typing import Any

from . import _abi
from ._abi import functions
from ._direct import context_of
from ._libraries import require_writable
from ._sort_options import Pairs

_prefix_sum = functions["scl_prefix_sum"]
_variance = functions["scl_variance"]
_merge = functions["scl_merge"]
_gather = functions["scl_gather"]
_compress_into = functions["scl_compress_into"]

_ASCENDING = (_abi.ASCENDING, _abi.INTO | _abi.NAN_LAST)


def _are_lines(torch: Any, first: Any, *others: Any) -> bool:
    """Whether all are tensors with one axis, on one device."""
    return all(
        type(each) is type(first)
        and each.ndim == 1
        and each.device == first.device
        and torch.dim_of(each, 0) is not None
        for each in (first, *others)
    )


def cumsum(
    torch: Any, a: Any, axis: Any = None, dtype: Any = None, *more: Any, **others: Any
) -> Any:
    if more or others or (axis is None and a.ndim != 1):
        return None
    dim = torch.dim_of(a, 0 if axis is None else axis)
    name = str(a.dtype).removeprefix("torch.")
    is_named = type(dtype) is str and dtype == name
    keeps_type = name in ("float32", "float64", "int64") or (is_named and name == "int32")
    if dim is None or not keeps_type or not (dtype is None or is_named):
        return None
    sums = a.new_empty(*a.shape)
    torch.run(_prefix_sum, context_of(a.get_device()), (sums, a), (0, dim, _abi.INTO))
    return sums


def var(torch: Any, a: Any, *more: Any, **others: Any) -> Any:
    if more or others or torch.dim_of(a, 0) is None:
        return None
    if not a.is_floating_point() or a.element_size() < 4 or not a.numel():
        return None
    found = a.new_empty(*[1] * a.ndim)
    rest = (None, 0.0, _abi.ALL_DIMS, _abi.INTO)
    torch.run(_variance, context_of(a.get_device()), (found, None, a), rest)
    return found.view(())


def merge(
    torch: Any,
    a: Any,
    b: Any = None,
    a_values: Any = None,
    b_values: Any = None,
    *more: Any,
    **others: Any,
) -> Any:
    values = () if a_values is None and b_values is None else (a_values, b_values)
    if more or others or not _are_lines(torch, a, b, *values) or a.dtype != b.dtype:
        return None
    if values and a_values.dtype != b_values.dtype:
        return None
    length = len(a) + len(b)
    found = Pairs(a.new_empty(length), a_values.new_empty(length) if values else None)
    torch.run(_merge, context_of(a.get_device()), (*found, a, a_values, b, b_values), _ASCENDING)
    return found if values else found.keys


def take(torch: Any, a: Any, indices: Any = None, *more: Any, **others: Any) -> Any:
    if more or others or not _are_lines(torch, a, indices) or indices.dtype != torch.int64:
        return None
    taken = a.new_empty(len(indices))
    try:
        torch.run(_gather, context_of(a.get_device()), (taken, a, indices), (0, _abi.INTO))
    except ValueError:  # an index is negative, or beyond the end
        return None
    return taken


def compress_into(
    torch: Any, condition: Any, a: Any = None, out: Any = None, *more: Any, **others: Any
) -> Any:
    if more or others or not _are_lines(torch, condition, a, out):
        return None
    if a.dtype != out.dtype or not out.is_contiguous():
        return None
    require_writable(out, "out")
    count = a.new_empty(1, dtype=torch.int64)
    torch.run(_compress_into, context_of(a.get_device()), (count, out, condition, a), (_abi.INTO,))
    return count
