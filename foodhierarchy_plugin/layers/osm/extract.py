"""The tagged nodes, ways and areas of an extract, read in one pass by GDAL's OSM driver."""

from __future__ import annotations

import contextlib
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from osgeo import gdal
from qgis.core import QgsGeometry

from foodhierarchy_plugin import about
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.progress import Progress
from foodhierarchy_plugin.layers import gdal_errors
from foodhierarchy_plugin.layers.shapes import from_wkb
from foodhierarchy_plugin.layers.table import MOST_FEATURES

MOST_MEGABYTES = {".pbf": 500, ".osm": 5_000}
_LAYERS = ("points", "lines", "multipolygons")
_TAG = re.compile(r'"([^"\\]*(?:\\.[^"\\]*)*)"=>"([^"\\]*(?:\\.[^"\\]*)*)"', re.DOTALL)
_ESCAPE = re.compile(r"\\(.)")
_CUT_OUT = "Cut out your city first, for example with “osmium extract”."


class Element(NamedTuple):
    id: str
    """As in the address of its page on openstreetmap.org, such as "way/42"."""
    tags: dict[str, str]
    shape: QgsGeometry


class Extract(NamedTuple):
    nodes: list[Element]
    ways: list[Element]
    areas: list[Element]


def read(path: Path, with_buildings: bool, progress: Progress) -> Extract:
    """Without buildings, which are most of a real extract, those that are also shops or the like still come."""
    _check_size(path)
    with gdal_errors.collected() as failures, _own_temporary_folder():
        try:
            extract = _read(path, with_buildings, progress)
        except RuntimeError as error:  # raised if another plugin has turned GDAL's exceptions on
            extract = None
            failures.append(str(error))
    # A broken outline costs one area, and is no reason to refuse the file.
    errors = [message for message in failures if "Exception: " not in message]
    if errors or extract is None:
        raise InputError(
            f"“{path.name}” could not be read as an OpenStreetMap file{f' ({errors[0]})' if errors else ''}. "
            "Choose a .osm or .osm.pbf file, and download it again if it may be incomplete."
        )
    return extract


def parsed_tags(text: str) -> dict[str, str]:
    """From GDAL's "key"=>"value" form."""
    tags = {sys.intern(key): sys.intern(value) for key, value in _TAG.findall(text)}
    return {key: _ESCAPE.sub(r"\1", value) for key, value in tags.items()} if "\\" in text else tags


def _check_size(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Choose a .osm or .osm.pbf file.")
    megabytes, most = path.stat().st_size / 1e6, MOST_MEGABYTES.get(path.suffix.lower(), MOST_MEGABYTES[".osm"])
    if megabytes > most:
        raise InputError(f"“{path.name}” has {megabytes:,.0f} MB, and the limit is {most:,} MB. {_CUT_OUT}")


@contextlib.contextmanager
def _own_temporary_folder() -> Iterator[None]:
    """For this thread only. Left to itself, the driver puts its temporary files in the working folder."""
    earlier = gdal.GetThreadLocalConfigOption("CPL_TMPDIR", None)
    with tempfile.TemporaryDirectory() as folder:
        gdal.SetThreadLocalConfigOption("CPL_TMPDIR", folder)
        try:
            yield
        finally:
            gdal.SetThreadLocalConfigOption("CPL_TMPDIR", earlier)


def _read(path: Path, with_buildings: bool, progress: Progress) -> Extract | None:
    # The driver's own index is faster, but fails on the unsorted and negative ids that editors write.
    options = [f"CONFIG_FILE={about.RESOURCES / 'osmconf.ini'}", "USE_CUSTOM_INDEXING=NO"]
    dataset = gdal.OpenEx(str(path), gdal.OF_VECTOR, allowed_drivers=["OSM"], open_options=options)
    if dataset is None:
        return None
    try:
        dataset.ExecuteSQL(f"SET interest_layers = {','.join(_LAYERS)}")
        for layer in map(dataset.GetLayerByName, _LAYERS):
            keys = [field.name for field in layer.schema if not field.name.startswith(("osm_", "all_"))]
            keys = [key for key in keys if with_buildings or key != "building"]
            layer.SetAttributeFilter(" OR ".join(f"{key} IS NOT NULL" for key in keys))
        found: dict[str, list[Element]] = {name: [] for name in _LAYERS}
        for count in range(MOST_FEATURES):
            feature, layer, fraction = dataset.GetNextFeature(include_layer=True, include_pct=True)
            if feature is None:
                return Extract(*found.values())
            if not count & 0x3FF:
                progress(max(fraction, 0))
            name = layer.GetName()
            found[name].append(_element(feature, name))
        raise InputError(f"“{path.name}” has over {MOST_FEATURES:,} roads, buildings and places. {_CUT_OUT}")
    finally:
        # A traceback would keep the file, and the temporary files, open.
        dataset = layer = feature = None


def _element(feature: Any, layer: str) -> Element:
    tags = parsed_tags(feature.GetFieldAsString("all_tags"))
    kind, number = {"points": "node", "lines": "way"}.get(layer, "relation"), feature.GetFieldAsString("osm_id")
    if not number:
        kind, number = "way", feature.GetFieldAsString("osm_way_id")
    return Element(f"{kind}/{number}", tags, from_wkb(bytes(feature.GetGeometryRef().ExportToIsoWkb())))
