"""What the benchmark sections share: the installed plugin, sample cities, a stopwatch and tables."""

from __future__ import annotations

import contextlib
import os
import shutil
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

import psutil

from foodhierarchy_plugin import about
from scripts import in_process
from scripts.headless import Headless

SHARED_DATA = about.ROOT.parent / "shared" / "data"


@dataclass
class Measured:
    seconds: float
    peak_gb: float
    """The most memory that the child processes held together."""
    result: Any


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.cache = folder / "cache"
        os.environ["FOODHIERARCHY_CACHE"] = str(self.cache)
        self.headless = Headless(folder / "qgis")
        self._cities: dict[str, dict[str, Any]] = {}

    def city(self, size: str, seed: int = 0, scale: int = 1) -> dict[str, Any]:
        """The GeoPackages of a simulated city, by output name."""
        key = f"{size}-{seed}-{scale}"
        if key not in self._cities:
            algorithm = in_process.start()[1].provider.algorithm("sampledata")
            names = [output.name() for output in algorithm.destinationParameterDefinitions() if output.type() == "sink"]
            files = {name: self.folder / f"{key}-{name.lower()}.gpkg" for name in names}
            self._cities[key] = self.headless.run("sampledata", SIZE=size, SEED=seed, SCALE=scale, **files)
        return self._cities[key]

    def forget(self, what: str = "") -> None:
        """Empty the cache of "graphs", of "kernels", or of both."""
        shutil.rmtree(self.cache / what, ignore_errors=True)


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
