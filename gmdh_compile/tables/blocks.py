"""An ordered collection of row blocks that can be read again: the only way that trainers see rows."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import reduce
from itertools import count
from operator import add
from threading import Lock
from typing import Any, Generic, TypeVar

T = TypeVar("T")
U = TypeVar("U")


class Blocks(ABC, Generic[T]):
    """Functions given to these methods may run in threads or on other machines, so they must be pure."""

    @abstractmethod
    def map(self, function: Callable[[T], U]) -> Blocks[U]:
        """The blocks as the function changes them, computed again on each pass."""

    @abstractmethod
    def keep(self) -> Blocks[T]:
        """The same blocks, remembered once computed if the table fits in memory."""

    @abstractmethod
    def gather(self, function: Callable[[T], U]) -> Iterator[U]:
        """One pass: the function's result for each block, in block order."""

    @abstractmethod
    def reduce(self, function: Callable[[T], U], combine: Callable[[U, U], U] = add) -> U:
        """One pass, combined as a `SumTree` does, so that the number of workers cannot change the result."""


class SumTree(Generic[U]):
    """Combines numbered results along one fixed binary tree, so it does not matter who brings which, or when."""

    def __init__(self, combine: Callable[[U, U], U]) -> None:
        self._combine, self._lock = combine, Lock()
        # The results still waiting for a sibling, by their first block and their number of blocks.
        self.waiting: dict[tuple[int, int], U] = {}

    def add(self, value: U, first: int, span: int = 1) -> None:
        while True:
            with self._lock:
                if (first ^ span, span) not in self.waiting:
                    self.waiting[first, span] = value
                    return
                sibling = self.waiting.pop((first ^ span, span))
            value = self._combine(sibling, value) if first & span else self._combine(value, sibling)
            first, span = first & ~span, 2 * span

    def total(self) -> U:
        return reduce(self._combine, (self.waiting[place] for place in sorted(self.waiting)))


class LocalBlocks(Blocks[T]):
    """Blocks made by threads of this process: `make` turns each part that `parts` yields into one."""

    def __init__(self, parts: Callable[[], Iterable[Any]], make: Callable[[Any], T], jobs: int, in_memory: bool):
        self._parts, self._make, self._jobs, self._in_memory = parts, make, jobs, in_memory

    def map(self, function: Callable[[T], U]) -> Blocks[U]:
        return LocalBlocks(self._parts, lambda part: function(self._make(part)), self._jobs, self._in_memory)

    def keep(self) -> Blocks[T]:
        kept: dict[int, T] = {}

        def make_once(numbered: tuple[int, Any]) -> T:
            number, part = numbered
            return kept[number] if number in kept else kept.setdefault(number, self._make(part))

        return LocalBlocks(lambda: enumerate(self._parts()), make_once, self._jobs, True) if self._in_memory else self

    def gather(self, function: Callable[[T], U]) -> Iterator[U]:
        return in_threads(lambda part: function(self._make(part)), self._parts(), self._jobs)

    def reduce(self, function: Callable[[T], U], combine: Callable[[U, U], U] = add) -> U:
        tree = SumTree(combine)
        _share_out(lambda number, part: tree.add(function(self._make(part)), number), self._parts(), self._jobs)
        return tree.total()


def _share_out(work: Callable[[int, T], None], items: Iterable[T], jobs: int) -> None:
    """Each thread, the caller's too, takes the next item when it is free. Nobody waits to hand over a result."""
    remaining, numbers, lock = iter(items), count(), Lock()
    failures: dict[int, BaseException] = {}
    end: Any = object()

    def drain() -> None:
        number = -1
        try:
            while not failures:
                with lock:
                    number = next(numbers)
                    item = next(remaining, end)
                if item is end:
                    return
                work(number, item)
        except BaseException as failure:
            failures[number if isinstance(failure, Exception) else -1] = failure

    with ThreadPoolExecutor(jobs) as pool:
        for _ in range(jobs - 1):
            pool.submit(drain)
        drain()
    if failures:
        # The first in the table, as one thread would have met it.
        raise failures[min(failures)]


def in_threads(function: Callable[[T], U], items: Iterable[T], jobs: int) -> Iterator[U]:
    """An ordered parallel map that reads only a little ahead, so that a stream stays a stream."""
    if jobs == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(jobs) as pool:
        pending: deque[Future[U]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
