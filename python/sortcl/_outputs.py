"""The caller's `out`, where the library cannot write it or cannot know that it is also an input.

The library keeps every element when it stops work in place. But if it was given a copy of the
input, it sees no work in place, and an interrupt would lose the elements. So that work goes to
stand-ins.
"""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _abi, _native
from ._abi import functions
from ._array import Array

_copy = functions["scl_copy"]


def is_plain(array: NDArray[Any]) -> bool:
    """Whether the library can use the array where it lies."""
    flags = array.flags
    if not (flags.aligned and array.dtype.isnative):
        return False
    return flags.c_contiguous or not any(step % array.itemsize for step in array.strides)


def overlaps(array: Any, others: Sequence[Any]) -> bool:
    """Whether NumPy arrays may share memory. Anything else shares none."""
    return isinstance(array, np.ndarray) and any(
        isinstance(other, np.ndarray) and np.may_share_memory(array, other) for other in others
    )


def overwrites_original(outputs: Sequence[Any], given: Any, operand: Any) -> bool:
    """Whether `operand` is a copy of what the caller has `given`, which an output may overlap."""
    if operand is given or isinstance(given, list | tuple):
        return False
    if isinstance(given, Array):
        return not given._outline().flags.c_contiguous and given.ndim > 1
    original = np.asarray(given)
    if overlaps(original, [operand]):
        return False
    return overlaps(original, outputs) or any(isinstance(out, Array) for out in outputs)


def deliver(outputs: Sequence[Any], results: Sequence[Any]) -> None:
    """Copies each result to its output, unless that is None. No interrupt comes between two."""
    steps: list[Callable[[], object]] = []
    for out, result in zip(outputs, results, strict=True):
        if isinstance(out, Array):
            source = result if isinstance(result, Array) else Array(result, context=out.context)
            steps.append(partial(_copy, out, source, _abi.INTO))
        elif out is not None:
            steps.append(partial(operator.setitem, np.asarray(out), ..., np.asarray(result)))
    _native.run_all(steps)


def _stand_in(out: Any, is_copy: bool) -> Any:
    if is_copy and out is not None:
        return (
            out.copy()
            if isinstance(out, Array)
            else np.array(out, out.dtype.newbyteorder("="), order="C")
        )
    if isinstance(out, Array):
        return Array.empty(out.shape, out.dtype, context=out.context)
    return None if out is None else np.empty(out.shape, out.dtype.newbyteorder("="))


def through_stand_ins(
    outputs: Sequence[Any], work: Callable[[list[Any]], object], are_copies: bool = False
) -> None:
    """Has `work` write new arrays, which may start as copies, and then delivers them."""
    on_host = [out for out in outputs if isinstance(out, np.ndarray)]
    if any(np.shares_memory(a, b) for a, b in combinations(on_host, 2)):
        raise ValueError("one array of out shares elements with another")
    stand_ins = [_stand_in(out, are_copies) for out in outputs]
    work(stand_ins)
    deliver(outputs, stand_ins)
