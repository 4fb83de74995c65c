"""The short way for sets of two plain NumPy arrays of one type. _plain.py has its rules."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ._abi import ASCENDING, NAN_LAST, functions
from ._context import context_for_host_data
from ._native import Handle, fetch
from ._plain import Plain, Way, argsort, is_plain, search, sort, unique

_intersection = functions["scl_set_intersection"].on_buffers

# So many queries are searched for in order, as the table is then read through the cache.
_FEWEST_TO_SORT = 2**15


def _is_dense(a: Plain) -> bool:
    flags = a.flags
    return flags.c_contiguous and flags.aligned


def _of_two(work: Callable[[Plain, Plain], Any]) -> Way:
    @functools.wraps(work)
    def way(a: Plain, b: Any) -> Any:
        if not is_plain(b) or a.dtype != b.dtype or a.dtype.kind == "b":
            return None

        return work(a, b) if a.ndim == b.ndim == 1 and _is_dense(a) and _is_dense(b) else None

    return way


def _are_in(queries: Plain, members: Plain) -> Any:
    if queries.itemsize == 1:
        is_member = np.zeros(256, bool)
        is_member[unique(members).view(np.uint8)] = True
        return is_member.take(queries.view(np.uint8))
    table = sort(members)
    if min(len(queries), len(table)) < _FEWEST_TO_SORT:
        return table.take(search(table, queries, 0), mode="clip") == queries
    order, found = argsort(queries), np.empty(len(queries), bool)
    ranked = queries.take(order)
    found[order] = table.take(search(table, ranked, 0), mode="clip") == ranked
    return found


_isin = _of_two(_are_in)


def isin(a: Plain, b: Any, assume_unique: Any = False, invert: Any = False) -> Any:
    found = _isin(a, b)
    return ~found if invert and found is not None else found


@_of_two
def union1d(a: Plain, b: Plain) -> Any:
    return unique(np.concatenate((a, b)))


@_of_two
def intersect1d(a: Plain, b: Plain) -> Any:
    context, made = context_for_host_data(), Handle()
    _intersection(context, made, sort(a), sort(b), ASCENDING, NAN_LAST)
    found = fetch(made, np.empty, a.dtype)
    return found[:-1] if len(found) and found[-1] != found[-1] else found  # no NaN equals another


@_of_two
def setdiff1d(a: Plain, b: Plain) -> Any:
    kept = unique(a)
    return kept[~_are_in(kept, b)]
