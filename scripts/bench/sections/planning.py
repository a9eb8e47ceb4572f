"""`bestsites` beside PySAL's spopt, and `comparescenario` and `fooddeserts`, at Wuhan's size."""

from __future__ import annotations

import json
import subprocess
import sys
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from qgis.core import QgsVectorLayer

from foodhierarchy_plugin.algorithms.framework.job import Job
from scripts import in_process, rivals
from scripts.bench.harness import Bench, measure, print_table

SPOPT = Path(__file__).parents[1] / "rivals" / "spopt_covering.py"
_CANDIDATES, _LOCATIONS, _SITES, _RADIUS = 2_000, 20_000, 10, 3_000


def run(bench: Bench) -> None:
    city = bench.city("wuhan")
    _scenario_and_deserts(bench, city)
    _beside_spopt(bench, city)


def _scenario_and_deserts(bench: Bench, city: dict[str, Any]) -> None:
    layers = {
        "NETWORK": city["NETWORK"],
        "RETAILERS": city["TRUTH"],
        "LOCATIONS": city["LOCATIONS"],
        "POPULATION_FIELD": "population",
        "OUTPUT": bench.folder / "planning.gpkg",
    }
    ten: dict[str, Any] = {
        "OPEN": _some(bench, city["TRUTH"], 4),
        "CLOSE": "id IN (1, 2, 3)",
        "RELEVEL": "id IN (4, 5, 6)",
    }
    ten |= {"NEW_LEVEL": 3}
    in_process.run("comparescenario", **layers)
    runs = {
        "`comparescenario`, ten retailers changed": measure(
            lambda: in_process.run("comparescenario", **layers, **ten), 3
        ),
        "`comparescenario`, ten roads removed": measure(
            lambda: in_process.run("comparescenario", **layers, REMOVE_ROADS="$id <= 10")
        ),
        "`fooddeserts`, people spread at 100 m": measure(lambda: in_process.run("fooddeserts", **layers)),
    }
    print_table(
        ["`processing.run`, graph cached", "Seconds"], [(name, f"{run.seconds:.1f}") for name, run in runs.items()]
    )


def _beside_spopt(bench: Bench, city: dict[str, Any]) -> None:
    inputs = {
        "NETWORK": city["NETWORK"],
        "LOCATIONS": _homes(bench, city["LOCATIONS"]),
        "POPULATION_FIELD": "population",
        "CANDIDATES": _some(bench, city["TRUTH"], _CANDIDATES),
        "COUNT": _SITES,
        "SERVICE_RADIUS": _RADIUS,
        "OUTPUT": bench.folder / "sites.gpkg",
    }
    with mock.patch.object(Job, "call", autospec=True, side_effect=Job.call) as call:
        in_process.run("bestsites", **inputs)
    case = bench.folder / "covering.npz"
    np.savez(case, **{name: value for name, value in call.call_args.kwargs.items() if value is not None})
    # numba stays out of a process that holds QGIS, here too.
    subprocess.run([sys.executable, "-m", "scripts.bench.site_costs", case], check=True)
    ours = measure(lambda: bench.headless.run("bestsites", **inputs), 3)
    theirs = json.loads(rivals.run(SPOPT, case))
    seconds = theirs["build_seconds"] + theirs["solve_seconds"]
    print_table(
        [f"{_CANDIDATES:,} candidates, {_LOCATIONS:,} locations, {_SITES} sites", "Seconds", "People covered"],
        [
            ("`bestsites`, the whole `qgis_process` run", f"{ours.seconds:.1f}", f"{ours.result['COVERED']:,.0f}"),
            ("spopt with CBC, given the costs", f"{seconds:.1f}", f"{theirs['value']:,.0f}"),
            ("of which building, scaled up from 1,000 locations", f"{theirs['build_seconds']:.1f}", ""),
            ("of which solving", f"{theirs['solve_seconds']:.1f}", ""),
        ],
    )
    print(f"`bestsites` is {seconds / ours.seconds:.1f} times as fast, with a gap of {ours.result['GAP']:.2%}.")


def _homes(bench: Bench, cells: str) -> str:
    """Points scattered over the cells, each with its cell's population."""
    each = -(-_LOCATIONS // QgsVectorLayer(cells).featureCount())
    options = {"POINTS_NUMBER": each, "SEED": 1, "OUTPUT": bench.folder / "scattered.shp"}
    return _some(bench, in_process.run("native:randompointsinpolygons", INPUT=cells, **options)["OUTPUT"], _LOCATIONS)


def _some(bench: Bench, path: str, count: int) -> str:
    ids = np.random.default_rng(0).permutation(QgsVectorLayer(path).allFeatureIds())[:count]
    options = {"EXPRESSION": f"$id IN ({', '.join(map(str, ids))})", "OUTPUT": bench.folder / f"some-{count}.gpkg"}
    return in_process.run("native:extractbyexpression", INPUT=path, **options)["OUTPUT"]
