"""A generated grid of square cells."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from qgis.core import Qgis, QgsCoordinateReferenceSystem, QgsGeometry, QgsRectangle

from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.layers import polygons
from foodhierarchy_plugin.layers.plane import Plane
from foodhierarchy_plugin.layers.rows import new_rows
from foodhierarchy_plugin.layers.shapes import polygon_geometries
from foodhierarchy_plugin.layers.table import Table

MOST_CELLS = 2_000_000
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) / 2


def centres_over(xy: np.ndarray, size: float) -> np.ndarray:
    """The centres of the cells that cover the extent of some points, row by row from the north-west."""
    # Cells sit on multiples of their size, so a small change of the extent does not move them.
    first, last = np.floor(np.nanmin(xy, axis=0) / size), np.floor(np.nanmax(xy, axis=0) / size)
    count = np.prod(last - first + 1)
    if count > MOST_CELLS:
        raise InputError(
            f"A cell size of {size:g} m gives {count:,.0f} cells, and the limit is {MOST_CELLS:,}. "
            "Use larger cells or a smaller study area. The size is in metres."
        )
    x, y = np.meshgrid(np.arange(first[0], last[0] + 1), np.arange(last[1], first[1] - 1, -1))
    return (np.column_stack([x.ravel(), y.ravel()]) + 0.5) * size


def centres_in(areas: Sequence[QgsGeometry], size: float) -> np.ndarray:
    """The centres that lie in any of the areas."""
    boxes: list[QgsRectangle] = [area.boundingBox() for area in areas if not area.isEmpty()]
    if not boxes:
        return np.empty((0, 2))
    corners = np.array([(box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()) for box in boxes])
    centres = centres_over(corners.reshape(-1, 2), size)
    return centres[polygons.first_containing(areas, centres) >= 0]


def cells(centres: np.ndarray, size: float, plane: Plane, crs: QgsCoordinateReferenceSystem) -> Table:
    """The squares around centres on the plane, as rows in `crs`."""
    rings = plane.points_to(crs, (centres[:, None] + size * _CORNERS).reshape(-1, 2)).reshape(-1, 5, 2)
    if crs.isGeographic():  # a cell on the antimeridian would otherwise run round the world
        rings = rings - (360, 0) * ((rings - rings[:, :1]) / 360).round()
    return new_rows(polygon_geometries(rings), Qgis.WkbType.Polygon, crs)
