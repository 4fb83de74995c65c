"""Sorts of segments, of lines and of COO matrices on an NVIDIA GPU."""

from collections.abc import Iterator

import numpy as np
import torch
from contest import Contest, Host, equals, require
from cuda_peers import Cub, time_torch, to_host
from library import ASCENDING, INTO, Array, Call, Context, Long, Out

COUNT = 2**26
LENGTHS = [32, 256, 1024, 4096, 65536]


def offsets_of(length: int) -> torch.Tensor:
    return torch.arange(0, COUNT + 1, length, device="cuda")


def power_law_offsets() -> torch.Tensor:
    """Lengths from 1 to 2^20, whose frequency falls as 1 / length^2."""
    lengths = (1 / torch.rand(COUNT // 4, device="cuda").clamp(min=2**-20)).long()
    ends = lengths.cumsum(0)
    return torch.cat([ends.new_zeros(1), ends[ends < COUNT], ends.new_full((1,), COUNT)])


def compare_segments(contest: Contest, cub: Cub, name: str, offsets: torch.Tensor) -> None:
    keys = torch.randint(0, 2**32, (COUNT,), device="cuda")
    segments = offsets.numel() - 1
    owners = torch.arange(segments, device="cuda").repeat_interleave(offsets.diff())
    expected = (owners << 32 | keys).sort().values.int()
    keys, offsets = keys.int(), offsets.int()
    times = []
    for by_radix in (0, 1):
        out = torch.zeros_like(keys)
        times.append(
            cub.time("cub_segmented_sort", [keys, out, offsets], COUNT, segments, by_radix)
        )
        require(torch.equal(out, expected), "CUB's segmented sort")

    def prepare(context: Context) -> Call:
        source = Array.of(context, to_host(keys).view(np.uint32))
        out = Array(context, [COUNT], "uint32")
        cuts = Array.of(context, to_host(offsets))
        return Call(
            context, "scl_sort_segments", Out(out), None, source, None, cuts, ASCENDING, INTO
        )

    contest.compare("segments", name, prepare, equals(to_host(expected)), {"CUB": min(times)})


def segments(contest: Contest, cub: Cub) -> None:
    for length in LENGTHS:
        compare_segments(contest, cub, f"u32 in segments of {length}", offsets_of(length))
    compare_segments(contest, cub, "u32 in power-law segments", power_law_offsets())


def compare_lines(contest: Contest, cub: Cub, length: int, dim: int) -> None:
    """The lines are along `dim` of the library's two."""
    keys = torch.randn(
        (COUNT // length, length) if dim == 0 else (length, COUNT // length), device="cuda"
    )
    expected = keys.sort(dim=1 - dim, stable=True)
    out = tuple(torch.empty_like(part) for part in expected)
    times = [time_torch(lambda: torch.sort(keys, dim=1 - dim, stable=True, out=out))]
    for by_radix in (0, 1) if dim == 0 else ():
        positions = torch.arange(length, device="cuda", dtype=torch.int32).repeat(
            COUNT // length, 1
        )
        indices = torch.zeros_like(positions)
        tensors = [keys, out[0], positions, indices, offsets_of(length).int()]
        times.append(cub.time("cub_segmented_pairs", tensors, COUNT, COUNT // length, by_radix))
        require(torch.equal(indices.long(), expected.indices), "CUB's segmented sort")

    def prepare(context: Context) -> Call:
        outputs = [Out(Array(context, keys.shape, dtype)) for dtype in ("float32", "uint32")]
        source = Array.of(context, to_host(keys))
        return Call(context, "scl_sort_index", *outputs, source, dim, ASCENDING, INTO)

    name = f"f32 with indices in {'strided ' * dim}lines of {length}"
    check = equals(to_host(expected.values), to_host(expected.indices.int()))
    contest.compare("lines", name, prepare, check, {"best": min(times)})


def lines(contest: Contest, cub: Cub) -> None:
    for length in LENGTHS:
        compare_lines(contest, cub, length, 0)
    compare_lines(contest, cub, 1024, 1)


def time_cusparse(given: list[torch.Tensor], expected: list[torch.Tensor], size: int) -> float:
    """With the permutation that it needs to be given, and the gathering of the values."""
    from cupy_backends.cuda.libs import cusparse  # only here, as nothing else needs CuPy

    rows, columns, values = (part.clone() for part in given)
    order = torch.empty_like(rows)
    handle = cusparse.create()
    matrix = handle, size, size, COUNT, rows.data_ptr(), columns.data_ptr()
    scratch = torch.empty(
        cusparse.xcoosort_bufferSizeExt(*matrix), dtype=torch.uint8, device="cuda"
    )

    def sort() -> None:
        torch.arange(COUNT, out=order)
        cusparse.xcoosortByRow(*matrix, order.data_ptr(), scratch.data_ptr())
        torch.index_select(given[2], 0, order, out=values)

    time = time_torch(sort, lambda: (rows.copy_(given[0]), columns.copy_(given[1])))
    require(all(map(torch.equal, (rows, columns), expected)), "cuSPARSE")
    return time


def coo_indices(bits: int) -> Iterator[tuple[str, torch.Tensor]]:
    yield "uniform", torch.randint(0, 2**bits, (2, COUNT), device="cuda")
    # An index's frequency falls as 1 / index.
    exponents = bits * torch.rand(2, COUNT, device="cuda", dtype=torch.float64)
    yield "power-law", (2**exponents).long() - 1


def compare_coo(contest: Contest, cub: Cub, name: str, indices: torch.Tensor, bits: int) -> None:
    given = [indices[0].int(), indices[1].int(), torch.randn(COUNT, device="cuda")]
    order = (indices[0] << bits | indices[1]).sort(stable=True).indices
    expected = [part[order] for part in given]
    work = [part.clone() for part in [*given, given[2]]]
    words = torch.empty(2 * COUNT, dtype=torch.int64, device="cuda")
    time = cub.time(
        "cub_coo_sort",
        [*work, words],
        COUNT,
        bits,
        reset=lambda: list(map(torch.Tensor.copy_, work, given)),
    )
    require(all(map(torch.equal, [work[0], work[1], work[3]], expected)), "CUB's sort")
    peers = {"CUB": time, "cuSPARSE": time_cusparse(given, expected, 2**bits)}
    fresh: list[Host] = [to_host(part) for part in given]

    def prepare(context: Context) -> Call:
        arrays = [Array.of(context, part) for part in fresh]
        call = Call(context, "scl_coo_sort", *arrays, Long(2**bits), Long(2**bits), 0, 0)
        return call.in_place(arrays, fresh)

    contest.compare("COO", f"{name} COO", prepare, equals(*map(to_host, expected)), peers)


def coo(contest: Contest, cub: Cub) -> None:
    for name, indices in coo_indices(20):
        compare_coo(contest, cub, name, indices, 20)
