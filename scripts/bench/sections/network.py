"""`accessibility` and `serviceareas` at Wuhan's size, beside pandana, SciPy and the native service area tool."""

from __future__ import annotations

import time
from typing import Any

from qgis.core import QgsProcessingException, QgsProcessingFeedback, QgsProject, QgsProperty, QgsVectorLayer

from scripts import in_process
from scripts.bench.figures import Measured, measure, print_table
from scripts.bench.harness import Bench, access_layers

_AREAS = 1000


def run(bench: Bench) -> None:
    city = bench.city("wuhan", seed=11)
    layers = access_layers(city)
    output = bench.folder / "access.gpkg"

    def whole_run(**changes: Any) -> Measured:
        return bench.timed("accessibility", repeats=3, **{**layers, **changes}, OUTPUT=output)

    def uncached() -> dict[str, Any]:
        bench.forget("graphs")
        return bench.headless.run("accessibility", **layers, OUTPUT=output)

    def with_radius(name: str, formula: str) -> str:
        options = {"FIELD_NAME": "radius_m", "FORMULA": formula, "OUTPUT": bench.folder / f"{name}.gpkg"}
        return in_process.run("native:fieldcalculator", INPUT=city["TRUTH"], **options)["OUTPUT"]

    pandana = bench.timed_pandana(layers)
    bench.forget()
    bench.headless.run("installlibraries")
    town = bench.timed("accessibility", **access_layers(bench.city("town", seed=11)), OUTPUT=output)
    runs = {"Graph not cached": measure(uncached, 3)}
    runs["Graph cached, other retailers"] = whole_run(RETAILERS=bench.city("wuhan", seed=12)["TRUTH"])
    runs["Graph cached"] = whole_run()
    runs["Graph cached, a radius of its own for every retailer"] = whole_run(
        RETAILERS=with_radius("own", "radius_m * randf(0.5, 1.5, $id)")
    )
    runs["Graph cached, `processing.run`"] = measure(
        lambda: in_process.run("accessibility", **layers, OUTPUT=output), 3
    )
    runs["Graph cached, 100 m grid"] = whole_run(LOCATIONS=None, CELL_SIZE=100)
    runs["Graph cached, 100 m grid to a GeoTIFF"] = bench.timed(
        "accessibility",
        repeats=3,
        **{**layers, "LOCATIONS": None},
        CELL_SIZE=100,
        OUTPUT_RASTER=bench.folder / "access.tif",
    )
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
    print(f"The 100 m grid has {runs['Graph cached, 100 m grid'].result['LOCATION_COUNT']:,} cells.")
    print(f"The first run after installing the libraries takes {town.seconds:.1f} s on the town.\n")

    bench.replay("search_alone", "accessibility", **layers)
    _beside_native(bench, layers, runs["Graph not cached"].seconds)
    print(f"Cancelling in the search takes {seconds_to_cancel(layers):.2f} s.")


def _beside_native(bench: Bench, layers: dict[str, Any], accessibility_seconds: float) -> None:
    retailers = QgsVectorLayer(layers["RETAILERS"])
    QgsProject.instance().setCrs(retailers.crs())

    def native(count: int) -> float:
        options = {
            "INPUT": layers["NETWORK"],
            "START_POINTS": bench.sample(layers["RETAILERS"], count),
            "OUTPUT_LINES": bench.folder / "native.gpkg",
        }
        return measure(
            lambda: in_process.run(
                "native:serviceareafromlayer", TRAVEL_COST2=QgsProperty.fromField("radius_m"), **options
            )
        ).seconds

    one, thousand = native(1), native(_AREAS)
    everyone = one + (thousand - one) / (_AREAS - 1) * (retailers.featureCount() - 1)
    options = {"NETWORK": layers["NETWORK"], "RETAILERS": bench.sample(layers["RETAILERS"], _AREAS)}
    options |= {name: str(bench.folder / f"{name}.gpkg") for name in ("OUTPUT", "OUTPUT_LINES")}
    cached = bench.timed("serviceareas", repeats=3, **options).seconds
    bench.forget("graphs")
    uncached = bench.timed("serviceareas", **options).seconds
    rows = [
        ("`accessibility`, graph not cached; native extrapolated to all retailers", accessibility_seconds, everyone),
        (f"`serviceareas` for {_AREAS:,} retailers, polygons and lines, graph not cached", uncached, thousand),
        ("The same, graph cached", cached, thousand),
    ]
    print_table(
        ["Beside native “Service area (from layer)”", "Seconds", "Native seconds", "Ratio"],
        [(name, f"{ours:.1f}", f"{theirs:,.0f}", f"{theirs / ours:,.0f}") for name, ours, theirs in rows],
    )


def seconds_to_cancel(layers: dict[str, Any]) -> float:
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
