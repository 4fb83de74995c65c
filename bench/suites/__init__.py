"""Every suite that docs/performance.md reports."""

from functools import partial

from ..cases import Suite
from . import (
    first_sort,
    frames,
    nearest,
    numpy_names,
    reductions,
    scans,
    search,
    segments,
    selection,
    serving,
    sorts,
    sparse,
    tables,
    tensors,
)

GPU = [
    Suite("tensors", tensors.large),
    Suite("small-tensors", tensors.small),
    Suite("first-sort", first_sort.cases, is_warmed=False),
    Suite("keys", sorts.keys),
    Suite("fewer-keys", sorts.fewer_keys),
    Suite("lines", segments.lines),
    Suite("more-keys", sorts.more_keys),
    Suite("portable", sorts.portable, tuning="portable=1"),
    Suite("frames", frames.frames),
    Suite("frames-portable", frames.frames, tuning="portable=1"),
    Suite("counts", frames.counts),
    Suite("scans", scans.against_cub),
    Suite("scans-portable", scans.against_cub, tuning="portable=1"),
    Suite("other", scans.against_torch),
    Suite("topk", selection.on_gpu),
    Suite("serving", serving.on_gpu),
    Suite("serving-portable", serving.on_gpu, device="gpu", tuning="portable=1"),
    Suite("segments", segments.segments),
    Suite("coo", sparse.on_gpu),
    Suite("search", search.cases),
    Suite("reduce", reductions.on_gpu),
    Suite("nearest", nearest.cases),
    Suite("round-trip", sorts.round_trip),
    Suite("tables", tables.cases, is_warmed=False),
]

_on_cpu = partial(Suite, device="host", is_warmed=False)

CPU = [
    _on_cpu("cpu-sort", sorts.on_cpu),
    _on_cpu("cpu-ips4o", sorts.in_parallel),
    _on_cpu("cpu-topk", selection.on_cpu),
    _on_cpu("cpu-sort-1", sorts.on_cpu, threads=1),
    _on_cpu("cpu-sort-2", sorts.on_cpu, threads=2),
    _on_cpu("cpu-argsort", sorts.argsorts_on_cpu, threads=2),
    _on_cpu("cpu-csr", sparse.on_cpu, threads=2),
    _on_cpu("cpu-reduce", reductions.on_cpu, threads=2),
    _on_cpu("cpu-numpy", partial(numpy_names.functions, 10**6), threads=1),
    _on_cpu("cpu-numpy-mid", partial(numpy_names.functions, 10**4), threads=1),
    _on_cpu("cpu-numpy-small", partial(numpy_names.functions, 100), device="cpu"),
    _on_cpu("cpu-shapes", numpy_names.shapes, threads=1),
    _on_cpu("cpu-nearest", nearest.on_cpu, threads=2),
    _on_cpu("cpu-sample", serving.on_cpu, threads=1),
    _on_cpu("cpu-small", sorts.small_on_cpu, device="cpu", threads=2),
]

BY_NAME = {suite.name: suite for suite in GPU + CPU}
GROUPS = {"gpu": GPU, "cpu": CPU}
