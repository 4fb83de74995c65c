"""Nearest neighbours on an NVIDIA GPU, against PyTorch and against the GEMMs alone."""

import ctypes
import re
from ctypes import byref, c_float, c_size_t, c_void_p

import torch
from contest import Contest, Host, median_microseconds, require
from cuda_peers import Cub, time_torch, to_host
from library import INTO, Array, Call, Context, Long, Out

POINTS, QUERIES, FEATURES, K = 2**20, 1024, 128, 100


def time_gemms(call: Call, points: Array, queries: Array) -> float:
    """CLBlast's time for the tiles of a search, with the parameters that the search gave it."""
    context = call.context
    tiles = re.search(r"tiles of (\d+) points", context.profile(call.run))
    if not tiles:
        raise SystemExit("the search did not use a GEMM")
    tile = int(tiles[1])
    products = Array(context, [QUERIES, tile], "float32")
    scratch = Array(context, [FEATURES, tile + QUERIES], "float32")
    gemm = ctypes.CDLL("libclblast.so.1").CLBlastSgemmWithTempBuffer
    queue = context.opencl_queue()
    left, right, out, spare = (a.opencl_buffer() for a in (points, queries, products, scratch))
    column_major, as_is, transposed = 102, 111, 112
    zero, features = c_size_t(0), c_size_t(FEATURES)

    def run() -> None:
        for first in range(0, POINTS, tile):
            size = c_size_t(min(tile, POINTS - first))
            status = gemm(
                *(column_major, transposed, as_is, size, c_size_t(QUERIES), features, c_float(1)),
                *(left, c_size_t(first * FEATURES), features, right, zero, features, c_float(0)),
                *(out, zero, size, byref(queue), c_void_p(), spare),
            )
            require(status == 0, "CLBlast")
        context.call("scl_context_sync", context.handle)

    return median_microseconds(run)


def nearest(contest: Contest, _: Cub) -> None:
    points = torch.randn(POINTS, FEATURES, device="cuda")
    queries = torch.randn(QUERIES, FEATURES, device="cuda")

    def by_torch() -> object:
        norms = points.square().sum(1)
        return torch.addmm(norms, queries, points.T, alpha=-2).topk(K, largest=False)

    peers = {"torch": time_torch(by_torch)}
    distances = torch.cdist(queries.double(), points.double()).square_()
    expected = distances.topk(K, largest=False).values

    def check(outputs: list[Host]) -> bool:
        scores, indices = (torch.from_numpy(part.astype("float64")).cuda() for part in outputs)
        found = distances.gather(1, indices.long())
        is_distinct = indices.sort().values.diff().all()
        return bool(is_distinct) and all(
            torch.allclose(x, expected, rtol=1e-5) for x in (scores, found)
        )

    def prepare(context: Context) -> Call:
        arrays = [Array.of(context, to_host(part)) for part in (points, queries)]
        outputs = [Out(Array(context, [QUERIES, K], dtype)) for dtype in ("float32", "uint32")]
        call = Call(context, "scl_knn", *outputs, *arrays, Long(K), 0, INTO)
        peers["GEMM alone"] = time_gemms(call, *arrays)
        return call

    contest.compare("nearest", "100 nearest of 2^20 x 128", prepare, check, peers)
