"""CUDA tensors of PyTorch and CuPy: their streams, memory and graphs. These need a GPU."""

import concurrent.futures
import gc

import numpy as np
import pytest
import torch
from cases import OnlyDLPack

import sortcl
import sortcl.torch

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")

RANDOM = np.random.default_rng(0)
KEYS = RANDOM.integers(0, 50, 3000).astype(np.int32)
GRID = RANDOM.integers(0, 99, (30, 100)).astype(np.float32)
OFFSETS = np.array([0, 5, 5, 900, 3000])

# Each is given a function that puts an array where it is to be tested.
CALLS = {
    "sort": lambda on: sortcl.sort(on(GRID), axis=0, descending=True),
    "flat_sort": lambda on: sortcl.sort(on(GRID).T, axis=None),
    "argsort": lambda on: sortcl.argsort(on(GRID)[::2, 1:]),
    "sort_index": lambda on: sortcl.sort_index(on(KEYS)),
    "sort_by_key": lambda on: sortcl.sort_by_key(on(KEYS), on(GRID.ravel())),
    "sort_segments": lambda on: sortcl.sort_segments(on(KEYS), on(OFFSETS)),
    "lexsort": lambda on: sortcl.lexsort([on(GRID.ravel()), on(KEYS)]),
    "topk": lambda on: sortcl.topk(on(GRID), 7),
    "ragged_topk": lambda on: sortcl.topk(on(GRID), 7, starts=on(KEYS[:30]), lengths=5),
    "sample": lambda on: sortcl.sample(on(GRID), seed=on(KEYS[:30]), temperature=9, top_p=0.9),
    "filter_logits": lambda on: sortcl.filter_logits(on(GRID), top_k=on(KEYS[:30])),
    "kth": lambda on: sortcl.kth(on(GRID), 7),
    "median": lambda on: sortcl.median(on(GRID)),
    "quantile": lambda on: sortcl.quantile(on(GRID), [0.25, 0.5], axis=1),
    "searchsorted": lambda on: sortcl.searchsorted(on(np.sort(KEYS)), on(GRID)),
    "search_numbers": lambda on: sortcl.searchsorted(on(np.sort(KEYS)), [3, 40]),
    "take": lambda on: sortcl.take(on(GRID), on(KEYS), axis=1),
    "unique": lambda on: sortcl.unique(on(GRID), True, True, True),
    "union1d": lambda on: sortcl.union1d(on(KEYS), on(KEYS + 20)),
    "sum": lambda on: sortcl.sum(on(KEYS)),
    "argmax": lambda on: sortcl.argmax(on(GRID), axis=0),
    "mean": lambda on: sortcl.mean(on(GRID), axis=1),
    "var": lambda on: sortcl.var(on(GRID), axis=1),
    "cumsum": lambda on: sortcl.cumsum(on(KEYS)),
    "cumsum_of_floats": lambda on: sortcl.cumsum(on(GRID), 0),
    "column_sums": lambda on: sortcl.sum(on(GRID)[::2], 0),
    "max": lambda on: sortcl.max(on(GRID).T),
    "all": lambda on: sortcl.all(on(GRID), -1),
    "std": lambda on: sortcl.std(on(GRID), 0, ddof=1),
    "average": lambda on: sortcl.average(on(GRID), 1, on(GRID % 7)),
    "flat_search": lambda on: sortcl.searchsorted(on(np.sort(KEYS)), on(KEYS), "right"),
    "key_bounds": lambda on: sortcl.key_bounds(on(np.sort(KEYS)), 60),
    "whole_var": lambda on: sortcl.var(on(GRID)),
    "merge": lambda on: sortcl.merge(
        on(np.sort(KEYS)), on(np.sort(KEYS[:9])), on(KEYS), on(KEYS[:9])
    ),
    "flat_take": lambda on: sortcl.take(on(KEYS), on(OFFSETS - 1)),
    "bit_range": lambda on: sortcl.sort_by_key(on(KEYS), on(GRID.ravel()), bits=(1, 4)),
    "count": lambda on: sortcl.sort(on(KEYS), count=on(OFFSETS[3:4]), out=on(KEYS.copy())),
    "compress": lambda on: sortcl.compress(on(KEYS[:30] % 2), on(GRID), 0),
    "compress_into": lambda on: sortcl.compress_into(on(KEYS % 2), on(KEYS), on(KEYS.copy())),
    "reduce_by_key": lambda on: sortcl.reduce_by_key(on(np.sort(KEYS)), on(KEYS), "max"),
    "flat_unique": lambda on: sortcl.unique(on(KEYS), False, True, True),
    "unique_rows": lambda on: sortcl.unique(on(GRID[:, :2] % 3), True, True, True, axis=0),
    "runs": lambda on: sortcl.run_length_encode(on(KEYS % 3)),
    "no_runs": lambda on: sortcl.run_length_encode(on(KEYS[:0])),
    "flat_compress": lambda on: sortcl.compress(on(KEYS % 2), on(GRID.ravel())),
    "sums_by_key": lambda on: sortcl.reduce_by_key(on(np.sort(KEYS)), on(GRID.ravel())),
    "segment_sums": lambda on: sortcl.reduce_segments(on(GRID.ravel()), on(OFFSETS), trusted=True),
    "weighted_quantile": lambda on: sortcl.quantile(
        on(GRID), [0.1, 0.5], 1, method="inverted_cdf", weights=on(GRID)
    ),
    "wide_search": lambda on: sortcl.searchsorted(on(np.sort(KEYS).astype(np.int64)), on(GRID / 2)),
    "knn": lambda on: sortcl.knn(on(GRID), on(GRID[:4] + 1), 3),
    "empty": lambda on: sortcl.sort(on(KEYS[:0])),
}


