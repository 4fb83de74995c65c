"""Searches and key bounds on an NVIDIA GPU."""

import torch
from contest import Contest, equals
from cuda_peers import Cub, time_torch, to_host
from library import ASCENDING, INTO, Array, Call, Context, Long, Out

COUNT = 2**26


def compare_search(contest: Contest, name: str, keys: torch.Tensor, queries: torch.Tensor) -> None:
    expected = torch.empty_like(queries, dtype=torch.int32)
    time = time_torch(lambda: torch.searchsorted(keys, queries, out_int32=True, out=expected))

    def prepare(context: Context) -> Call:
        arrays = [Array.of(context, to_host(part)) for part in (keys, queries)]
        out = Out(Array(context, [COUNT], "uint32"))
        return Call(context, "scl_search_sorted", out, *arrays, 0, ASCENDING, INTO)

    contest.compare("search", name, prepare, equals(to_host(expected)), {"torch": time})


def search(contest: Contest, cub: Cub) -> None:
    keys = torch.randn(COUNT, device="cuda").sort().values
    queries = torch.randn(COUNT, device="cuda")
    compare_search(contest, "random f32 queries", keys, queries)
    compare_search(contest, "sorted f32 queries", keys, queries.sort().values)

    cells = torch.randint(0, 2**20, (COUNT,), device="cuda", dtype=torch.int32).sort().values
    counts = cells.bincount(minlength=2**20)
    tables = [to_host(part.int()) for part in (counts.cumsum(0) - counts, counts.cumsum(0), counts)]

    def prepare(context: Context) -> Call:
        outputs = [Out(Array(context, [2**20], "uint32")) for _ in tables]
        source = Array.of(context, to_host(cells))
        return Call(context, "scl_key_bounds", *outputs, source, Long(2**20), INTO)

    contest.compare(
        "bounds", "bounds of 2^20 keys", prepare, equals(*tables), cub.sum(cells.float())
    )
