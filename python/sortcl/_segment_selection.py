"""Top-k and quantiles of each segment."""

import operator
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from . import _abi
from ._abi import functions
from ._call import (
    Call,
    Input,
    Operand,
    choose,
    index_operand,
    operand,
    operation,
    ordering,
    require_1d,
)
from ._encoded import encodes
from ._native import address
from ._selection import Method
from ._sorting import Selected
from ._tensors import takes_tensors

_topk_segments = functions["scl_topk_segments"]
_quantile_segments = functions["scl_quantile_segments"]


def _offsets_operand(offsets: Input) -> Operand:
    bounds = require_1d(index_operand(offsets, "offsets"), "offsets")
    if not bounds.size:
        raise ValueError("offsets is empty but must hold one more than there are segments")
    return bounds


@encodes("values", gives="k", pads=True)
@takes_tensors
def topk_segments(
    values: Input, offsets: Input, k: int, largest: bool = True, *, nan_last: bool = False
) -> Selected:
    """topk() of each values[offsets[s]:offsets[s + 1]], in the shape (segments, k).

    Indices count from the first of all values. A segment that is shorter than k leaves slots
    with the index -1 and the value 0.
    """
    keys = require_1d(operand(values, nulls=nan_last or not largest), "values")
    bounds = _offsets_operand(offsets)
    if (k := operator.index(k)) < 0:
        raise ValueError(f"k is {k}, which is negative")
    call = Call(keys, bounds)
    shape = (bounds.size - 1, k)
    result = Selected(call.output(shape, keys.dtype), call.output(shape, np.int64))
    call.into(_topk_segments, result, keys, bounds, k, *ordering(largest, nan_last))
    return result


@operation
def quantile_segments(
    values: Input,
    offsets: Input,
    q: ArrayLike,
    *,
    method: Method = "linear",
    skip_nan: bool = False,
) -> Any:
    """quantile() of each values[offsets[s]:offsets[s + 1]], in the shape (*q.shape, segments).

    An empty segment gives NaN. So every method gives float32 for floats of up to 32 bits, and
    float64 for all else.
    """
    keys = require_1d(operand(values), "values")
    bounds = _offsets_operand(offsets)
    code = choose(get_args(Method), method, "method")
    wanted = np.array(q, np.float64, order="C")
    call = Call(keys, bounds)
    is_narrow = keys.dtype.kind not in "biu" and keys.dtype.itemsize <= 4
    found = call.output((wanted.size, bounds.size - 1), np.float32 if is_narrow else np.float64)
    arguments = (address(wanted), wanted.size, code, _abi.SKIP_NAN if skip_nan else 0)
    call.into(_quantile_segments, [found.T], keys, bounds, *arguments)
    return found.reshape((*wanted.shape, bounds.size - 1))
