"""Times PyTorch and CUB on PyTorch's memory."""

import ctypes
from collections.abc import Callable
from pathlib import Path

import torch
from contest import Host, median_microseconds, require


def to_host(tensor: torch.Tensor) -> Host:
    data: Host = (
        (tensor.view(torch.int16) if tensor.dtype == torch.bfloat16 else tensor).cpu().numpy()
    )
    return data


def waited(work: Callable[[], object]) -> Callable[[], object]:
    return lambda: (work(), torch.cuda.synchronize())


def time_torch(work: Callable[[], object], reset: Callable[[], object] | None = None) -> float:
    return median_microseconds(waited(work), reset and waited(reset))


class Cub:
    def __init__(self, path: Path) -> None:
        self.api = ctypes.CDLL(str(path))
        version = self.api.cub_version()
        print(f"CUB {version // 100000}.{version // 100 % 1000}.{version % 100}")

    def time(
        self,
        function: str,
        tensors: list[torch.Tensor],
        *sizes: int,
        reset: Callable[[], object] | None = None,
    ) -> float:
        call = getattr(self.api, function)
        size = ctypes.c_size_t()
        arguments = [ctypes.byref(size), *(ctypes.c_void_p(t.data_ptr()) for t in tensors), *sizes]
        require(call(None, *arguments) == 0, function)
        scratch = torch.empty(size.value, dtype=torch.uint8, device="cuda")
        pointer = ctypes.c_void_p(scratch.data_ptr())
        return median_microseconds(lambda: call(pointer, *arguments), reset and waited(reset))

    def sum(self, keys: torch.Tensor) -> dict[str, float]:
        """The keys are f32."""
        out = keys.new_empty(1)
        time = self.time("cub_sum", [keys, out], keys.numel())
        error = abs(out.item() - keys.sum(dtype=torch.float64).item())
        require(error <= 1e-4 * keys.abs().sum().item(), "CUB's sum")
        return {"CUB sum": time}
