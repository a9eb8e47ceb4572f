"""A table without geometry is read as points if it has longitude and latitude columns."""

from __future__ import annotations

from dataclasses import replace

from qgis.core import Qgis, QgsCoordinateReferenceSystem, QgsGeometry, QgsPoint

from foodhierarchy_plugin.core import headings
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.layers.table import Table

_LONGITUDE = ("longitude", "lon", "lng", "long", "longitud", "经度")
_LATITUDE = ("latitude", "lat", "latitud", "纬度")


def located(table: Table) -> Table:
    if table.wkb_type != Qgis.WkbType.NoGeometry:
        return table
    east, north = (headings.matching(table.field_names, names) for names in (_LONGITUDE, _LATITUDE))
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
    return replace(table, crs=QgsCoordinateReferenceSystem("EPSG:4326"), wkb_type=Qgis.WkbType.Point)
