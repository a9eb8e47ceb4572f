"""Threads for kernels that release the GIL."""

from __future__ import annotations

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Callable, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each thread holds its own buffers, so memory grows with this number.
MOST_THREADS = 8


def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_THREADS)


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(pool.map(work, items))


def slices(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def in_background(work: Callable[[Item], None], items: Iterable[Item]) -> None:
    """Works on each item in turn on another thread, while this one makes the next."""
    with ThreadPoolExecutor(1) as pool:
        # An item is held until it is done, since freeing it on the other thread would stall this one's allocations.
        held: list[Item] = []
        running = pool.submit(lambda: None)
        for item in items:
            running.result()
            running = pool.submit(work, item)
            held[:] = [item]
        running.result()
