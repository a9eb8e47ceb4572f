"""A road layer to the vertices and edges of QGIS's own network graph."""

from __future__ import annotations

import hashlib
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from qgis.analysis import (
    QgsGraph,
    QgsGraphBuilder,
    QgsGraphEdge,
    QgsGraphVertex,
    QgsNetworkDistanceStrategy,
    QgsNetworkSpeedStrategy,
    QgsVectorLayerDirector,
)
from qgis.core import Qgis, QgsFeedback, QgsPointXY, QgsProviderRegistry, QgsVectorDataProvider

from foodhierarchy_plugin import about
from foodhierarchy_plugin.core import threads
from foodhierarchy_plugin.core.constants import SAME_VERTEX_METRES
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.progress import Progress, part
from foodhierarchy_plugin.core.travel.directions import BACKWARD, CLOSED, FORWARD
from foodhierarchy_plugin.core.travel.travel import Edges, Unit
from foodhierarchy_plugin.layers import shapes
from foodhierarchy_plugin.layers.plane import Plane
from foodhierarchy_plugin.layers.projection import shapes_in
from foodhierarchy_plugin.layers.rows import reshaped
from foodhierarchy_plugin.layers.table import Table

# Raise this whenever the same roads would give another cached graph.
GRAPH_FORMAT = 3
_BUNDLE, _PARTS_AHEAD = 100, 8
_POLL_SECONDS = 0.1
_CHUNK = 20_000


@dataclass
class Lines:
    """A layer of roads, with each row's direction, its cost per metre, and its kind (see `core.travel.kinds`)."""

    table: Table
    directions: np.ndarray
    paces: np.ndarray
    kinds: np.ndarray

    def take(self, rows: np.ndarray) -> Lines:
        return Lines(self.table.take(rows), self.directions[rows], self.paces[rows], self.kinds[rows])


@dataclass(frozen=True)
class Rules:
    mode: str
    unit: Unit
    leg_pace: float
    """The cost of a metre of the straight walk between a point and the road."""
    tolerance: float
    """The native network tools' topology tolerance, in metres."""


def fingerprint(lines: Lines, rules: Rules, plane: Plane) -> str:
    """A hash of everything that the graph depends on."""
    versions, operations = (GRAPH_FORMAT, about.version(), Qgis.version()), plane.context.coordinateOperations()
    settings = (versions, rules.leg_pace, rules.tolerance, plane.centre, operations, lines.table.crs.toWkt())
    digest = hashlib.sha256(repr(settings).encode())
    for column in (lines.directions, lines.paces, lines.kinds):
        digest.update(column.astype(float).tobytes())
    digest.update(b"|".join(lines.table.wkb))
    return digest.hexdigest()[:32]


def graph_arrays(lines: Lines, rules: Rules, plane: Plane, progress: Progress) -> Edges:
    """In parts, which the worker joins. `progress` may raise to cancel."""
    rows = np.flatnonzero(lines.directions != CLOSED)
    if not len(rows):
        raise InputError(
            f"“{lines.table.name}” has no road that is open to {rules.mode}. Choose another layer or TRAVEL."
        )
    # QGIS's builder slows down as its index of vertices grows. Only a tolerance needs them all in one.
    is_one_part = rules.tolerance > SAME_VERTEX_METRES
    if not is_one_part:
        rows = rows[np.lexsort((lines.paces[rows], lines.kinds[rows], lines.directions[rows]))]
    parts = [_bundles(lines, rows[own]) for own in threads.slices(len(rows), len(rows) if is_one_part else _BUNDLE)]
    vertices, edges, known = [], [], 0
    for bundles, (xy, table) in zip(parts, _built_parts(lines.table, parts, rules, plane, progress)):
        number = (table[:, 2] / np.maximum(table[:, 3], 1e-300)).round().clip(1, len(bundles)).astype(int)
        table[:, 3] = np.array([bundle[0] for bundle in bundles])[number - 1]
        table[:, :2] += known
        known += len(xy)
        vertices.append(xy)
        edges.append(table)
    table = np.vstack(edges)
    way = lines.directions[table[:, 3].astype(int)]
    table = np.vstack([table[way != BACKWARD], table[way != FORWARD][:, [1, 0, 2, 3]]])
    line = table[:, 3].astype(np.int64)
    return {
        "xy": np.vstack(vertices),
        "edges": table[:, :2].astype(np.int32),
        "lengths": table[:, 2].copy(),
        "costs": table[:, 2] * lines.paces[line],
        "kinds": lines.kinds.astype(np.int16)[line],
        "leg_pace": rules.leg_pace,
    }


def _bundles(lines: Lines, rows: np.ndarray) -> list[np.ndarray]:
    """Short runs of rows that are travelled alike. Each goes to QGIS as one shape, which spares most calls."""
    is_first = np.arange(1, len(rows)) % _BUNDLE == 0
    for column in (lines.directions, lines.paces, lines.kinds):
        is_first |= np.diff(column[rows]) != 0
    return np.split(rows, np.flatnonzero(is_first) + 1)


