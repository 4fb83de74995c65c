"""Top-k and the median on an NVIDIA GPU, against PyTorch and CUB."""

import ctypes
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from contest import Contest, Host, median_microseconds, require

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


def to_host(tensor: torch.Tensor) -> Host:
    data: Host = (
        (tensor.view(torch.int16) if tensor.dtype == torch.bfloat16 else tensor).cpu().numpy()
    )
    return data


def time_torch(work: Callable[[], object]) -> float:
    return median_microseconds(lambda: (work(), torch.cuda.synchronize()))


class Cub:
    def __init__(self, path: Path) -> None:
        self.api = ctypes.CDLL(str(path))
        version = self.api.cub_version()
        print(f"CUB {version // 100000}.{version // 100 % 1000}.{version % 100}")

    def time(self, function: str, tensors: list[torch.Tensor], *sizes: int) -> float:
        call = getattr(self.api, function)
        size = ctypes.c_size_t()
        arguments = [ctypes.byref(size), *(ctypes.c_void_p(t.data_ptr()) for t in tensors), *sizes]
        require(call(None, *arguments) == 0, function)
        scratch = torch.empty(size.value, dtype=torch.uint8, device="cuda")
        pointer = ctypes.c_void_p(scratch.data_ptr())
        return median_microseconds(lambda: call(pointer, *arguments))

    def sum(self, keys: torch.Tensor) -> dict[str, float]:
        out = keys.new_empty(1)
        time = self.time("cub_sum", [keys, out], keys.numel())
        error = abs(out.item() - keys.sum(dtype=torch.float64).item())
        require(error <= 1e-4 * keys.abs().sum().item(), "CUB's sum")
        return {"CUB sum": time}

    def topk(self, keys: torch.Tensor, winners: torch.Tensor) -> dict[str, float]:
        if not hasattr(self.api, "cub_topk"):
            return {}
        values, indices = torch.empty_like(winners), torch.empty_like(winners, dtype=torch.int32)
        sizes = keys.numel(), winners.numel(), keys.element_size()
        time = self.time("cub_topk", [keys, values, indices], *sizes)
        require(torch.equal(values.sort(descending=True).values, winners), "CUB's top-k")
        return {"DeviceTopK": time}


def compare_topk(
    contest: Contest, cub: Cub | None, group: str, data: str, keys: torch.Tensor, k: int
) -> None:
    lines, length = keys.shape
    winners, expected = (part[:, :k] for part in keys.sort(descending=True, stable=True))
    out = keys.topk(k)
    peers = {"torch": time_torch(lambda: torch.topk(keys, k, out=tuple(out)))}
    require(torch.equal(out.values, winners), "PyTorch")
    if cub and lines == 1 and keys.is_floating_point():
        peers |= cub.topk(keys, winners.contiguous())
        if length == 2**28 and keys.dtype == torch.float32:
            peers |= cub.sum(keys)
    contest.topk(
        group, f"{data} {lines} x {length}, k = {k}", to_host(keys), to_host(expected), peers
    )


def run(contest: Contest, cub_path: Path, arrangements: list[str], logits: Path | None) -> None:
    print(f"PyTorch {torch.__version__}")
    cub = Cub(cub_path) if cub_path.exists() else None
    torch.manual_seed(1)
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
    peers = {"torch": time_torch(keys.median), **(cub.sum(keys) if cub else {})}
    contest.median("median of 2^26 normal f32", to_host(keys), middle.double().mean().item(), peers)
