"""Operations across the ranks of an mpi4py communicator, by default COMM_WORLD.

The data is the ranks' arrays laid end to end. Every rank makes each call, with the same types and
options. An error on one is raised on all. This needs libsort-cl-mpi.so.0, built for the MPI that
mpi4py uses.
"""

import operator
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from mpi4py import MPI
from numpy.typing import ArrayLike, NDArray

from . import _abi, _native
from ._array import Array
from ._call import Call, Input, Operand, choose, operand, ordering, require_1d
from ._host import Use
from ._native import Function, address
from ._selection import _METHODS, Method
from ._sorting import Pairs, Selected
from ._sparse import _entries, _like
from ._tensors import takes_tensors

__all__ = [
    "Cost",
    "Rows",
    "coo_sort",
    "last_cost",
    "mean",
    "quantile",
    "sort",
    "sort_by_key",
    "topk",
]


def _load() -> dict[str, Function]:
    # It takes the core from this process, where that is loaded already.
    name = "libsort-cl-mpi.so.0"
    beside = Path(os.environ.get("SORTCL_LIBRARY") or __file__).with_name(name)
    try:
        return _native.load_mpi(
            str(beside) if beside.exists() else name, MPI._sizeof(MPI.Comm) == 4
        )
    except ImportError as error:
        advice = "build sort-cl with your MPI, and install it where the loader looks"
        raise ImportError(f"sortcl.mpi cannot load its library: {error}; {advice}") from error


_functions = _load()


_sort = _functions["scl_mpi_sort"]
_sort_by_key = _functions["scl_mpi_sort_by_key"]
_topk = _functions["scl_mpi_topk"]
_quantile = _functions["scl_mpi_quantile"]
_mean = _functions["scl_mpi_mean"]
_coo_sort = _functions["scl_mpi_coo_sort"]
_last_cost = _functions["scl_mpi_last_cost"]


class Rows(NamedTuple):
    """This rank's entries. Rank r has the rows from starts[r] up to starts[r + 1]."""

    matrix: Any
    starts: NDArray[np.int64]


class Cost(NamedTuple):
    """The seconds of each phase of a call on this rank, and the bytes of elements that it moved."""

    local: float
    split: float
    exchange: float
    merge: float
    bytes_sent: int
    bytes_received: int


def _raise_on_all(comm: Any, own: BaseException | None) -> None:
    """Returns only if no rank has an exception."""
    kinds = (KeyboardInterrupt, MemoryError, OverflowError, TypeError, ValueError)
    kind = next((each for each in kinds if isinstance(own, each)), RuntimeError)
    cause = None if own is None else (kind, str(own) or type(own).__name__)
    failures = comm.allgather(cause)
    if own is not None and not isinstance(own, Exception):
        raise own
    for rank, failure in enumerate(failures):
        if failure is not None:
            raise failure[0](f"on rank {rank}, {failure[1]}") from own


class _Collective(Call):
    def __init__(self, comm: Any, *operands: Operand | None) -> None:
        super().__init__(*operands)
        self.comm = comm

    def invoke(self, function: Function, *arguments: Any) -> None:
        function.in_step(partial(_raise_on_all, self.comm), *arguments)


@contextmanager
def _together(comm: Any) -> Iterator[Any]:
    """Gives the MPI_Comm. An exception in the block, on any rank, is raised on all."""
    if not isinstance(comm, MPI.Intracomm) or comm == MPI.COMM_NULL:
        raise TypeError(f"comm is {comm!r} but must be an mpi4py intracommunicator")
    own: BaseException | None = None
    try:
        handle = MPI._handleof(comm)
        yield int(np.uint32(handle).view(np.int32)) if MPI._sizeof(MPI.Comm) == 4 else handle
    except (Exception, KeyboardInterrupt) as error:
        own = error
    _raise_on_all(comm, own)


def _int64(value: int) -> int:
    return int(np.int64(operator.index(value)))


def _results(call: Call, arrays: list[Array]) -> list[Any]:
    return [call.result(array) for array in arrays]


