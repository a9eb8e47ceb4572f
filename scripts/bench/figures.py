"""Measuring time and memory, and printing tables. Free of QGIS, so that a process with numba can use it too."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Callable

import psutil


@dataclass
class Measured:
    seconds: float
    peak_gb: float
    """The most memory that the child processes held together."""
    result: Any


def measure(work: Callable[[], Any], repeats: int = 1) -> Measured:
    """The run with the median time."""
    return sorted((_measure_once(work) for _ in range(repeats)), key=lambda run: run.seconds)[repeats // 2]


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for row in [headings, ["---"] * len(headings), *rows]:
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)


def _measure_once(work: Callable[[], Any]) -> Measured:
    me, finished, peak = psutil.Process(), threading.Event(), 0
    earlier = set(me.children(recursive=True))

    def watch() -> None:
        nonlocal peak
        while not finished.wait(0.1):
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(child.memory_info().rss for child in set(me.children(recursive=True)) - earlier))

    threading.Thread(target=watch, daemon=True).start()
    start = time.perf_counter()
    try:
        result = work()
    finally:
        finished.set()
    return Measured(time.perf_counter() - start, peak / 1e9, result)
