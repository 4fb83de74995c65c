"""Reductions on an NVIDIA GPU, checked against PyTorch's in f64."""

from functools import partial

import torch
from contest import Contest, close_to, equals, require
from cuda_peers import Cub, time_torch, to_host
from reductions import ARGMAX, MIN, SUM, reduction, weighted_mean


def whole(contest: Contest, cub: Cub) -> None:
    data = torch.randn(2**28, device="cuda") + 3
    host = to_host(data)
    total = close_to(to_host(data.sum(dtype=torch.float64)))
    contest.compare(
        "whole", "sum of 2^28", reduction(host, SUM), total, {"CUB": cub.sum(data)["CUB sum"]}
    )

    value, index = data.new_empty(1), data.new_empty(1, dtype=torch.int64)
    peers = {"CUB": cub.time("cub_min", [data, value], data.numel())}
    require(value == data.min(), "CUB's min")
    contest.compare("whole", "min of 2^28", reduction(host, MIN), equals(to_host(value)), peers)
    peers = {"CUB": cub.time("cub_argmax", [data, value, index], data.numel())}
    require(index == data.argmax(), "CUB's argmax")
    contest.compare(
        "whole", "argmax of 2^28", reduction(host, ARGMAX), equals(to_host(index.int())), peers
    )


def reduce(contest: Contest, cub: Cub) -> None:
    whole(contest, cub)
    data = torch.rand(2**26, device="cuda")
    for inner in (8192, 16, 2**22):
        matrix = data.view(-1, inner)
        for dim in (0, 1):
            out = matrix.sum(1 - dim)
            peers = {"torch": time_torch(partial(torch.sum, matrix, 1 - dim, out=out))}
            check = close_to(to_host(matrix.sum(1 - dim, keepdim=True, dtype=torch.float64)))
            name = f"sums along dim {dim} of {inner} x {len(matrix)}"
            contest.compare("sums", name, reduction(to_host(matrix), SUM, dim), check, peers)

    weights = torch.rand(2**26, device="cuda")
    peers = {"torch": time_torch(lambda: (data * weights).sum() / weights.sum())}
    check = close_to(to_host((data.double() * weights).sum() / weights.double().sum()))
    prepare = weighted_mean(to_host(data), to_host(weights))
    contest.compare("mean", "weighted mean of 2^26", prepare, check, peers)
