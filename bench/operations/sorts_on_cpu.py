"""Sorts of one long line on the CPU, against NumPy."""

import argparse
import time
from collections.abc import Iterator
from functools import partial

import distributions
import numpy as np
from contest import Contest, Host, equals, median_microseconds
from library import ASCENDING, INDEX_64, INTO, Array, Call, Context, Out


def workloads(options: argparse.Namespace) -> Iterator[tuple[str, Host]]:
    for bits in (32, 64):
        for name in options.distributions:
            yield f"{bits}-bit {name}", distributions.generate(name, bits, 2**24)
        if options.weights:
            yield f"{bits}-bit weights", distributions.read_weights(options.weights, bits)


def compare_sort(contest: Contest, name: str, keys: Host) -> None:
    """Both sort in place, which saves NumPy a copy."""
    theirs = np.empty_like(keys)
    reset = partial(np.copyto, theirs, keys)
    peers = {"NumPy": median_microseconds(theirs.sort, reset, contest.repeats)}
    if keys.dtype.kind == "f":
        theirs[theirs == 0] = keys[keys == 0]  # NumPy does not keep -0 and +0 in order

    def prepare(context: Context) -> Call:
        array = Array(context, keys.shape, keys.dtype.name)
        call = Call(context, "scl_sort", Out(array), array, 0, ASCENDING, INTO)
        return call.in_place([array], [keys])

    contest.compare("sort", f"sort, {name}", prepare, equals(theirs), peers)


def compare_argsort(contest: Contest, name: str, keys: Host) -> None:
    """NumPy takes seconds, so it runs once. Both give 64-bit indices."""
    start = time.perf_counter()
    theirs = np.argsort(keys, kind="stable")
    peers = {"NumPy": (time.perf_counter() - start) * 1e6}

    def prepare(context: Context) -> Call:
        indices, array = Out(Array(context, keys.shape, "int64")), Array.of(context, keys)
        return Call(context, "scl_sort_index", None, indices, array, 0, ASCENDING, INTO | INDEX_64)

    contest.compare("stable argsort", f"argsort, {name}", prepare, equals(theirs), peers)


def run(contest: Contest, options: argparse.Namespace) -> None:
    for suite, compare in {"sort": compare_sort, "argsort": compare_argsort}.items():
        if suite in options.suites:
            for name, keys in workloads(options):
                compare(contest, name, keys)
