"""Spreads the blocks of one large job over the processors. The kernels release the GIL, so threads are enough."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
FEWEST_ITEMS = 8  # a smaller job does not repay the starting of threads
MOST_THREADS = 8  # the part that stays on one thread makes more of no use


def processors() -> int:
    """How many this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def each_when_done(work: Callable[[T], object], items: Sequence[T]) -> Iterator[T]:
    """Do the work on every item, several at a time, and yield the items in order as they are finished."""
    if len(items) < FEWEST_ITEMS or processors() < 2:
        for item in items:
            work(item)
            yield item
        return
    from concurrent.futures import ThreadPoolExecutor  # slow to import, and small jobs never need it

    with ThreadPoolExecutor(min(processors(), MOST_THREADS)) as pool:
        for item, _ in zip(items, pool.map(work, items), strict=True):
            yield item