@takes_tensors
def sort(
    a: Input, comm: Any = MPI.COMM_WORLD, *, descending: bool = False, nan_last: bool = True
) -> Any:
    """This rank's even share of the stable sort."""
    with _together(comm) as handle:
        keys = require_1d(operand(a), "a")
        call = _Collective(comm, keys)
        arguments = (call.input(keys), *ordering(descending, nan_last), handle)
    return call.result(call.new(_sort, [True], *arguments)[0])


@takes_tensors
def sort_by_key(
    keys: Input,
    values: Input,
    comm: Any = MPI.COMM_WORLD,
    *,
    descending: bool = False,
    nan_last: bool = True,
) -> Pairs:
    """As sort(), and each of `values` moves with its key."""
    with _together(comm) as handle:
        lines = require_1d(operand(keys), "keys"), require_1d(operand(values, Use.KEPT), "values")
        call = _Collective(comm, *lines)
        arguments = (*map(call.input, lines), *ordering(descending, nan_last), handle)
    return Pairs(*_results(call, call.new(_sort_by_key, [True, True], *arguments)))


@takes_tensors
def topk(
    input: Input,
    k: int,
    comm: Any = MPI.COMM_WORLD,
    *,
    largest: bool = True,
    nan_last: bool = False,
) -> Selected:
    """The sortcl.topk of all of the data, on every rank."""
    with _together(comm) as handle:
        keys = require_1d(operand(input, nulls=nan_last or not largest), "input")
        call = _Collective(comm, keys)
        order, flags = ordering(largest, nan_last)
        arguments = (call.input(keys), _int64(k), order, flags | _abi.INDEX_64, handle)
    return Selected(*_results(call, call.new(_topk, [True, True], *arguments)))


@takes_tensors
def quantile(
    a: Input,
    q: ArrayLike,
    comm: Any = MPI.COMM_WORLD,
    *,
    method: Method = "linear",
    skip_nan: bool = False,
) -> Any:
    """The exact quantiles of all of the data, on every rank, in the types of scl_quantile."""
    with _together(comm) as handle:
        keys = operand(a).reshape(-1)
        call = _Collective(comm, keys)
        wanted = np.array(q, np.float64, order="C")
        options = (choose(_METHODS, method, "method"), _abi.SKIP_NAN if skip_nan else 0)
        arguments = (call.input(keys), address(wanted), wanted.size, *options, handle)
    return call.result(call.new(_quantile, [True], *arguments)[0].reshape(wanted.shape))


@takes_tensors
def mean(
    a: Input, comm: Any = MPI.COMM_WORLD, *, weights: Input | None = None, skip_nan: bool = False
) -> Any:
    """The weighted mean of all of the data, on every rank, in the types of scl_mean."""
    with _together(comm) as handle:
        data = operand(a, Use.ROUNDED)
        factors = None if weights is None else operand(weights, Use.ROUNDED)
        call = _Collective(comm, data, factors)
        inputs = (call.input(data), None if factors is None else call.input(factors))
        arguments = (*inputs, _abi.SKIP_NAN if skip_nan else 0, handle)
    return call.result(call.new(_mean, [True], *arguments)[0].reshape(()))


@takes_tensors
def coo_sort(matrix: Any, comm: Any = MPI.COMM_WORLD) -> Rows:
    """Sorts the ranks' entries of one matrix by row, and gives each rank whole rows.

    `matrix` is a sortcl.Coo or SciPy's COO, with the shape of the whole.
    """
    with _together(comm) as handle:
        entries = _entries(matrix)
        call = _Collective(comm, *entries[:3])
        starts = np.empty(comm.size + 1, np.int64)
        inputs = [None if part is None else call.input(part) for part in entries[:3]]
        arguments = (address(starts), *inputs, *map(_int64, entries.shape), 0, handle)
    wanted = [part is not None for part in inputs]
    rows, columns, *values = _results(call, call.new(_coo_sort, wanted, *arguments))
    entries = entries._replace(rows=rows, columns=columns, values=values[0] if values else None)
    return Rows(_like(matrix, entries, False), starts)


def last_cost() -> Cost:
    """What this thread's latest successful call cost."""
    *nanoseconds, sent, received = (_last_cost.get(each) for each in range(6))
    local, split, exchange, merge = (time / 1e9 for time in nanoseconds)
    return Cost(local, split, exchange, merge, sent, received)
