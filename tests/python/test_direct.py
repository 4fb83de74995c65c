"""The short way for PyTorch's tensors. Calls take it only on a GPU, so these ask for it by name."""

import numpy as np
import pytest
import torch

import sortcl
from sortcl import _direct, _direct_reductions, _direct_scans

TORCH = _direct.library_of(torch.Tensor)
pytestmark = pytest.mark.skipif(TORCH is None, reason="this PyTorch has no exchange API")

KEYS = np.random.default_rng(0).integers(0, 999, 300).astype(np.int32)
TERMS, PAIRS = np.arange(300, dtype=np.float32), np.arange(300, dtype=np.int32)

# Each is given the function, and another that makes an operand.
CALLS = [
    ("sort", lambda f, on: f(on(KEYS)[::2], descending=True)),
    ("sort", lambda f, on: f(on(KEYS), bits=(2, 5), count=on(np.array(99)), out=on(PAIRS))),
    ("sort", lambda f, on: f(a := on(TERMS[::-1]).reshape(10, 30), 0, out=a)),
    ("argsort", lambda f, on: f(on(KEYS), bits=(0, 0))),
    ("argsort", lambda f, on: f(on(KEYS), out=on(PAIRS))),
    ("sort_index", lambda f, on: f(on(KEYS), bits=(0, 4), out=(None, on(PAIRS)))),
    ("sort_by_key", lambda f, on: f(on(KEYS), on(TERMS), bits=(1, 32))),
    (
        "sort_by_key",
        lambda f, on: f(*(both := (on(KEYS), on(TERMS))), out=both, count=on(PAIRS[7:8])),
    ),
    ("cumsum", lambda f, on: f(on(TERMS), out=on(TERMS), exclusive=True)),
    ("cumsum", lambda f, on: f(on(KEYS), dtype="int32")),
    ("searchsorted", lambda f, on: f(on(np.sort(KEYS)), on(PAIRS)[::3], "right")),
    ("searchsorted", lambda f, on: f(on(TERMS).reshape(3, -1), on(TERMS * 1.5).reshape(3, -1))),
    ("key_bounds", lambda f, on: f(on(np.sort(KEYS)), 500)),
    ("merge", lambda f, on: f(on(PAIRS), on(PAIRS[5:9]), on(TERMS), on(TERMS[:4]))),
    ("take", lambda f, on: f(on(TERMS), on(KEYS % 300), trusted=True)),
    ("compress_into", lambda f, on: (f(on(KEYS % 2), on(TERMS), out := on(-TERMS)), out)),
    ("compress_into", lambda f, on: (f(on(KEYS % 2), None, out := on(KEYS)), out)),
    ("reduce_segments", lambda f, on: f(on(TERMS), on(PAIRS[::50]), trusted=True)),
]


def short(name):
    way = getattr(_direct, name, None) or getattr(_direct_scans, name)
    return lambda *args, **kwargs: way(TORCH, *args, **kwargs)


def tensor(array):
    return torch.from_numpy(array.copy())


@pytest.mark.parametrize("name, call", CALLS)
def test_it_gives_what_the_general_way_does(host, name, call):
    found, expected = call(short(name), tensor), call(getattr(sortcl, name), np.copy)
    pairs = zip(found, expected, strict=True) if isinstance(found, tuple) else [(found, expected)]
    for ours, wanted in pairs:
        np.testing.assert_array_equal(ours.numpy(), wanted, strict=True)


REDUCTIONS = {
    **{"total": np.sum, "product": np.prod, "least": np.min, "greatest": np.max},
    **{"is_any": np.any, "are_all": np.all},
    **{
        name: getattr(np, name)
        for name in ("argmin", "argmax", "count_nonzero", "mean", "var", "std")
    },
}


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "int64", "uint8", "bool"])
@pytest.mark.parametrize("name", REDUCTIONS)
def test_it_reduces_as_numpy_does_or_declines(name, dtype):
    array = (KEYS[:96] % 3).astype(dtype).reshape(4, 1, 24)
    if array.dtype.kind == "f":
        array[3, 0, 6] = np.nan
    is_declined = {
        **dict.fromkeys(["total", "product"], array.itemsize < 4),
        **dict.fromkeys(["mean", "var", "std"], array.dtype.kind != "f"),
    }.get(name, False)
    for view in (
        lambda a: a,
        lambda a: a[:3, :, ::2],
        lambda a: a.swapaxes(0, 2),
        lambda a: a[0, 0],
    ):
        for axis in (None, *range(-1, view(array).ndim)):
            found = getattr(_direct_reductions, name)(TORCH, view(tensor(array)), axis)
            assert (found is None) == is_declined
            if not is_declined:
                expected = np.asarray(REDUCTIONS[name](view(array), axis))
                np.testing.assert_allclose(found.numpy(), expected, rtol=1e-6, strict=True)


def test_it_takes_weights_and_ddof_unless_numpy_would_raise():
    terms, weights = TERMS.reshape(10, 30), (KEYS % 5).astype(np.float32).reshape(10, 30)
    for axis in (None, 0, 1):
        found = _direct_reductions.average(TORCH, tensor(terms), axis, tensor(weights))
        np.testing.assert_allclose(
            found.numpy(), np.average(terms, axis, weights), 1e-6, strict=True
        )
        found = _direct_reductions.std(TORCH, tensor(terms), axis, ddof=1)
        np.testing.assert_allclose(found.numpy(), terms.std(axis, ddof=1), 1e-6, strict=True)
        assert _direct_reductions.average(TORCH, tensor(terms), axis, tensor(weights * 0)) is None
    assert _direct_reductions.average(TORCH, tensor(terms), 1, tensor(weights[:1])) is None
    assert _direct_reductions.total(TORCH, tensor(terms[:0]), 0) is None


def test_it_leaves_unsuitable_tensors_unwritten():
    keys, room = tensor(TERMS[::-1]), torch.zeros(300)
    negated = torch.zeros(300, dtype=torch.complex64).conj().imag
    for out in (negated, room[None], room[:, None], room.to("meta"), room.cfloat()):
        assert short("sort")(keys, out=out) is None
    for count in (7, torch.tensor(7).to_sparse(), torch.tensor(7, device="meta")):
        assert short("sort")(keys, count=count, out=room) is None
    assert short("sort")(keys, bits=(0, 8), out=room) is None
    with pytest.raises(TypeError):
        short("sort")(keys, out=room.clone().requires_grad_())
    assert not room.any() and room._version == 0


def test_it_tells_autograd_of_a_write():
    keys, values = tensor(KEYS), tensor(TERMS)
    short("sort_by_key")(keys, values, out=(keys, values))
    assert (keys._version, values._version) == (1, 1)