def _built_parts(
    table: Table, parts: list[list[np.ndarray]], rules: Rules, plane: Plane, progress: Progress
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """QGIS builds on other threads, while this one prepares the next parts and copies the finished."""
    begun: deque[_Part] = deque()
    stopping, count = QgsFeedback(), len(parts)
    with ThreadPoolExecutor(threads.thread_count()) as pool:
        try:
            for done, bundles in enumerate(parts):
                own_progress = part(progress, done / count, (done + 1) / count)
                source = _plain_source(table, bundles, plane, part(own_progress, 0, 0.2))
                begun.append(_Part(source, rules, plane))
                begun[-1].start(pool, stopping)
                while len(begun) > _PARTS_AHEAD or (begun and done == count - 1):
                    yield begun[0].copied(part(own_progress, 0.2, 1))
                    begun.popleft()
        finally:
            stopping.cancel()


class _Part:
    """Some lines, built as drawn. Their other direction is added afterwards, which halves the copying."""

    def __init__(self, source: QgsVectorDataProvider, rules: Rules, plane: Plane) -> None:
        self._source, self._are_alike = source, source.featureCount() == 1
        self._director = QgsVectorLayerDirector(
            self._source, -1, "", "", "", QgsVectorLayerDirector.Direction.DirectionForward
        )
        self._director.addStrategy(QgsNetworkDistanceStrategy())
        if not self._are_alike:
            # An edge does not know its bundle. With that one's number as the speed, length over time gives it.
            self._director.addStrategy(QgsNetworkSpeedStrategy(0, 0, 1))
        self._builder = QgsGraphBuilder(plane.crs, False, max(rules.tolerance, SAME_VERTEX_METRES), "EPSG:7030")

    def start(self, pool: ThreadPoolExecutor, feedback: QgsFeedback) -> None:
        self._feedback, self._building = feedback, pool.submit(self._director.makeGraph, self._builder, [], feedback)

    def copied(self, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
        while wait([self._building], _POLL_SECONDS).not_done:
            progress(0.7 * self._feedback.progress() / 100)
        self._building.result()
        return _copied(self._builder.takeGraph(), self._are_alike, part(progress, 0.7, 1))


def _plain_source(table: Table, bundles: list[np.ndarray], plane: Plane, progress: Progress) -> QgsVectorDataProvider:
    """The bundles on the plane, and numbered. A whole layer with a CRS would be slow to make, and is not needed."""
    source = QgsProviderRegistry.instance().createProvider("memory", "MultiLineString?crs=&field=number:double")
    for some in threads.slices(len(bundles), _BUNDLE):
        joined = [shapes.multi_line(_plain_lines(table, bundle, plane)) for bundle in bundles[some]]
        rows = reshaped(table.take([bundle[0] for bundle in bundles[some]]), joined, Qgis.WkbType.MultiLineString)
        for number, (feature, shape) in enumerate(zip(rows.features, plane.geometries(rows)), some.start + 1):
            feature.setGeometry(shape)
            feature.setAttributes([float(number)])
        source.addFeatures(rows.features)
        progress(some.stop / len(bundles))
    return source


def _plain_lines(table: Table, rows: np.ndarray, plane: Plane) -> list[bytes]:
    """Flat and without curves, which the director would skip. Other shapes are left out."""
    wkb = [table.wkb[row] for row in rows.tolist()]
    if not all(map(shapes.is_plain_line, wkb)):
        wkb = [shape.asWkb().data() for shape in shapes_in(table.take(rows), table.crs, plane.context)]
    return list(filter(shapes.is_plain_line, wkb))


def _copied(graph: QgsGraph, are_alike: bool, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
    """The vertices, and for each edge its two ends, its length and its time."""
    xy, table = np.empty((graph.vertexCount(), 2)), np.empty((graph.edgeCount(), 4))
    for rows in threads.slices(len(xy), _CHUNK):
        points = list(map(QgsGraphVertex.point, map(graph.vertex, range(rows.start, rows.stop))))
        xy[rows, 0], xy[rows, 1] = list(map(QgsPointXY.x, points)), list(map(QgsPointXY.y, points))
        progress(0.3 * rows.stop / len(xy))
    for rows in threads.slices(len(table), _CHUNK):
        edges = list(map(graph.edge, range(rows.start, rows.stop)))
        table[rows, 0], table[rows, 1] = (
            list(map(QgsGraphEdge.fromVertex, edges)),
            list(map(QgsGraphEdge.toVertex, edges)),
        )
        table[rows, 2] = list(map(QgsGraphEdge.cost, edges, repeat(0)))
        table[rows, 3] = table[rows, 2] if are_alike else list(map(QgsGraphEdge.cost, edges, repeat(1)))
        progress(0.3 + 0.7 * rows.stop / len(table))
    return xy, table
