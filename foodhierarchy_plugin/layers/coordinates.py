"""Points in tables that have no geometry, as longitude and latitude columns."""

from __future__ import annotations

from dataclasses import replace

from qgis.core import Qgis, QgsCoordinateTransformContext, QgsGeometry, QgsPoint

from foodhierarchy_plugin.core import headings
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.layers.output import Output
from foodhierarchy_plugin.layers.plane import WGS84, degrees
from foodhierarchy_plugin.layers.table import Table

_WITHOUT_GEOMETRY = (".csv", ".tsv", ".xlsx", ".ods")
_LONGITUDE = ("longitude", "lon", "lng", "long", "longitud", "经度")
_LATITUDE = ("latitude", "lat", "latitud", "纬度")


def located(table: Table) -> Table:
    if table.wkb_type != Qgis.WkbType.NoGeometry:
        return table
    east, north = _coordinate_columns(table)
    if len(east) != 1 or len(north) != 1:
        return table
    try:
        longitudes, latitudes = table.numbers(east[0]).tolist(), table.numbers(north[0]).tolist()
    except InputError as error:
        # Only a step that needs the places fails on this.
        return replace(table, why_no_geometry=str(error))
    for feature, x, y in zip(table.features, longitudes, latitudes):
        if x == x and y == y:
            feature.setGeometry(QgsGeometry(QgsPoint(x, y)))
    return replace(table, crs=WGS84, wkb_type=Qgis.WkbType.Point)


def keeping_places(output: Output, suffix: str, context: QgsCoordinateTransformContext) -> Output:
    """Points get coordinate columns in a format that would otherwise lose them."""
    rows = output.rows
    are_points = rows.geometry_type == Qgis.GeometryType.Point and rows.crs.isValid()
    if suffix not in _WITHOUT_GEOMETRY or not are_points or any(_coordinate_columns(rows)):
        return output
    longitudes, latitudes = degrees(rows, context).round(8).T
    return replace(output, columns={**output.columns, "longitude": longitudes, "latitude": latitudes})


def _coordinate_columns(table: Table) -> list[list[str]]:
    return [headings.matching(table.field_names, names) for names in (_LONGITUDE, _LATITUDE)]
