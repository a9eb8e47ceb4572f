"""Many points, lines or polygons at once, from arrays of coordinates."""

from __future__ import annotations

import struct

import numpy as np
from qgis.core import QgsGeometry, QgsPoint

from foodhierarchy_plugin.core import runs

_LITTLE_ENDIAN, _LINE, _POLYGON, _MULTI_LINE, _MULTI_POLYGON = 1, 2, 3, 5, 6
_HEAD = struct.Struct("<BII")
_OF_LINE, _OF_MULTI_LINE = (struct.pack("<BI", _LITTLE_ENDIAN, kind) for kind in (_LINE, _MULTI_LINE))


def line_geometries(vertices: np.ndarray, vertex_counts: np.ndarray) -> list[QgsGeometry]:
    """Each line takes the next so many vertices."""
    raw, ends = vertices.astype("<f8").tobytes(), (vertex_counts.cumsum() * 16).tolist()
    return [
        from_wkb(_HEAD.pack(_LITTLE_ENDIAN, _LINE, count) + raw[end - 16 * count : end])
        for count, end in zip(vertex_counts.tolist(), ends)
    ]


def line_vertices(lines: list[QgsGeometry]) -> tuple[np.ndarray, np.ndarray]:
    """The inverse of `line_geometries`, for flat lines of one part."""
    raw = [line.asWkb().data()[_HEAD.size :] for line in lines]
    return np.frombuffer(b"".join(raw), "<f8").reshape(-1, 2), np.array([len(line) // 16 for line in raw], int)


def polygon_geometries(rings: np.ndarray) -> list[QgsGeometry]:
    """From an array of closed rings with the same number of points."""
    head = struct.pack("<BIII", _LITTLE_ENDIAN, _POLYGON, 1, rings.shape[1])
    raw = np.empty(len(rings), [("head", f"V{len(head)}"), ("ring", "<f8", rings.shape[1:])])
    raw["head"], raw["ring"] = head, rings
    # Taking one shape apart is several times as fast as making each.
    return from_wkb(_HEAD.pack(_LITTLE_ENDIAN, _MULTI_POLYGON, len(rings)) + raw.tobytes()).asGeometryCollection()


def is_plain_line(wkb: bytes) -> bool:
    """Whether it is flat and without curves. It may have parts."""
    return wkb.startswith((_OF_LINE, _OF_MULTI_LINE))


def multi_line(plain_lines: list[bytes]) -> QgsGeometry:
    """One shape with all their parts."""
    count = sum(1 if wkb.startswith(_OF_LINE) else _HEAD.unpack_from(wkb)[2] for wkb in plain_lines)
    parts = b"".join(wkb if wkb.startswith(_OF_LINE) else wkb[_HEAD.size :] for wkb in plain_lines)
    return from_wkb(_HEAD.pack(_LITTLE_ENDIAN, _MULTI_LINE, count) + parts)


def from_wkb(wkb: bytes) -> QgsGeometry:
    """A null geometry for no bytes."""
    shape = QgsGeometry()
    if wkb:
        shape.fromWkb(wkb)
    return shape


def edges_of(shapes: list[QgsGeometry]) -> tuple[np.ndarray, np.ndarray]:
    """x1, y1, x2, y2 of each segment of flat lines or polygons, and the row of its shape."""
    lines: list[QgsGeometry] = []
    rows: list[int] = []
    for row, shape in enumerate(shapes):
        if not shape.isEmpty():
            outline = QgsGeometry(shape.constGet().boundary()) if shape.constGet().dimension() == 2 else shape
            parts = outline.asGeometryCollection() if outline.isMultipart() else [outline]
            lines += parts
            rows += [row] * len(parts)
    vertices, counts = line_vertices(lines)
    first, line = runs.steps(counts)
    return np.hstack([vertices[first], vertices[first + 1]]), np.array(rows, dtype=int)[line]


def point_geometries(xy: np.ndarray) -> list[QgsGeometry]:
    return [QgsGeometry(QgsPoint(x, y)) for x, y in xy.tolist()]
