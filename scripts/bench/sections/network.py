"""`accessibility` and `serviceareas` at Wuhan's size, beside pandana, SciPy and the native service area tool."""

from __future__ import annotations

import subprocess
import sys
import time
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from qgis.core import QgsProcessingException, QgsProcessingFeedback, QgsProject, QgsProperty, QgsVectorLayer

from foodhierarchy_plugin.algorithms.framework.job import Job
from scripts import in_process, rivals
from scripts.bench.harness import Bench, Measured, measure, print_table

_PANDANA = Path(__file__).parents[1] / "rivals" / "pandana_access.py"
_AREAS = 1000


def run(bench: Bench) -> None:
    city = bench.city("wuhan", seed=11)
    layers = {"NETWORK": city["NETWORK"], "RETAILERS": city["TRUTH"], "LOCATIONS": city["LOCATIONS"]}
    output = bench.folder / "access.gpkg"

    def whole_run(repeats: int = 3, **changes: Any) -> Measured:
        return measure(lambda: bench.headless.run("accessibility", **{**layers, **changes}, OUTPUT=output), repeats)

    def with_radius(name: str, formula: str) -> str:
        options = {"FIELD_NAME": "radius_m", "FORMULA": formula, "OUTPUT": bench.folder / f"{name}.gpkg"}
        return in_process.run("native:fieldcalculator", INPUT=city["TRUTH"], **options)["OUTPUT"]

    rivals.prepare()
    pandana = measure(lambda: rivals.run(_PANDANA, *layers.values(), bench.folder / "pandana.gpkg"))
    bench.forget()
    runs = {"First run ever: kernels compiled, graph built": whole_run(1)}
    bench.forget("graphs")
    runs["Graph not cached"] = whole_run(1)
    runs["Graph cached, other retailers"] = whole_run(RETAILERS=bench.city("wuhan", seed=12)["TRUTH"])
    runs["Graph cached"] = whole_run()
    runs["Graph cached, a radius of its own for every retailer"] = whole_run(
        RETAILERS=with_radius("own", "radius_m * randf(0.5, 1.5, $id)")
    )
    runs["Graph cached, `processing.run`"] = measure(
        lambda: in_process.run("accessibility", **layers, OUTPUT=output), 3
    )
    runs["Graph cached, 100 m grid"] = whole_run(1, LOCATIONS=None, CELL_SIZE=100)
    runs["pandana script"] = pandana
    rows = [
        (
            name,
            f"{run.seconds:.1f}",
            f"{pandana.seconds / run.seconds:.1f}",
            f"{run.peak_gb:.2f}" if run.peak_gb else "",
        )
        for name, run in runs.items()
    ]
    print_table(["Whole process", "Seconds", "Times pandana's speed", "Peak GB"], rows)
    ours, theirs = runs["Graph cached"].result["TOTAL"], float(pandana.result.split()[-1])
    print(f"Total accessibility is {ours:,.0f}, and {theirs:,.0f} by pandana, which snaps to junctions.")
    print(f"The 100 m grid has {runs['Graph cached, 100 m grid'].result['LOCATION_COUNT']:,} cells.\n")

    # numba stays out of a process that holds QGIS, here too.
    arguments = {name: value for name, value in _search_arguments(layers).items() if value is not None}
    np.savez(bench.folder / "search.npz", **arguments)
    subprocess.run([sys.executable, "-m", "scripts.bench.search_alone", bench.folder / "search.npz"], check=True)
    _beside_native(bench, layers, runs["Graph not cached"].seconds)
    print(f"Cancelling in the search takes {_seconds_to_cancel(layers):.2f} s.")


def _search_arguments(layers: dict[str, Any]) -> dict[str, Any]:
    with mock.patch.object(Job, "call", autospec=True, side_effect=Job.call) as call:
        in_process.run("accessibility", **layers)
    return dict(call.call_args.kwargs)


def _beside_native(bench: Bench, layers: dict[str, Any], accessibility_seconds: float) -> None:
    retailers = QgsVectorLayer(layers["RETAILERS"])
    QgsProject.instance().setCrs(retailers.crs())
    ids = np.random.default_rng(0).permutation(retailers.allFeatureIds()).tolist()

    def sample(count: int) -> str:
        chosen = f"$id IN ({', '.join(map(str, ids[:count]))})"
        options = {"EXPRESSION": chosen, "OUTPUT": bench.folder / f"sample-{count}.gpkg"}
        return in_process.run("native:extractbyexpression", INPUT=retailers, **options)["OUTPUT"]

    def native(count: int) -> float:
        options = {
            "INPUT": layers["NETWORK"],
            "START_POINTS": sample(count),
            "OUTPUT_LINES": bench.folder / "native.gpkg",
        }
        return measure(
            lambda: in_process.run(
                "native:serviceareafromlayer", TRAVEL_COST2=QgsProperty.fromField("radius_m"), **options
            )
        ).seconds

    few, thousand = native(1), native(_AREAS)
    everyone = few + (thousand - few) / (_AREAS - 1) * (len(ids) - 1)
    options = {"NETWORK": layers["NETWORK"], "RETAILERS": sample(_AREAS)}
    options |= {name: str(bench.folder / f"{name}.gpkg") for name in ("OUTPUT", "OUTPUT_LINES")}
    cached = measure(lambda: bench.headless.run("serviceareas", **options), 3).seconds
    bench.forget("graphs")
    uncached = measure(lambda: bench.headless.run("serviceareas", **options)).seconds
    rows = [
        ("`accessibility`, graph not cached; native extrapolated to all retailers", accessibility_seconds, everyone),
        (f"`serviceareas` for {_AREAS:,} retailers, polygons and lines, graph not cached", uncached, thousand),
        ("The same, graph cached", cached, thousand),
    ]
    print_table(
        ["Beside native “Service area (from layer)”", "Seconds", "Native seconds", "Ratio"],
        [(name, f"{ours:.1f}", f"{theirs:,.0f}", f"{theirs / ours:,.0f}") for name, ours, theirs in rows],
    )


def _seconds_to_cancel(layers: dict[str, Any]) -> float:
    feedback = QgsProcessingFeedback()
    pressed: list[float] = []

    def cancel_in_the_search(percent: float) -> None:
        if percent > 67 and not pressed:
            pressed.append(time.perf_counter())
            feedback.cancel()

    feedback.progressChanged.connect(cancel_in_the_search)
    try:
        in_process.run("accessibility", **layers, feedback=feedback)
    except QgsProcessingException:
        return time.perf_counter() - pressed[0]
    raise RuntimeError("The run was not cancelled")
