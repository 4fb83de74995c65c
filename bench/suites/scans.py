"""Running sums, compaction, runs, merges and sums by key, against CUB and against PyTorch."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch

import sortcl

from ..cases import Case, Check, Entry
from ..keys import TYPES
from ..machine import Machine
from ..oracles import close_to, equals
from ..peers import cub
from ..places import blank
from ..results import GRAPH_10, OURS, WALL, Row
from .reductions import OUR_TOLERANCE, PEERS_TOLERANCE

CUB_SIZE, TORCH_SIZE = 2**26, 60 * 10**6
NO_WAIT = (WALL, GRAPH_10)

Entries = Iterator[Entry]


def _ours(
    machine: Machine,
    function: Callable[..., Any],
    *tensors: torch.Tensor,
    check: Check,
    clocks: tuple[str, ...] = (WALL,),
) -> Entry:
    run = partial(function, *map(machine.ours.give, tensors))
    return Entry(OURS, machine.ours, run, check, clocks)


def _by_cub(
    machine: Machine,
    function: str,
    *arguments: Any,
    outputs: cub.Tensors,
    check: Check,
    clocks: tuple[str, ...] = (WALL,),
) -> Entries:
    if cub.is_usable(machine):
        run = cub.prepared(machine, function, *arguments, outputs=outputs)
        yield Entry("CUB", machine.tensors, run, check, clocks)


def _fronts(check: Check) -> Check:
    """For outputs with room to spare, of which the last is the count of what is in the others."""
    return lambda *found: check(*(part[: int(found[-1])] for part in found[:-1]))


def _count_of(machine: Machine) -> torch.Tensor:
    return torch.zeros(1, dtype=torch.int32, device=machine.device)


def _run_keys(machine: Machine, size: int, mean_run: int) -> torch.Tensor:
    steps = torch.rand(machine.settings.count(size), device=machine.device) < 1 / mean_run
    return steps.cumsum(0).int()


def _heads(keys: torch.Tensor) -> torch.Tensor:
    """Where each run begins, and then the length."""
    edge = keys.new_ones(1, dtype=torch.bool)
    return torch.cat([edge, keys[1:] != keys[:-1], edge]).nonzero().flatten()


def _sums_between(terms: torch.Tensor, offsets: torch.Tensor) -> torch.Tensor:
    """In integers, so they are exact. The terms are multiples of 2^-24."""
    running = torch.cat([offsets.new_zeros(1), (terms * 2**24).long().cumsum(0)])
    return running[offsets].diff().double() / 2**24


def _terms(machine: Machine, *shape: int) -> torch.Tensor:
    return torch.randint(1, 2**24, shape, device=machine.device) / 2**24


def _running_sums(type_name: str, machine: Machine, _: Row) -> Entries:
    count, dtype = machine.settings.count(CUB_SIZE), TYPES[type_name]
    if dtype.is_floating_point:
        terms = _terms(machine, count).to(dtype)
        exact = (terms * 2**24).long().cumsum(0).double() / 2**24
        check, loosely = close_to(exact, OUR_TOLERANCE), close_to(exact, PEERS_TOLERANCE)
    else:
        terms = torch.randint(30, (count,), dtype=dtype, device=machine.device)
        check = loosely = equals(terms.cumsum(0))
    same_type = partial(sortcl.cumsum, dtype=str(dtype).removeprefix("torch."))
    yield _ours(machine, same_type, terms, check=check, clocks=NO_WAIT)
    out = blank(terms)
    arguments = type_name, terms, out, count
    yield from _by_cub(
        machine, "cub_scan", *arguments, outputs=(out,), check=loosely, clocks=NO_WAIT
    )


def _compaction(percent: int, machine: Machine, _: Row) -> Entries:
    data = torch.randn(machine.settings.count(CUB_SIZE), device=machine.device)
    flags = torch.rand_like(data) < percent / 100
    check = _fronts(equals(data[flags]))

    def into(condition: Any, elements: Any, room: Any) -> Any:
        return room, sortcl.compress_into(condition, elements, room)

    yield _ours(machine, into, flags, data, blank(data), check=check, clocks=NO_WAIT)
    out = blank(data), _count_of(machine)
    arguments = flags, data, *out, len(data)
    yield from _by_cub(machine, "cub_select", *arguments, outputs=out, check=check, clocks=NO_WAIT)


def _runs(size: int, mean_run: int, peer: str, machine: Machine, _: Row) -> Entries:
    keys = _run_keys(machine, size, mean_run)
    offsets = _heads(keys)
    expected = keys[offsets[:-1]], offsets.diff()
    yield _ours(machine, sortcl.run_length_encode, keys, check=equals(*expected, offsets))
    if peer == "PyTorch":
        run = partial(torch.unique_consecutive, keys, return_counts=True)
        yield Entry(peer, machine.tensors, run, equals(*expected))
        return
    out = blank(keys), blank(keys, torch.int64), _count_of(machine)
    check = _fronts(equals(*expected))
    yield from _by_cub(machine, "cub_runs", keys, *out, len(keys), outputs=out, check=check)


def _merge(has_values: bool, machine: Machine, _: Row) -> Entries:
    half = machine.settings.count(CUB_SIZE) // 2
    keys = (
        torch.randint(2**31 - 1, (2, half), dtype=torch.int32, device=machine.device).sort().values
    )
    values = torch.arange(2 * half, dtype=torch.int32, device=machine.device).view(2, half)
    check = equals(*keys.flatten().sort(stable=True)[: 1 + has_values])
    given = [*keys, *values] if has_values else [*keys]
    yield _ours(machine, sortcl.merge, *given, check=check, clocks=NO_WAIT)
    out = blank(keys.flatten()), blank(values.flatten()) if has_values else None
    arguments = *keys, out[0], *(values if has_values else (None, None)), out[1], half
    yield from _by_cub(machine, "cub_merge", *arguments, outputs=out, check=check, clocks=NO_WAIT)


def _sums_by_key(mean_run: int, machine: Machine, _: Row) -> Entries:
    keys = _run_keys(machine, CUB_SIZE, mean_run)
    terms, offsets = _terms(machine, len(keys)), _heads(keys)
    are_keys, exact = equals(keys[offsets[:-1]]), _sums_between(terms, offsets)

    def within(tolerance: float) -> Check:
        return lambda found, sums: are_keys(found) and close_to(exact, tolerance)(sums)

    yield _ours(machine, sortcl.reduce_by_key, keys, terms, check=within(OUR_TOLERANCE))
    out = blank(keys), blank(terms), _count_of(machine)
    arguments, check = (keys, terms, *out, len(keys)), _fronts(within(PEERS_TOLERANCE))
    yield from _by_cub(machine, "cub_sums_by_key", *arguments, outputs=out, check=check)


def against_cub() -> Iterator[Case]:
    for type_name in ("f32", "s32", "s64", "f64"):
        yield Case(f"Running sums of {type_name}", partial(_running_sums, type_name))
    for percent in (1, 50, 99):
        yield Case(f"Compaction of f32, {percent}% chosen", partial(_compaction, percent))
    for mean_run in (4, 1000):
        yield Case(f"Runs of about {mean_run} s32", partial(_runs, CUB_SIZE, mean_run, "CUB"))
    yield Case("Merge of s32", partial(_merge, False))
    yield Case("Merge of s32 with values", partial(_merge, True))
    for mean_run in (4, 1000):
        yield Case(f"Sums by key, in runs of about {mean_run}", partial(_sums_by_key, mean_run))


def _cumsum(lines: int, length: int, machine: Machine, _: Row) -> Entries:
    terms = _terms(machine, *machine.settings.shape(lines, length)).squeeze(0)
    exact = terms.double().cumsum(0)
    yield _ours(
        machine, partial(sortcl.cumsum, axis=0), terms, check=close_to(exact, OUR_TOLERANCE)
    )
    run = partial(torch.cumsum, terms, 0)
    yield Entry("PyTorch", machine.tensors, run, close_to(exact, PEERS_TOLERANCE))


def _variance(machine: Machine, _: Row) -> Entries:
    data = torch.randn(machine.settings.count(TORCH_SIZE), device=machine.device)
    exact = data.double().var(correction=0)
    yield _ours(machine, sortcl.var, data, check=close_to(exact, 64 * 2**-24))
    run = partial(torch.var, data, correction=0)
    yield Entry("PyTorch", machine.tensors, run, close_to(exact, PEERS_TOLERANCE))


def _segment_sums(machine: Machine, _: Row) -> Entries:
    terms = _terms(machine, machine.settings.count(TORCH_SIZE))
    offsets = torch.randint(len(terms), (1001,), device=machine.device).sort().values
    offsets[0], offsets[-1] = 0, len(terms)
    exact = _sums_between(terms, offsets)
    ours = partial(sortcl.reduce_segments, trusted=True)
    yield _ours(machine, ours, terms, offsets, check=close_to(exact, OUR_TOLERANCE))
    run = partial(torch.segment_reduce, terms, "sum", offsets=offsets, unsafe=True)
    yield Entry("PyTorch", machine.tensors, run, close_to(exact, PEERS_TOLERANCE))


def _unique(limit: int, has_more: bool, machine: Machine, _: Row) -> Entries:
    count = machine.settings.count(TORCH_SIZE)
    keys = torch.randint(limit, (count,), dtype=torch.int32, device=machine.device)
    ranked = keys.sort().values
    offsets = _heads(ranked)
    distinct = ranked[offsets[:-1]]
    more = (torch.searchsorted(distinct, keys), offsets.diff()) if has_more else ()
    check, wanted = equals(distinct, *more), {"return_inverse": has_more, "return_counts": has_more}
    yield _ours(machine, partial(sortcl.unique, **wanted), keys, check=check)
    yield Entry("PyTorch", machine.tensors, partial(torch.unique, keys, **wanted), check)


def _take(machine: Machine, _: Row) -> Entries:
    data = torch.randn(machine.settings.count(TORCH_SIZE), device=machine.device)
    order = torch.randperm(len(data), device=machine.device)
    check = equals(data[order])
    yield _ours(machine, sortcl.take, data, order, check=check)
    yield Entry("PyTorch", machine.tensors, partial(torch.take, data, order), check)


def against_torch() -> Iterator[Case]:
    yield Case("`cumsum` of f32", partial(_cumsum, 1, TORCH_SIZE))
    yield Case("`cumsum` of (25, 2000000) along axis 0", partial(_cumsum, 25, 2 * 10**6))
    yield Case("Variance", _variance)
    yield Case("Sums of 1000 segments", _segment_sums)
    for mean_run in (4, 60_000):
        yield Case(f"Runs of about {mean_run}", partial(_runs, TORCH_SIZE, mean_run, "PyTorch"))
    for limit in (1000, 2**31 - 1):
        name = f"`unique` of s32 below {'2^31' if limit > 1000 else limit}"
        yield Case(name, partial(_unique, limit, False))
        yield Case(f"{name}, with inverse and counts", partial(_unique, limit, True))
    yield Case("`take` of a permutation", _take)
