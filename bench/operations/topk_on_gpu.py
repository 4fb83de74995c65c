"""Top-k and the median on an NVIDIA GPU, against PyTorch and CUB."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from contest import Contest, equals, require
from cuda_peers import Cub, time_torch, to_host
from library import ALL_DIMS, INTO, Array, Call, Context, Out

# Lines, their length, and k.
SHAPES = [
    (1, 2**28, 100),
    (1, 2**24, 100),
    (1, 2**24, 10000),
    (1, 131072, 50),
    (64, 131072, 50),
    (1024, 65536, 256),
    (65536, 256, 8),
    (4096, 16384, 2048),
]
TYPES = {"f32": torch.float32, "bf16": torch.bfloat16}
ARRANGEMENTS: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "normal": lambda keys: keys,
    "sorted": lambda keys: keys.sort().values,
    "reversed": lambda keys: keys.sort(descending=True).values,
    "all-equal": lambda keys: torch.full_like(keys, 7),
}


def time_device_topk(cub: Cub, keys: torch.Tensor, winners: torch.Tensor) -> dict[str, float]:
    if not hasattr(cub.api, "cub_topk"):
        return {}
    values, indices = torch.empty_like(winners), torch.empty_like(winners, dtype=torch.int32)
    sizes = keys.numel(), winners.numel(), keys.element_size()
    time = cub.time("cub_topk", [keys, values, indices], *sizes)
    require(torch.equal(values.sort(descending=True).values, winners), "CUB's top-k")
    return {"DeviceTopK": time}


def compare_topk(
    contest: Contest, cub: Cub, group: str, data: str, keys: torch.Tensor, k: int
) -> None:
    lines, length = keys.shape
    winners, expected = (part[:, :k] for part in keys.sort(descending=True, stable=True))
    out = keys.topk(k)
    peers = {"torch": time_torch(lambda: torch.topk(keys, k, out=tuple(out)))}
    require(torch.equal(out.values, winners), "PyTorch")
    if lines == 1 and keys.is_floating_point():
        peers |= time_device_topk(cub, keys, winners.contiguous())
        if length == 2**28 and keys.dtype == torch.float32:
            peers |= cub.sum(keys)
    contest.topk(
        group, f"{data} {lines} x {length}, k = {k}", to_host(keys), to_host(expected), peers
    )


def topk(contest: Contest, cub: Cub, arrangements: list[str], logits: Path | None) -> None:
    for arrangement in arrangements:
        group = "shapes" if arrangement == "normal" else "ordered or equal"
        for name, dtype in TYPES.items():
            for lines, length, k in SHAPES:
                keys = ARRANGEMENTS[arrangement](
                    torch.randn(lines, length, device="cuda").to(dtype)
                )
                compare_topk(contest, cub, group, f"{arrangement} {name}", keys, k)
            if logits:
                keys = ARRANGEMENTS[arrangement](
                    torch.from_numpy(np.load(logits)).to("cuda", dtype)
                )
                data = "logits" if arrangement == "normal" else f"{arrangement} logits"
                compare_topk(contest, cub, group, f"{data} {name}", keys, 50)

    for name, dtype in {**TYPES, "u8": torch.uint8}.items():
        for length in (2**20, 2**26):
            keys = (128 + 20 * torch.randn(1, length, device="cuda")).clamp(0, 255).to(dtype)
            compare_topk(contest, cub, "k of 1%", f"normal {name}", keys, length // 100)

    keys = torch.randn(2**26, device="cuda")
    middle = keys.sort().values[2**25 - 1 : 2**25 + 1]
    require(keys.median() == middle[0], "PyTorch")
    peers = {"torch": time_torch(keys.median), **cub.sum(keys)}

    def prepare(context: Context) -> Call:
        out = Out(Array(context, [1], "float32"))
        return Call(context, "scl_median", out, Array.of(context, to_host(keys)), ALL_DIMS, INTO)

    check = equals(to_host(middle.double().mean().float()))
    contest.compare("median", "median of 2^26 normal f32", prepare, check, peers)
