"""How often the check for China's map offset stops a run, on real cities that are moved to Wuhan."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np
from qgis.core import QgsProcessingException

from foodhierarchy_plugin.core.data import china_offset
from scripts import in_process
from scripts.bench.figures import print_table
from scripts.bench.harness import SHARED_DATA, Bench

# Each city's UTM zone, and about its middle there.
_CITIES = {"las_palmas_2023": (32628, 458_000, 3_110_000), "vancouver_2015": (32610, 491_000, 5_456_000)}
_WUHAN = (32650, 241_000, 3_387_000)
_COUNTS, _TRIALS = (10, 30, 100, 300), 20


def run(bench: Bench) -> None:
    rows, random = [], np.random.default_rng(0)
    for name, place in _CITIES.items():
        if not (extract := SHARED_DATA / f"{name}.osm.pbf").exists():
            continue
        city = in_process.run("importosm", INPUT=extract, **dict.fromkeys(["NETWORK", "RETAILERS"], "memory:"))
        roads, shops = (_in_wuhan(city[layer], *place) for layer in ("NETWORK", "RETAILERS"))
        degrees = np.unique([tuple(shop.geometry().asPoint()) for shop in shops.getFeatures()], axis=0)
        found, false_alarms = [], 0
        for count in _COUNTS:
            samples = [random.permutation(degrees)[:count] for _ in range(_TRIALS)]
            shifted = map(china_offset.shifted, samples, itertools.cycle(china_offset.SOURCES))
            found.append(f"{np.mean([_is_stopped(bench, roads, sample) for sample in shifted]):.0%}")
            false_alarms += sum(_is_stopped(bench, roads, sample) for sample in samples)
        rows.append([name, *found, f"{false_alarms} of {len(_COUNTS) * _TRIALS}"])
    print_table(["Retailers", *map(str, _COUNTS), "False alarms"], rows)


def _in_wuhan(layer: Any, zone: int, east: float, north: float) -> Any:
    steps: dict[str, dict[str, Any]] = {
        "reprojectlayer": {"TARGET_CRS": f"EPSG:{zone}"},
        "translategeometry": {"DELTA_X": _WUHAN[1] - east, "DELTA_Y": _WUHAN[2] - north},
        "assignprojection": {"CRS": f"EPSG:{_WUHAN[0]}"},
    }
    for name, settings in [*steps.items(), ("reprojectlayer", {"TARGET_CRS": "EPSG:4326"})]:
        layer = in_process.run(f"native:{name}", INPUT=layer, **settings)["OUTPUT"]
    return layer


def _is_stopped(bench: Bench, roads: Any, degrees: np.ndarray) -> bool:
    file = bench.folder / "shops.csv"
    np.savetxt(file, np.insert(degrees, 2, 500, axis=1), "%.7f", ",", header="longitude,latitude,radius_m", comments="")
    try:
        in_process.run("accessibility", NETWORK=roads, RETAILERS=file, LOCATIONS=file)
    except QgsProcessingException as error:
        if "fixchinaoffset" not in str(error):
            raise
        return True
    return False
