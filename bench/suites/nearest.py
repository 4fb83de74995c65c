"""Nearest neighbours, against PyTorch, scikit-learn and the matrix products alone."""

import os
import re
from collections.abc import Iterator
from functools import partial

import torch

import sortcl

from ..cases import Case, Check, Entry
from ..machine import Machine
from ..peers import trials
from ..results import OURS, Row
from ..timing import log_of

POINTS, QUERIES, FEATURES, K = 2**20, 1024, 128, 100


def _are_nearest(points: torch.Tensor, queries: torch.Tensor, k: int = K) -> Check:
    """By distances in f64."""
    points, queries = points.double(), queries.double()
    batches = (torch.cdist(batch, points).topk(k, largest=False) for batch in queries.split(64))
    expected = torch.cat([batch.values for batch in batches]).square()

    def check(*outputs: torch.Tensor) -> bool:
        *scores, indices = outputs
        if ((indices < 0) | (indices >= len(points))).any() or not indices.sort()[0].diff().all():
            return False
        distances = (points[indices] - queries[:, None]).square().sum(-1)
        return all(torch.allclose(x.double(), expected, rtol=1e-5) for x in (*scores, distances))

    return check


def _cublas_products(
    machine: Machine, points: torch.Tensor, queries: torch.Tensor, tile: int, check: Check
) -> Iterator[Entry]:
    room = queries.new_empty(len(queries) * tile)
    tiles = [(part.T, room[: len(queries) * len(part)]) for part in points.split(tile)]
    tiles = [(part, out.view(len(queries), -1)) for part, out in tiles]

    def run() -> torch.Tensor:
        return [torch.mm(queries, part, out=out) for part, out in tiles][-1]

    yield Entry("cuBLAS's GEMM", machine.tensors, run, check)


def _nearest(through_opencl: bool, machine: Machine, _: Row) -> Iterator[Entry]:
    query_count = min(QUERIES, machine.settings.most_elements // FEATURES)
    points = torch.randn(machine.settings.count(POINTS), FEATURES, device=machine.device)
    queries = torch.randn(query_count, FEATURES, device=machine.device)
    check = _are_nearest(points, queries)
    place = machine.opencl if through_opencl else machine.ours
    ours = Entry(
        OURS, place, partial(sortcl.knn, place.give(points), place.give(queries), K), check
    )
    yield ours

    def by_torch() -> torch.Tensor:
        """Its scores lack the queries' norms, so only its indices are verified."""
        scores = torch.addmm(points.square().sum(1), queries, points.T, alpha=-2)
        return scores.topk(K, largest=False).indices

    yield Entry("PyTorch", machine.tensors, by_torch, check)

    # The log names the tiles only if the search uses a matrix product.
    if found := re.search(r"tiles of (\d+) points", "\n".join(log_of(ours))):
        tile = min(int(found[1]), len(points))
        last = queries.double() @ points.split(tile)[-1].double().T
        products = _cublas_products if place.on_stream else trials.clblast_products
        yield from products(
            machine,
            points,
            queries,
            tile,
            lambda out: torch.allclose(out.double(), last, atol=1e-3),
        )


def cases() -> Iterator[Case]:
    yield Case("On CUDA tensors", partial(_nearest, False))
    yield Case("Through OpenCL", partial(_nearest, True))


def _against_scikit_learn(machine: Machine, _: Row) -> Iterator[Entry]:
    import sklearn  # which takes a second, and only this case needs
    from sklearn.neighbors import NearestNeighbors
    from threadpoolctl import threadpool_limits

    features, k = 384, 10
    points = torch.randn(machine.settings.count(100_000), features)
    queries = torch.randn(min(1000, max(machine.settings.most_elements // features, 8)), features)
    check = _are_nearest(points, queries, k)
    yield Entry(OURS, machine.numpy, partial(sortcl.knn, points.numpy(), queries.numpy(), k), check)

    machine.versions["scikit-learn"] = sklearn.__version__
    index = NearestNeighbors(algorithm="brute", metric="sqeuclidean").fit(points.numpy())
    with threadpool_limits(len(os.sched_getaffinity(0))):
        run = partial(index.kneighbors, queries.numpy(), k)
        yield Entry("scikit-learn", machine.tensors, run, check)


def _of_halves(dtype: torch.dtype, query_count: int, machine: Machine, _: Row) -> Iterator[Entry]:
    """The peer is our own search among the same points as f32."""
    points = torch.randn(machine.settings.count(100_000), 384).to(dtype)
    queries = torch.randn(min(query_count, max(machine.settings.most_elements // 384, 8)), 384)
    check = _are_nearest(points, queries, 10)
    for name, table in ((OURS, points), ("The same as f32", points.float())):
        run = partial(sortcl.knn, machine.numpy.give(table), queries.numpy(), 10)
        yield Entry(name, machine.numpy, run, check)


def on_cpu() -> Iterator[Case]:
    yield Case("The 10 nearest of 100,000 × 384, for 1000 queries", _against_scikit_learn)
    for name, dtype in (("f16", torch.float16), ("bf16", torch.bfloat16)):
        for count, queries in ((1000, "1000 queries"), (1, "one query")):
            yield Case(f"The same in {name}, for {queries}", partial(_of_halves, dtype, count))
