"""Compares top-k and the median with their peers, and verifies every result.

Needs NumPy, and for the GPU, PyTorch with CUDA. Build first, as scripts/bench does.
"""

import argparse
import json
from pathlib import Path

import library
import on_cpu
from contest import Contest


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/selection", description=__doc__)
    arrangements = ["normal", "sorted", "reversed", "all-equal"]
    parser.add_argument("device", choices=["gpu", "cpu"])
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.add_argument("--logits", type=Path, help="a file from bench/export_logits.py")
    parser.add_argument("--inputs", nargs="+", choices=arrangements, default=arrangements)
    parser.add_argument("--tuning", action="append", help="values of SORTCL_TUNING, each in turn")
    parser.add_argument("--profile", action="store_true", help="print the time of each kernel")
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    options = parser.parse_args()

    build = options.build.resolve()
    selector = "NVIDIA" if options.device == "gpu" else "cpu"
    contexts = [
        library.Context(build / "libsort-cl.so.0", selector, t) for t in options.tuning or [""]
    ]
    contest = Contest(contexts, options.profile)
    print(contexts[0].device_name)
    print("Times are medians in microseconds. A ratio is the peer's time over ours.")
    if options.device == "gpu":
        import on_gpu  # only here, as it needs PyTorch

        on_gpu.run(contest, build / "bench" / "libcub-peer.so", options.inputs, options.logits)
    else:
        on_cpu.run(contest)
    contest.print_means()
    if options.json:
        results = {"device": contexts[0].device_name, "rows": contest.rows}
        options.json.write_text(json.dumps(results, indent=1))


main()
