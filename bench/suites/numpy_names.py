"""The functions that have NumPy's names, and awkward shapes, against NumPy on NumPy's arrays."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

import sortcl

from ..cases import Case, Check, Entry
from ..machine import Machine
from ..results import OURS, Row

TYPES = {"u8": np.uint8, "s32": np.int32, "f32": np.float32, "f64": np.float64}


class Operands:
    """Normal floats, or uniform integers."""

    def __init__(self, dtype: Any, count: int, width: int = 0) -> None:
        self.dtype, self.count, self.random = np.dtype(dtype), count, np.random.default_rng(1)
        self.a, self.b = self._draw(), self._draw()
        self.a = self.a[: count // width * width].reshape(-1, width) if width else self.a
        self.middle = self.a.shape[-1] // 2

    def _draw(self) -> NDArray[Any]:
        if self.dtype.kind == "f":
            return self.random.standard_normal(self.count).astype(self.dtype)
        greatest = 1 if self.dtype.kind == "b" else np.iinfo(self.dtype).max
        return self.random.integers(0, greatest, self.count, self.dtype, endpoint=True)

    @cached_property
    def table(self) -> NDArray[Any]:
        return np.sort(self.a)

    @cached_property
    def order(self) -> NDArray[Any]:
        return np.argsort(self.a)

    @cached_property
    def picks(self) -> NDArray[Any]:
        return self.random.permutation(len(self.a))

    @cached_property
    def weights(self) -> NDArray[Any]:
        return self.random.random(self.count).astype(np.result_type(self.dtype, np.float32))

    @cached_property
    def factors(self) -> NDArray[Any]:
        """Their product stays far from 0 and from infinity."""
        return np.asarray(1 + self.a / 4096 if self.dtype.kind == "f" else self.a | 1)

    @cached_property
    def labels(self) -> NDArray[Any]:
        return self.a if self.dtype.itemsize == 1 else self.a % self.count

    @cached_property
    def zeros(self) -> NDArray[Any]:
        """Written, as pages that never were all share one in the cache."""
        return np.full_like(self.a, 0)

    @cached_property
    def nearly_sorted(self) -> NDArray[Any]:
        """One key in a thousand is out of place."""
        keys, strays = self.table.copy(), self.picks[: self.count // 1000]
        keys[strays] = self.b[strays]
        return keys


Work = Callable[..., Any]  # of the library and the Operands


def _of_one(name: str, *arguments: Any, of: str = "a", **options: Any) -> Work:
    return lambda xp, d, **more: getattr(xp, name)(getattr(d, of), *arguments, **options, **more)


def _of_two(name: str) -> Work:
    return lambda xp, d: getattr(xp, name)(d.a, d.b)


_PLAIN = ("sum", "min", "max", "argmin", "argmax", "mean", "var", "std", "cumsum", "median")
_SKIPPING: dict[str, Work] = {
    prefix + name: work
    for prefix in ("", "nan")
    for name, work in {
        **{name: _of_one(prefix + name) for name in _PLAIN},
        "prod": _of_one(prefix + "prod", of="factors"),
        "quantile": _of_one(prefix + "quantile", 0.9),
        "percentile": _of_one(prefix + "percentile", [25, 50, 75]),
    }.items()
}
FUNCTIONS: dict[str, Work] = {
    **{name: _of_one(name) for name in ("sort", "argsort", "unique", "count_nonzero")},
    **{name: _of_two(name) for name in ("union1d", "intersect1d", "setdiff1d", "isin")},
    **_SKIPPING,
    "any": _of_one("any", of="zeros"),
    "all": _of_one("all", of="factors"),
    "bincount": _of_one("bincount", of="labels"),
    "average": lambda xp, d: xp.average(d.a, weights=d.weights),
    "lexsort": lambda xp, d: xp.lexsort((d.a, d.b)),
    "partition": lambda xp, d: xp.partition(d.a, d.middle),
    "argpartition": lambda xp, d: xp.argpartition(d.a, d.middle),
    "searchsorted": lambda xp, d: xp.searchsorted(d.table, d.b),
    "take": lambda xp, d: xp.take(d.a, d.picks, 0),
    "take_along_axis": lambda xp, d: xp.take_along_axis(d.a, d.picks, 0),
}


def _kth(xp: Any, d: Operands) -> Any:
    return np.partition(d.a, d.middle)[d.middle] if xp is np else xp.kth(d.a, d.middle).values


def _least(k: int, xp: Any, d: Operands) -> Any:
    """NumPy's quickest way to the indices of a short row's least is to sort them all."""
    if xp is not np:
        return xp.topk(d.a, k, largest=False).values
    return np.take_along_axis(d.a, np.argsort(d.a)[:, :k], 1)


_MILLIONS = 2**22

# Each has its type, its count, the width of its rows if it has any, and its work.
SHAPES: dict[str, tuple[Any, int, int, Work]] = {
    "`kth` of 2^22": (np.float32, _MILLIONS, 0, _kth),
    **{
        f"Sort of rows of {width}": (np.float32, 2**20, width, FUNCTIONS["sort"])
        for width in (16, 64, 256)
    },
    "Sort of nearly sorted keys": (np.float32, _MILLIONS, 0, _of_one("sort", of="nearly_sorted")),
    **{f"Top 4 of rows of {n}": (np.float32, 2**20, n, partial(_least, 4)) for n in (8, 64)},
    **{f"`take` of rows of {n}": (np.float32, _MILLIONS, n, FUNCTIONS["take"]) for n in (4, 256)},
    "One search in a strided table": (
        *(np.float32, _MILLIONS, 0),
        lambda xp, d: xp.searchsorted(d.table[::2], d.b[0]),
    ),
    "One search with `sorter`": (
        *(np.float32, _MILLIONS, 0),
        lambda xp, d: xp.searchsorted(d.a, d.b[0], sorter=d.order),
    ),
    "`max` of 2^22": (np.float32, _MILLIONS, 0, FUNCTIONS["max"]),
    "`max` of 2^22 u8": (np.uint8, _MILLIONS, 0, FUNCTIONS["max"]),
    "`count_nonzero` of 2^22 bools": (np.bool_, _MILLIONS, 0, FUNCTIONS["count_nonzero"]),
    "`any` of 2^22 false bools": (np.bool_, _MILLIONS, 0, FUNCTIONS["any"]),
    **{
        f"`{name}` down columns of {_MILLIONS // n}": (np.float32, _MILLIONS, n, _of_one(name, 0))
        for n in (2**20, 2048)
        for name in ("sum", "max")
    },
    **{f"`{n}` of 2^20 f64": (np.float64, 2**20, 0, FUNCTIONS[n]) for n in ("sum", "cumsum")},
}


def _is_partition(d: Operands, by_index: bool, output: torch.Tensor) -> bool:
    found = output.cpu().numpy()
    if by_index and not np.array_equal(np.sort(found), np.arange(d.count)):
        return False
    keys = d.a[found] if by_index else found
    halves = np.sort(keys[: d.middle]), keys[d.middle : d.middle + 1], np.sort(keys[d.middle + 1 :])
    return np.array_equal(np.concatenate(halves), d.table)


def _check_of(name: str, work: Work, d: Operands) -> Check:
    if name.endswith("partition"):
        return partial(_is_partition, d, name == "argpartition")
    if name == "argsort":  # NumPy's quickest is not stable
        return lambda order: np.array_equal(d.a[order.cpu().numpy()], d.table)
    expected = np.asarray(work(np, d))
    rounds = any(word in name for word in ("sum", "prod", "mean", "var", "std", "aver", "ile"))
    if expected.dtype.kind != "f" or not rounds:
        return lambda found: np.array_equal(found.cpu().numpy(), expected)
    # This allows for NumPy's own errors, as it adds and multiplies one f32 at a time.
    unit = np.finfo(d.dtype if d.dtype.kind == "f" else expected.dtype).eps
    slack = unit * (16 + 16 * d.count**0.5) * np.abs(expected).max()
    return lambda found: bool(np.abs(found.cpu().numpy() - expected).max() <= slack)


def _entries(
    name: str, dtype: Any, count: int, width: int, work: Work, machine: Machine, _: Row
) -> Iterator[Entry]:
    count = machine.settings.count(count)
    d = Operands(dtype, count, min(width, count // 4))
    check = _check_of(name, work, d)
    yield Entry(OURS, machine.numpy, partial(work, sortcl, d), check, shows_scratch=False)
    yield Entry("NumPy", machine.tensors, partial(work, np, d), check)
    if name in ("sort", "argsort") or name.startswith("Sort"):
        yield Entry("NumPy, stable", machine.tensors, partial(work, np, d, kind="stable"), check)


def functions(count: int) -> Iterator[Case]:
    for name, work in sorted(FUNCTIONS.items()):
        for label, dtype in TYPES.items():
            if name != "bincount" or np.dtype(dtype).kind != "f":
                entries = partial(_entries, name, dtype, count, 0, work)
                yield Case(f"{name} of {label}", entries, {"function": name, "type": label})


def shapes() -> Iterator[Case]:
    for name, description in SHAPES.items():
        yield Case(name, partial(_entries, name, *description))
