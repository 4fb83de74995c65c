"""The library's side of the reductions, for both kinds of device."""

from collections.abc import Callable

from contest import Host
from library import ALL_DIMS, INTO, Array, Call, Context, Out

SUM, MIN, ARGMAX = 0, 2, 5


def reduction(data: Host, op: int, dim: int = 0) -> Callable[[Context], Call]:
    def prepare(context: Context) -> Call:
        shape = list(data.shape)
        shape[-1 - dim] = 1
        out = Array(context, shape, "uint32" if op == ARGMAX else "float32")
        return Call(context, "scl_reduce", Out(out), Array.of(context, data), op, dim, INTO)

    return prepare


def weighted_mean(data: Host, weights: Host) -> Callable[[Context], Call]:
    def prepare(context: Context) -> Call:
        arrays = [Array.of(context, part) for part in (data, weights)]
        return Call(
            context, "scl_mean", Out(Array(context, [1], "float32")), *arrays, ALL_DIMS, INTO
        )

    return prepare
