"""retailerattributes beside QGIS's buffer and count-points-in-polygon, as whole qgis_process runs at Wuhan's size."""

from __future__ import annotations

from typing import Any

from scripts.bench.figures import Measured, measure, print_table
from scripts.bench.harness import Bench

COUNTS = {500: ["RETAILERS", "METRO"], 200: ["PARKING", "BUS"]}


def run(bench: Bench) -> None:
    city = bench.city("wuhan")

    def ours(*layers: str, **fields: str) -> Measured:
        inputs: dict[str, Any] = {"INPUT": city["RETAILERS"], **{name: city[name] for name in layers}, **fields}
        return bench.timed("retailerattributes", OUTPUT=bench.folder / "attributes.gpkg", **inputs)

    def native() -> None:
        for reach, layers in COUNTS.items():
            circles = bench.folder / f"circles-{reach}.gpkg"
            bench.headless.run("native:buffer", INPUT=city["RETAILERS"], DISTANCE=reach, OUTPUT=circles)
            for name in layers:
                counted = bench.folder / f"counted-{name}.gpkg"
                bench.headless.run("native:countpointsinpolygon", POLYGONS=circles, POINTS=city[name], OUTPUT=counted)

    stops = ("PARKING", "METRO", "BUS")
    fields = {"NAME_FIELD": "name", "TYPE_FIELD": "type", "HOUSING_FIELD": "price_m2"}
    rival = measure(native)
    runs = {
        "Native buffer and count, 4 counts": rival,
        "retailerattributes, the same 4 counts": ours(*stops),
        "retailerattributes, all 9 attributes": ours(*stops, "CENTRES", "BUILDINGS", "HOUSING", **fields),
    }
    print_table(
        ["79,419 retailers", "Seconds", "Peak GB", "Times as fast"],
        [
            [name, f"{run.seconds:.1f}", f"{run.peak_gb:.2f}", f"{rival.seconds / run.seconds:.1f}"]
            for name, run in runs.items()
        ],
    )
