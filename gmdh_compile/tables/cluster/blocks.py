"""Passes over blocks as Dask tasks. Dask places them, and computes again whatever a lost worker held."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from operator import add
from typing import Any, TypeVar

import dask
from distributed import default_client
from threadpoolctl import ThreadpoolController

from gmdh_compile.tables.blocks import Blocks, SumTree
from gmdh_compile.tables.limits import MEMORY_BYTES

T = TypeVar("T")
U = TypeVar("U")

# Trainers keep a table, and values computed from it, beside whatever else the workers hold.
ROOM_PER_TABLE = 6
SUMS_PER_TASK = 8


def task(function: Callable[..., Any], *dependencies: Any) -> Any:
    """Bind plain arguments to the function beforehand: Dask would search them for tasks, and rebuild them."""
    return dask.delayed(function, name=None, pure=False, traverse=False)(*dependencies)


@dataclass(frozen=True)
class Held:
    """Blocks in a worker's memory. Knowing their size, Dask sends work to them instead of moving them."""

    blocks: Sequence[Any]
    size: int

    def __iter__(self) -> Iterator[Any]:
        return iter(self.blocks)

    def __sizeof__(self) -> int:
        return self.size


@dataclass(frozen=True)
class Group:
    """The consecutive blocks that one task visits. `parts` is a task that gives an iterable of them."""

    parts: Any
    first_block: int
    size: int


class ClusterBlocks(Blocks[T]):
    def __init__(self, groups: Sequence[Group], steps: tuple[Callable[[Any], Any], ...] = ()) -> None:
        self._groups, self._steps = groups, steps

    def map(self, function: Callable[[T], U]) -> Blocks[U]:
        return ClusterBlocks(self._groups, (*self._steps, function))

    def keep(self) -> Blocks[T]:
        if sum(group.size for group in self._groups) > _room():
            return self
        held = dask.persist(*(task(partial(_held, self._steps, group.size), group.parts) for group in self._groups))
        return ClusterBlocks([replace(group, parts=parts) for group, parts in zip(self._groups, held, strict=True)])

    def gather(self, function: Callable[[T], U]) -> Iterator[U]:
        steps = self._shared(function)
        # Some callers stop after a first look.
        for groups in (self._groups[:1], self._groups[1:]):
            for results in dask.compute(*(task(_results, steps, group.parts) for group in groups)):
                yield from results

    def reduce(self, function: Callable[[T], U], combine: Callable[[U, U], U] = add) -> U:
        steps = self._shared(function)
        sums = [task(partial(_summed, combine, group.first_block), steps, group.parts) for group in self._groups]
        while len(sums) > SUMS_PER_TASK:
            runs = (sums[first : first + SUMS_PER_TASK] for first in range(0, len(sums), SUMS_PER_TASK))
            sums = [task(partial(_merged, combine), *run) for run in runs]
        total: U = task(partial(_total, combine), *sums).compute()
        return total

    def _shared(self, function: Callable[[T], Any]) -> Any:
        """One task that all others read, so that a pass sends its function once to each worker."""
        return task(partial(tuple, (*self._steps, function)))


def _room() -> float:
    try:
        workers = default_client().scheduler_info(n_workers=-1)["workers"].values()
    except ValueError:  # With no cluster, Dask uses threads of this process.
        return MEMORY_BYTES
    return max(MEMORY_BYTES, sum(int(worker["memory_limit"] or 0) for worker in workers) / ROOM_PER_TABLE)


_thread_pools = cache(ThreadpoolController)


def _visit(steps: Sequence[Callable[[Any], Any]], parts: Iterable[Any]) -> Iterator[Any]:
    with _thread_pools().limit(limits=1, user_api="blas"):
        for part in parts:
            for step in steps:
                part = step(part)
            yield part


def _results(steps: Sequence[Callable[[Any], Any]], parts: Iterable[Any]) -> list[Any]:
    return list(_visit(steps, parts))


def _held(steps: Sequence[Callable[[Any], Any]], size: int, parts: Iterable[Any]) -> Held:
    return Held(_results(steps, parts), size)


Partial = dict[tuple[int, int], U]


def _summed(
    combine: Callable[[U, U], U], first_block: int, steps: Sequence[Callable[[Any], Any]], parts: Iterable[Any]
) -> Partial[U]:
    tree = SumTree(combine)
    for number, result in enumerate(_visit(steps, parts), first_block):
        tree.add(result, number)
    return tree.waiting


def _joined(combine: Callable[[U, U], U], sums: Sequence[Partial[U]]) -> SumTree[U]:
    tree = SumTree(combine)
    for waiting in sums:
        for place, value in waiting.items():
            tree.add(value, *place)
    return tree


def _merged(combine: Callable[[U, U], U], *sums: Partial[U]) -> Partial[U]:
    return _joined(combine, sums).waiting


def _total(combine: Callable[[U, U], U], *sums: Partial[U]) -> U:
    return _joined(combine, sums).total()
