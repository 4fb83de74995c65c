"""Top-k on the CPU against numpy.argpartition, which does less: it leaves the winners unsorted."""

from functools import partial

import numpy as np
from contest import Contest, median_microseconds, require


def run(contest: Contest) -> None:
    print(f"NumPy {np.__version__}")
    random = np.random.default_rng(1)
    for lines, length, k in [(1, 2**24, 100), (64, 131072, 50)]:
        keys = random.standard_normal((lines, length), np.float32)
        expected = np.argsort(-keys, kind="stable")[:, :k]
        peer = partial(np.argpartition, keys, length - k)
        theirs = -np.sort(-np.take_along_axis(keys, peer()[:, -k:], -1))
        require(np.array_equal(theirs, np.take_along_axis(keys, expected, -1)), "NumPy")
        peers = {"argpartition": median_microseconds(peer)}
        contest.topk("CPU", f"normal f32 {lines} x {length}, k = {k}", keys, expected, peers)
