"""An ordered collection of row blocks that can be read again: the only way that trainers see rows."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial, reduce
from operator import add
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
        """The same blocks, remembered after the next pass if the table fits in memory."""

    @abstractmethod
    def gather(self, function: Callable[[T], U]) -> Iterator[U]:
        """One pass: the function's result for each block, in block order."""

    def reduce(self, function: Callable[[T], U], combine: Callable[[U, U], U] = add) -> U:
        """One pass, combined in block order, so that the number of workers cannot change the result."""
        return reduce(combine, self.gather(function))


class LocalBlocks(Blocks[T]):
    """Blocks made by threads of this process: `make` turns each part that `parts` yields into one."""

    def __init__(self, parts: Callable[[], Iterable[Any]], make: Callable[[Any], T], jobs: int, in_memory: bool):
        self._parts, self._make, self._jobs, self._in_memory = parts, make, jobs, in_memory
        self._remember = False

    def map(self, function: Callable[[T], U]) -> Blocks[U]:
        if self._remember:
            deque(self.gather(lambda _: None), maxlen=0)
        make = self._make
        return LocalBlocks(self._parts, lambda part: function(make(part)), self._jobs, self._in_memory)

    def keep(self) -> Blocks[T]:
        kept = LocalBlocks(self._parts, self._make, self._jobs, self._in_memory)
        kept._remember = self._in_memory
        return kept

    def gather(self, function: Callable[[T], U]) -> Iterator[U]:
        make, remember = self._make, self._remember

        def work(part: Any) -> tuple[T | None, U]:
            block = make(part)
            return block if remember else None, function(block)

        blocks = []
        for block, result in in_threads(work, self._parts(), self._jobs):
            blocks.append(block)
            yield result
        if remember:
            self._parts, self._make, self._remember = partial(iter, blocks), lambda block: block, False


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
