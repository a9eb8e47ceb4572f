"""Profiles and recommendations at the size of Ting et al., and the distance kernel against the gower package."""

from __future__ import annotations

import functools
import timeit
from typing import Any

import numpy as np

from foodhierarchy_plugin.core.recommend import fields
from scripts import rivals
from scripts.bench import country
from scripts.bench.distances import distance_matrix
from scripts.bench.figures import print_table
from scripts.bench.harness import RIVAL_SCRIPTS, Bench


def run(bench: Bench) -> None:
    _whole_job(bench)
    _kernel(bench)


def _whole_job(bench: Bench) -> None:
    """From the points of interest to the recommendations, by method."""
    layers = country.write(bench.folder)
    outlets, sites = bench.folder / "outlet-profiles.gpkg", bench.folder / "site-profiles.gpkg"
    bench.forget("kernels")
    profiles = bench.timed(
        "siteprofiles",
        POIS=layers["POIS"],
        CATEGORY_FIELD="category",
        BUSINESSES=",".join(country.CHAINS),
        SITES=layers["SITES"],
        AREAS=[layers["AREAS"]],
        OUTPUT_OUTLETS=outlets,
        OUTPUT_SITES=sites,
    )
    print(
        f"{country.POINTS_OF_INTEREST:,} simulated points of interest, {profiles.result['OUTLET_COUNT']:,} outlets, "
        f"{country.SITES:,} sites and {profiles.result['COLUMN_COUNT']} columns, through qgis_process. "
        "The first two rows include compiling the kernels.\n"
    )
    rows = [["siteprofiles", f"{profiles.seconds:.1f}", "", f"{profiles.peak_gb:.2f}"]]
    for method in fields.METHODS:
        inputs: dict[str, Any] = {
            "INPUT": sites,
            "OUTLETS": outlets,
            "METHOD": method,
            "OUTPUT": bench.folder / f"{method}.gpkg",
        }
        step = bench.timed("recommendbusiness", **inputs)
        total = profiles.seconds + step.seconds
        rows.append([f"recommendbusiness, {method}", f"{step.seconds:.1f}", f"{total:.1f}", f"{step.peak_gb:.2f}"])
    print_table(["Step", "Seconds", "With the profiles", "Peak GB"], rows)


def _kernel(bench: Bench) -> None:
    """Both tables are plain floats, on which the package is at its fastest."""
    rng, rows = np.random.default_rng(0), []
    for numbers, flags in [(10, 40), (50, 0)]:
        table = np.hstack([rng.uniform(1, 9, (7400, numbers)), rng.random((7400, flags)) < 0.1])
        table[:2, :numbers] = [[1], [9]]
        outlets, sites = table[:2400], table[2400:]
        given, answer = bench.folder / "tables.npz", bench.folder / "gower.npy"
        np.savez(given, sites=sites, outlets=outlets, categorical=np.arange(numbers + flags) >= numbers)
        theirs = float(rivals.run(RIVAL_SCRIPTS / "gower_package.py", given, answer))
        columns = [{str(number): column for number, column in enumerate(part.T)} for part in (sites, outlets)]
        kernel = functools.partial(distance_matrix, columns[0], columns[1])
        ours = float(np.median(timeit.repeat(kernel, number=1, repeat=5)))
        # The package has no yes/no kind, so only the numbers can agree.
        gap = "" if flags else f"{np.abs(kernel() - np.load(answer)).max():.0e}"
        times = [f"{ours:.3f}", f"{theirs:.2f}", f"{theirs / ours:.0f} ×"]
        rows.append([f"{numbers} numbers, {flags} yes/no", *times, gap])
    print_table(["5,000 sites × 2,400 outlets", "Ours (s)", "gower (s)", "Ratio", "Largest difference"], rows)