@pytest.fixture(params=["torch", "cupy"])
def library(request):
    """The type of its tensors, and functions to and from the GPU."""
    if request.param == "torch":
        return torch.Tensor, lambda a: torch.from_numpy(a).cuda(), lambda t: t.cpu().numpy()
    cupy = pytest.importorskip("cupy")
    return cupy.ndarray, cupy.asarray, cupy.asnumpy


def parts(result):
    return list(result) if isinstance(result, tuple) else [result]


def keys(count=1 << 20):
    return torch.randint(0, 5000, (count,), device="cuda").float()


@pytest.mark.parametrize("name", CALLS)
def test_functions_give_their_librarys_tensors(library, name):
    tensor_type, to_gpu, to_host = library
    with sortcl.Context("host"):
        expected = parts(CALLS[name](np.asarray))
    for actual, wanted in zip(parts(CALLS[name](to_gpu)), expected, strict=True):
        assert type(actual) is tensor_type
        np.testing.assert_allclose(to_host(actual), wanted, rtol=1e-5, strict=True)


def test_out_is_written_where_it_lies(library):
    _, to_gpu, to_host = library
    whole = to_gpu(GRID)
    view = whole[:, 1::2]
    assert sortcl.sort(view, out=view) is view
    np.testing.assert_array_equal(to_host(whole[:, 1::2]), np.sort(GRID[:, 1::2]))
    np.testing.assert_array_equal(to_host(whole[:, ::2]), GRID[:, ::2])


@pytest.mark.parametrize("function", [sortcl.sort, lambda x: sortcl.sort(x, axis=None)])
def test_work_follows_torchs_current_stream(function):
    source, x = keys(), keys()
    function(x)
    torch.cuda.synchronize()
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(200_000_000)
        x.copy_(source)
        found = function(x)
        assert not stream.query()
        assert torch.equal(found, source.sort().values)


def test_work_follows_cupys_current_stream():
    cupy = pytest.importorskip("cupy")
    source, x = cupy.random.rand(1 << 20), cupy.zeros(1 << 20)
    sortcl.sort(x)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        with torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
            torch.cuda._sleep(200_000_000)
        x[...] = source
        found = sortcl.sort(x)
        assert not stream.done
        assert cupy.array_equal(found, cupy.sort(source))


