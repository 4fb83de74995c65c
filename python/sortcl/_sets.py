"""NumPy's sets, whose operands may be in any order, and in which a NaN equals nothing."""

from typing import Any

import numpy as np

from . import _plain, _plain_sets
from ._call import Call, Input, Operand, choose, operand, operation
from ._compact import compress
from ._encoded import encodes
from ._groups import unique
from ._host import Use
from ._sorted import searchsorted, set_intersection, set_union
from ._sorting import sort, take
from ._tensors import takes_tensors


def _line(a: Input) -> Operand:
    return operand(a, Use.MATCHED).reshape(-1)


def _without_nan(distinct: Operand) -> Operand:
    last = np.asarray(distinct[-1:]) if distinct.dtype.kind not in "iub" else 0
    return distinct[:-1] if np.any(last != last) else distinct


@_plain.first(_plain_sets.union1d)
@encodes("ar1 ar2", gives="k")
@operation
def union1d(ar1: Input, ar2: Input) -> Any:
    """As numpy.union1d."""
    return set_union(sort(_line(ar1)), sort(_line(ar2)))


@_plain.first(_plain_sets.intersect1d)
@encodes("ar1 ar2", gives="k", needs_nans=True)
@takes_tensors
def intersect1d(
    ar1: Input, ar2: Input, assume_unique: bool = False, return_indices: bool = False
) -> Any:
    """As numpy.intersect1d."""
    lines = _line(ar1), _line(ar2)
    if not return_indices:
        return _without_nan(set_intersection(*map(sort, lines)))
    call = Call(*lines)
    found = [unique(line, return_index=True) for line in lines]
    both = _without_nan(set_intersection(found[0][0], found[1][0]))
    return both, *(call.result(take(firsts, searchsorted(keys, both))) for keys, firsts in found)


@_plain.first(_plain_sets.isin)
@encodes("element test_elements", needs_nans=True)
@operation
def isin(
    element: Input,
    test_elements: Input,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: str | None = None,
) -> Any:
    """As numpy.isin. `assume_unique` and `kind` change nothing."""
    choose((None, "sort", "table"), kind, "kind")
    queries, members = operand(element, Use.MATCHED), _line(test_elements)
    call = Call(queries, members)
    table = _without_nan(unique(call.input(members)))
    before, after = (searchsorted(table, queries, side) for side in ("left", "right"))
    found = before == after if invert else before != after
    return found if call.on_device else found.numpy()


@_plain.first(_plain_sets.setdiff1d)
@encodes("ar1 ar2", gives="k", needs_nans=True)
@operation
def setdiff1d(ar1: Input, ar2: Input, assume_unique: bool = False) -> Any:
    """As numpy.setdiff1d. With `assume_unique`, the elements keep their order."""
    kept = _line(ar1) if assume_unique else unique(_line(ar1))
    return compress(isin(kept, ar2, invert=True), kept)
