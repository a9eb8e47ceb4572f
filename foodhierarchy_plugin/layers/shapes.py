"""Many lines or polygons at once, from arrays of coordinates."""

from __future__ import annotations

import struct

import numpy as np
from qgis.core import QgsGeometry

_LITTLE_ENDIAN, _LINE, _POLYGON = 1, 2, 3


def line_geometries(vertices: np.ndarray, vertex_counts: np.ndarray) -> list[QgsGeometry]:
    """Each line takes the next so many vertices."""
    raw, ends = vertices.astype("<f8").tobytes(), (vertex_counts.cumsum() * 16).tolist()
    return [
        _from_wkb(struct.pack("<BII", _LITTLE_ENDIAN, _LINE, count) + raw[end - 16 * count : end])
        for count, end in zip(vertex_counts.tolist(), ends)
    ]


def polygon_geometries(rings: np.ndarray) -> list[QgsGeometry]:
    """From an array of closed rings with the same number of points."""
    head = struct.pack("<BIII", _LITTLE_ENDIAN, _POLYGON, 1, rings.shape[1])
    return [_from_wkb(head + ring.tobytes()) for ring in rings.astype("<f8")]


def _from_wkb(wkb: bytes) -> QgsGeometry:
    shape = QgsGeometry()
    shape.fromWkb(wkb)
    return shape
