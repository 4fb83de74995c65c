"""Compares operations with their peers, and verifies every result.

Needs NumPy and SciPy, and for the GPU, PyTorch and CuPy. Build first, as scripts/bench does.
"""

import argparse
import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import distributions
import library
import numpy as np
import on_cpu
import sorts_on_cpu
from contest import Contest

SUITES = ["sort", "argsort", "topk", "segments", "lines", "coo", "search", "reduce", "nearest"]


def run_on_gpu(contest: Contest, options: argparse.Namespace) -> None:
    # Imported only here, as they need PyTorch.
    import nearest_on_gpu
    import reduce_on_gpu
    import search_on_gpu
    import sorts_on_gpu
    import topk_on_gpu
    import torch
    from cuda_peers import Cub

    print(f"PyTorch {torch.__version__}")
    cub = Cub(options.build.resolve() / "bench" / "libcub-peer.so")
    suites: dict[str, Callable[[Contest, Cub], None]] = {
        "topk": partial(topk_on_gpu.topk, arrangements=options.inputs, logits=options.logits),
        "segments": sorts_on_gpu.segments,
        "lines": sorts_on_gpu.lines,
        "coo": sorts_on_gpu.coo,
        "search": search_on_gpu.search,
        "reduce": reduce_on_gpu.reduce,
        "nearest": nearest_on_gpu.nearest,
    }
    for name in options.suites:
        if name in suites:
            torch.manual_seed(1)
            suites[name](contest, cub)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/operations", description=__doc__)
    arrangements = ["normal", "sorted", "reversed", "all-equal"]
    parser.add_argument("device", choices=["gpu", "cpu", "host"])
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=SUITES)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.add_argument("--logits", type=Path, help="a file from bench/export_logits.py")
    parser.add_argument("--inputs", nargs="+", choices=arrangements, default=arrangements)
    parser.add_argument("--tuning", action="append", help="values of SORTCL_TUNING, each in turn")
    parser.add_argument("--profile", action="store_true", help="print the time of each kernel")
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    parser.add_argument("--threads", type=int, help="run on only this many CPUs")
    parser.add_argument("--repeats", type=int, default=0, help="timed runs of sort-cl")
    names = distributions.NAMES
    parser.add_argument("--distributions", nargs="*", choices=names, default=names)
    parser.add_argument("--weights", type=Path, help="a file from bench/export_weights.py")
    options = parser.parse_args()

    if options.threads is not None:
        cpus = sorted(os.sched_getaffinity(0))
        if not 1 <= options.threads <= len(cpus):
            parser.error(f"--threads must be from 1 to {len(cpus)}")
        os.sched_setaffinity(0, cpus[: options.threads])  # before the library starts any thread
    build = options.build.resolve()
    selector = "NVIDIA" if options.device == "gpu" else options.device
    contexts = [
        library.Context(build / "libsort-cl.so.0", selector, t) for t in options.tuning or [""]
    ]
    contest = Contest(contexts, options.profile, options.repeats)
    print(contexts[0].device_name)
    print("Times are medians in microseconds. A ratio is the peer's time over ours.")
    if options.device == "gpu":
        run_on_gpu(contest, options)
    else:
        print(f"NumPy {np.__version__}, {len(os.sched_getaffinity(0))} CPUs")
        sorts_on_cpu.run(contest, options)
        for name, suite in on_cpu.SUITES.items():
            if name in options.suites:
                suite(contest)
    contest.print_means()
    if options.json:
        results = {"device": contexts[0].device_name, "rows": contest.rows}
        options.json.write_text(json.dumps(results, indent=1))


main()
