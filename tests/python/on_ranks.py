"""sortcl.mpi against NumPy. Each rank runs this under `-m mpi4py`, so one failure ends all."""

import os
import signal

import numpy as np
import pytest
import scipy.sparse
from mpi4py import MPI
from numpy.testing import assert_allclose, assert_array_equal

import sortcl
import sortcl.mpi

comm = MPI.COMM_WORLD
random = np.random.default_rng(1)
keys = random.integers(-50, 50, 1001).astype(np.float32)
positions = np.arange(keys.size)
own = np.array_split(positions, [0, *range(300, 300 * (comm.size - 1), 300)])[comm.rank]
share = slice(keys.size * comm.rank // comm.size, keys.size * (comm.rank + 1) // comm.size)
order = np.argsort(keys, kind="stable")

assert_array_equal(sortcl.mpi.sort(keys[own]), keys[order][share])
assert comm.allreduce(sortcl.mpi.last_cost().bytes_sent) in range(1, keys.nbytes + 1)
pairs = sortcl.mpi.sort_by_key(sortcl.Array(keys[own]), own)
assert_array_equal(pairs.values.numpy(), order[share])
assert_array_equal(sortcl.mpi.sort([1, 3, 2], MPI.COMM_SELF, descending=True), [3, 2, 1])
assert_array_equal(sortcl.mpi.topk(keys[own], 20).indices, np.argsort(-keys, kind="stable")[:20])
assert_array_equal(sortcl.mpi.quantile(keys[own], [0.1, 0.5]), np.quantile(keys, [0.1, 0.5]))
assert sortcl.mpi.quantile(keys[own], 0.5) == np.median(keys)

last = comm.rank == comm.size - 1
with pytest.raises(TypeError, match=f"on rank {comm.size - 1}, sortcl has no type"):
    sortcl.mpi.sort(["text"] if last else keys)
with pytest.raises(ValueError, match=f"on rank {comm.size - 1}, k is not the same"):
    sortcl.mpi.topk(keys, 1 if last else 2)
with pytest.raises(TypeError, match="intracommunicator"):
    sortcl.mpi.sort(keys, MPI.COMM_NULL)

weights = random.random(keys.size)
mean = sortcl.mpi.mean(keys[own].astype(float), weights=weights[own])
assert_allclose(mean, np.average(keys, weights=weights), 1e-12)

rows, columns = random.integers(0, 40, (2, keys.size))
found = sortcl.mpi.coo_sort(scipy.sparse.coo_array((own, (rows[own], columns[own])), (40, 40)))
entries = np.lexsort((columns, rows))
first, end = found.starts[comm.rank : comm.rank + 2]
assert_array_equal(found.matrix.data, entries[(rows[entries] >= first) & (rows[entries] < end)])
assert sum(comm.allgather(found.matrix.nnz)) == keys.size


def interrupted_on_the_last(handler):
    """The signal comes within the library's call, from the log of this rank's own sort."""
    lines = []

    def listen(line):
        if last and not lines:
            os.kill(os.getpid(), signal.SIGINT)
        lines.append(line)

    signal.signal(signal.SIGINT, handler)
    with sortcl.Context("host") as context:
        context.set_log(listen)
        return sortcl.mpi.sort(keys[own]), sum("scl_sort on" in line for line in lines)


with pytest.raises(KeyboardInterrupt):
    interrupted_on_the_last(signal.default_int_handler)
found, sorts = interrupted_on_the_last(lambda *_: None)
assert_array_equal(found, keys[order][share])
assert comm.allreduce(sorts, MPI.MIN) >= 2  # every rank started again
