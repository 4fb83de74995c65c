"""The CPU against NumPy and SciPy."""

from functools import partial

import numpy as np
from contest import Contest, close_to, equals, median_microseconds, require
from library import INTO, Array, Call, Context, Long, Out
from reductions import SUM, reduction, weighted_mean


def topk(contest: Contest) -> None:
    """numpy.argpartition does less: it leaves the winners unsorted."""
    random = np.random.default_rng(1)
    for lines, length, k in [(1, 2**24, 100), (64, 131072, 50)]:
        keys = random.standard_normal((lines, length), np.float32)
        expected = np.argsort(-keys, kind="stable")[:, :k]
        peer = partial(np.argpartition, keys, length - k)
        theirs = -np.sort(-np.take_along_axis(keys, peer()[:, -k:], -1))
        require(np.array_equal(theirs, np.take_along_axis(keys, expected, -1)), "NumPy")
        peers = {"argpartition": median_microseconds(peer)}
        contest.topk("top-k", f"normal f32 {lines} x {length}, k = {k}", keys, expected, peers)


def reduce(contest: Contest) -> None:
    data, weights = np.random.default_rng(1).random((2, 2**26), np.float32)
    peers = {"NumPy": median_microseconds(data.sum)}
    contest.compare(
        "sum", "sum of 2^26", reduction(data, SUM), close_to(data.sum(dtype="f8")), peers
    )
    peers = {"NumPy": median_microseconds(lambda: np.average(data, weights=weights))}
    check = close_to(np.average(data.astype("f8"), weights=weights.astype("f8")))
    contest.compare("mean", "weighted mean of 2^26", weighted_mean(data, weights), check, peers)


def compare_csr(contest: Contest, size: int) -> None:
    """SciPy sums duplicates, so these entries have none."""
    import scipy.sparse  # only here, as nothing else needs SciPy

    count = 2**24
    random = np.random.default_rng(1)
    places = random.permutation(np.unique(random.integers(0, size**2, count + count // 16)))[:count]
    rows, columns = (part.astype(np.int32) for part in divmod(places, size))
    values = random.random(count, np.float32)
    matrix = scipy.sparse.coo_array((values, (rows, columns)), (size, size))
    expected = matrix.tocsr()
    require(expected.has_sorted_indices, "SciPy")

    def prepare(context: Context) -> Call:
        outputs = [(size + 1, "int32"), (count, "int32"), (count, "float32")]
        return Call(
            context,
            "scl_coo_to_csr",
            *(Out(Array(context, [length], dtype)) for length, dtype in outputs),
            *(Array.of(context, part) for part in (rows, columns, values)),
            *(Long(size), Long(size), INTO),
        )

    check = equals(expected.indptr, expected.indices, expected.data)
    peers = {"SciPy": median_microseconds(matrix.tocsr)}
    contest.compare("CSR", f"2^24 entries to CSR, {size} rows", prepare, check, peers)


def coo(contest: Contest) -> None:
    for size in (2**16, 2**20):
        compare_csr(contest, size)


SUITES = {"topk": topk, "reduce": reduce, "coo": coo}
