"""Exact nearest neighbours."""

import operator
from typing import Any, Literal, NamedTuple

import numpy as np

from ._abi import functions
from ._call import Call, Input, choose, convert, operand
from ._dtypes import promote_types
from ._host import Use
from ._tensors import takes_tensors

_knn = functions["scl_knn"]


class Neighbours(NamedTuple):
    scores: Any
    indices: Any


@takes_tensors
def knn(
    points: Input,
    queries: Input,
    k: int,
    metric: Literal["squared_l2", "inner_product", "cosine"] = "squared_l2",
) -> Neighbours:
    """The k rows of `points` nearest to each query, nearest first. Features are the last axis.

    Points of 16 bits are read as they are, unless the queries need more than float32.
    """
    code = choose(("squared_l2", "inner_product", "cosine"), metric, "metric")
    points, queries = (operand(each, Use.ROUNDED) for each in (points, queries))
    k = operator.index(k)
    if points.ndim != 2 or queries.shape[-1:] != points.shape[-1:]:
        raise ValueError(
            f"points has shape {points.shape} and queries {queries.shape}, "
            "but they must be (n, features) and (..., features)"
        )
    if k < 0:
        raise ValueError(f"k is {k}, which is negative")
    k = min(k, len(points))
    dtype = promote_types(promote_types(points.dtype, np.float32), queries.dtype)
    call = Call(points, queries)
    shape = (*queries.shape[:-1], k)
    result = Neighbours(call.output(shape, dtype), call.output(shape, np.int64))
    is_half = points.dtype.itemsize == 2 and points.dtype.kind not in "iu" and dtype == np.float32
    points = points if is_half else convert(points, dtype)
    queries = queries if queries.dtype == points.dtype else convert(queries, dtype)
    call.into(_knn, result, points, queries, k, code, 0)
    return result
