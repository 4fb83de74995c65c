"""The short way, as in _direct, for more of the work on PyTorch's tensors."""

from typing import Any, NamedTuple

from ._abi import ASCENDING, INDEX_64, INTO, NAN_LAST, SLICES, SUM, TRUSTED, functions
from ._direct import Pairs, context_of
from ._direct_reductions import type_of_sum

_prefix_sum = functions["scl_prefix_sum"]
_search_sorted = functions["scl_search_sorted"]
_key_bounds = functions["scl_key_bounds"]
_merge = functions["scl_merge"]
_gather = functions["scl_gather"]
_compress = functions["scl_compress"]
_compress_into = functions["scl_compress_into"]
_unique = functions["scl_unique"]
_run_length_encode = functions["scl_run_length_encode"]
_reduce_by_key = functions["scl_reduce_by_key"]
_reduce_segments = functions["scl_reduce_segments"]

_ASCENDING = (ASCENDING, INTO | NAN_LAST)


class Bounds(NamedTuple):
    lower: Any
    upper: Any
    counts: Any


class Runs(NamedTuple):
    values: Any
    counts: Any
    offsets: Any


def _sums_in_own_type(torch: Any, a: Any) -> bool:
    return type_of_sum(torch, a) is a.dtype


def cumsum(
    torch: Any,
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    *,
    exclusive: Any = False,
) -> Any:
    if (axis is None and a.ndim != 1) or (
        dim := torch.dim_of(a, 0 if axis is None else axis)
    ) is None:
        return None
    is_named = type(dtype) is str and str(a.dtype) == f"torch.{dtype}"
    keeps_type = _sums_in_own_type(torch, a) or (is_named and dtype == "int32")
    if not keeps_type or not (dtype is None or is_named):
        return None
    sums, rest = torch.room(a, out), (int(exclusive), dim, INTO)
    if sums.dtype is not a.dtype or not torch.run(
        _prefix_sum, context_of(a.get_device()), (sums, a), rest
    ):
        return None
    if out is not None:
        torch.note_writes(out)
    return sums


def searchsorted(torch: Any, a: Any, v: Any, side: Any = "left") -> Any:
    if type(v) is not type(a) or v.dtype is not a.dtype:
        return None
    if torch.dim_of(a, 0) is None or torch.dim_of(v, 0) is None:
        return None
    places, rest = (
        v.new_empty(*v.shape, dtype=torch.int64),
        (("left", "right").index(side), *_ASCENDING),
    )
    is_done = torch.run(_search_sorted, context_of(a.get_device()), (places, a, v), rest)
    return places if is_done else None


def key_bounds(torch: Any, sorted_keys: Any, key_count: Any) -> Any:
    if not torch.is_line(sorted_keys) or type(key_count) is not int or key_count < 0:
        return None
    tables = [sorted_keys.new_empty(key_count, dtype=torch.int64) for _ in Bounds._fields]
    context = context_of(sorted_keys.get_device())
    is_done = torch.run(_key_bounds, context, (*tables, sorted_keys), (key_count, INTO))
    return Bounds(*tables) if is_done else None


def merge(torch: Any, a: Any, b: Any, a_values: Any = None, b_values: Any = None) -> Any:
    has_values = a_values is not None or b_values is not None
    if not torch.is_line(a) or type(b) is not type(a):
        return None
    if has_values and not (torch.is_line(a_values) and type(b_values) is type(a)):
        return None
    length = a.numel() + b.numel()
    keys, values = a.new_empty(length), a_values.new_empty(length) if has_values else None
    tensors = keys, values, a, a_values, b, b_values
    if not torch.run(_merge, context_of(a.get_device()), tensors, _ASCENDING):
        return None
    return Pairs(keys, values) if has_values else keys


def take(torch: Any, a: Any, indices: Any, *, trusted: Any = False) -> Any:
    """The library refuses a negative index, which the general way wraps."""
    if not torch.is_line(a) or type(indices) is not type(a):
        return None
    taken, rest = a.new_empty(indices.numel()), (0, INTO | SLICES | (TRUSTED if trusted else 0))
    is_done = torch.run(_gather, context_of(a.get_device()), (taken, a, indices), rest)
    return taken if is_done else None


def compress(torch: Any, condition: Any, a: Any) -> Any:
    if not torch.is_line(a):
        return None
    found = torch.make(_compress, (a.dtype,), (condition, a), 0, 0)
    return found and found[0]


def compress_into(torch: Any, condition: Any, a: Any, out: Any) -> Any:
    if out is None or not torch.is_line(condition) or not torch.room(a, out).is_contiguous():
        return None
    count = condition.new_empty(1, dtype=torch.int64)
    tensors = count, out, condition, a
    if not torch.run(_compress_into, context_of(condition.get_device()), tensors, (INTO,)):
        return None
    torch.note_writes(out)
    return count


def unique(
    torch: Any,
    ar: Any,
    return_index: Any = False,
    return_inverse: Any = False,
    return_counts: Any = False,
    *,
    sorted: Any = True,
) -> Any:
    if not torch.is_line(ar):
        return None
    more = [torch.int64 if each else None for each in (return_index, return_inverse, return_counts)]
    found = torch.make(_unique, (ar.dtype, *more), (ar,), INDEX_64)
    return found and (tuple(found) if len(found) > 1 else found[0])


def run_length_encode(torch: Any, a: Any) -> Any:
    if not torch.is_line(a):
        return None
    found = torch.make(_run_length_encode, (a.dtype, torch.int64, torch.int64), (a,), INDEX_64)
    return found and Runs(*found)


def reduce_by_key(torch: Any, keys: Any, values: Any, op: Any = "sum") -> Any:
    if op != "sum" or not torch.is_line(values) or not _sums_in_own_type(torch, values):
        return None
    found = torch.make(_reduce_by_key, (keys.dtype, values.dtype), (keys, values, None), SUM, 0, 0)
    return found and Pairs(*found)


def reduce_segments(
    torch: Any, values: Any, offsets: Any, op: Any = "sum", *, trusted: Any = False
) -> Any:
    if op != "sum" or not torch.is_line(values) or not _sums_in_own_type(torch, values):
        return None
    if type(offsets) is not type(values) or not offsets.numel():
        return None
    sums, rest = (
        values.new_empty(offsets.numel() - 1),
        (SUM, 0, INTO | TRUSTED if trusted else INTO),
    )
    tensors = sums, values, None, offsets
    is_done = torch.run(_reduce_segments, context_of(values.get_device()), tensors, rest)
    return sums if is_done else None