def test_threads_share_the_context():
    def work(_):
        with torch.cuda.stream(torch.cuda.Stream()):
            inputs = [keys() for _ in range(10)]
            found = [(sortcl.argsort(x), sortcl.median(x)) for x in inputs]
            return all(
                torch.equal(order, x.argsort(stable=True)) and middle == x.quantile(0.5)
                for x, (order, middle) in zip(inputs, found, strict=True)
            )

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(8)))


@pytest.mark.parametrize("function", [sortcl.torch.sort, lambda x: sortcl.sort(x, axis=None)])
def test_memory_is_pytorchs(function):
    x, context = keys(), sortcl.Context.cuda(0)
    gc.collect()
    context.trim()
    before = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    found = function(x)
    assert before + x.nbytes <= torch.cuda.memory_allocated() < torch.cuda.max_memory_allocated()
    assert context.memory().cached == 0
    del found
    assert torch.cuda.memory_allocated() == before


def test_a_torch_graph_replays_and_refuses_what_waits():
    x, picks = keys(), torch.arange(0, 1000, 7, device="cuda")

    def work():
        return (
            *sortcl.torch.topk(x, 50),
            *sortcl.torch.sort(x),
            sortcl.torch.median(x),
            sortcl.torch.quantile(x, 0.25, interpolation="lower"),
            sortcl.torch.searchsorted(picks, x),
            sortcl.cumsum(x.long()),
            sortcl.take(x, picks, trusted=True),
            sortcl.argmax(x),
        )

    work()
    sortcl.average(x, weights=x)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        with pytest.raises(NotImplementedError, match="scl_unique"):
            sortcl.unique(x)
        with pytest.raises(NotImplementedError, match="captured"):
            sortcl.average(x, weights=x)
        found = work()
    for _ in range(2):
        x.copy_(keys())
        sortcl.sort(keys())
        sortcl.Context.cuda(0).trim()
        graph.replay()
        down = x.sort(descending=True, stable=True)
        expected = (
            *(down.values[:50], down.indices[:50], *x.sort(stable=True), x.median()),
            *(x.quantile(0.25, interpolation="lower"), torch.searchsorted(picks, x)),
            *(x.long().cumsum(0), x[picks], x.argmax()),
        )
        torch.testing.assert_close(found, expected, rtol=0, atol=0)


def test_a_cupy_graph_replays():
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x = cupy.random.rand(1 << 20, dtype=cupy.float32)
        sortcl.sort(x)
        stream.begin_capture()
        found = sortcl.sort(x)
        graph = stream.end_capture()
        x[...] = cupy.random.rand(1 << 20, dtype=cupy.float32)
        sortcl.sort(-x)
        graph.launch(stream)
        assert cupy.array_equal(found, cupy.sort(x))


def test_dlpack_shares_gpu_memory_both_ways():
    x = keys()
    expected = x.sort().values
    array = sortcl.from_dlpack(x)
    assert array.__dlpack_device__() == (2, 0)
    assert torch.from_dlpack(array).data_ptr() == x.data_ptr()
    found = sortcl.sort(OnlyDLPack(x))
    assert isinstance(found, sortcl.Array)
    with torch.cuda.stream(torch.cuda.Stream()):
        assert torch.equal(torch.from_dlpack(found), expected)
    sortcl.sort(array, out=array)
    assert torch.equal(x, expected)


def test_unsuitable_tensors_are_named():
    x = keys(100)
    with pytest.raises(ValueError, match="values is on cpu, but the call is on cuda:0"):
        sortcl.sort_by_key(x, x.cpu())
    with pytest.raises(ValueError, match="out is on cpu"):
        sortcl.sort(x, out=x.cpu())
    with pytest.raises(TypeError, match="float8_e4m3fn"):
        sortcl.sort(x.to(torch.float8_e4m3fn))
    with pytest.raises(ValueError, match="out requires a gradient"):
        sortcl.sort(x, out=x.clone().requires_grad_())
    with pytest.raises(ValueError, match="out"):
        sortcl.sort(x, out=x[:1].expand(100))
