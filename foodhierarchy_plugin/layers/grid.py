"""A generated grid of square cells."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from osgeo import gdal
from qgis.core import Qgis, QgsCoordinateReferenceSystem, QgsGeometry, QgsRectangle

from foodhierarchy_plugin.core import threads
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.layers import polygons
from foodhierarchy_plugin.layers.plane import Plane
from foodhierarchy_plugin.layers.rows import blank_rows, new_rows
from foodhierarchy_plugin.layers.shapes import polygon_geometries
from foodhierarchy_plugin.layers.table import Table

MOST_CELLS = 2_000_000
_NAME, _CELLS_AT_ONCE = "the generated grid", 4096
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2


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


@dataclass
class Grid:
    """Square cells around centres on the plane, shown in `crs`."""

    centres: np.ndarray
    size: float
    plane: Plane
    crs: QgsCoordinateReferenceSystem

    def squares(self) -> Iterator[list[QgsGeometry]]:
        """A few at a time."""
        for rows in threads.slices(len(self.centres), _CELLS_AT_ONCE):
            # Neighbours share their corners, which are then converted once.
            steps = (self.centres[rows, None] / self.size + _CORNERS).round().astype(np.int64)
            keys, corner = np.unique((steps[..., 0] << 32) + steps[..., 1], return_inverse=True)
            xy = np.column_stack([(keys + (1 << 31)) >> 32, keys.astype(np.int32)]) * self.size
            rings = self.plane.points_to(self.crs, xy)[corner.reshape(-1, 4)[:, [0, 1, 2, 3, 0]]]
            if self.crs.isGeographic():  # a cell on the antimeridian would otherwise run round the world
                rings = rings - (360, 0) * ((rings - rings[:, :1]) / 360).round()
            yield polygon_geometries(rings)

    def table(self) -> Table:
        rows = new_rows([square for some in self.squares() for square in some], Qgis.WkbType.Polygon, self.crs)
        return replace(rows, name=_NAME)

    def blank_table(self) -> Table:
        """For an output that takes the `squares` as a stream."""
        return replace(blank_rows(len(self.centres)), name=_NAME, crs=self.crs, wkb_type=Qgis.WkbType.Polygon)

    def geotiff(self, values: np.ndarray, title: str) -> bytes:
        """In the plane's own CRS, where a pixel is exactly a cell. NaN stands for no value."""
        column, row = np.floor(self.centres / self.size).astype(int).T
        pixels = np.full((np.ptp(row) + 1, np.ptp(column) + 1), np.nan, dtype=np.float32)
        pixels[row.max() - row, column - column.min()] = values
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "grid.tif"
            raster = gdal.GetDriverByName("GTiff").Create(
                str(path), *pixels.shape[::-1], 1, gdal.GDT_Float32, ["COMPRESS=DEFLATE"]
            )
            raster.SetGeoTransform([column.min() * self.size, self.size, 0, (row.max() + 1) * self.size, 0, -self.size])
            raster.SetProjection(self.plane.crs.toWkt(Qgis.CrsWktVariant.PreferredGdal))
            raster.GetRasterBand(1).SetDescription(title)
            raster.GetRasterBand(1).SetNoDataValue(np.nan)
            raster.GetRasterBand(1).WriteRaster(0, 0, *pixels.shape[::-1], pixels.tobytes())
            del raster  # writes the file
            return path.read_bytes()
