"""A spatial index of straight segments: a binary tree of boxes over segments in Hilbert order."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba import njit

from foodhierarchy_plugin.core import threads

_LEAF = 8
_HILBERT_SIDE = 1 << 16
_QUERIES_PER_TASK = 16_384


class SegmentIndex(NamedTuple):
    ends: np.ndarray
    """x1, y1, x2, y2 of each segment, in the tree's order."""
    rows: np.ndarray
    """Where each stood in the input."""
    grades: np.ndarray
    """A query can leave out the segments above a grade."""
    boxes: np.ndarray
    """xmin, ymin, -xmax, -ymax and the lowest grade under each tree node. Node i has children 2i and 2i + 1."""


class Nearest(NamedTuple):
    segment: np.ndarray
    """A position in the tree's order, or -1 if none is within the bound."""
    fraction: np.ndarray
    distance: np.ndarray


def index_of(ends: np.ndarray, grades: np.ndarray | None = None) -> SegmentIndex:
    rows = hilbert_order((ends[:, :2] + ends[:, 2:]) / 2)
    ends = ends[rows]
    grades = np.zeros(len(ends)) if grades is None else grades[rows].astype(float)
    starts = np.arange(0, len(ends), _LEAF)
    least, most = np.minimum.reduceat(ends, starts), np.maximum.reduceat(ends, starts)
    corners = np.minimum(least[:, :2], least[:, 2:]), -np.maximum(most[:, :2], most[:, 2:])
    leaves = np.column_stack([*corners, np.minimum.reduceat(grades, starts)])
    width = 1 << (len(leaves) - 1).bit_length()
    boxes = np.full((2 * width, 5), np.inf)
    boxes[width : width + len(leaves)] = leaves
    while width > 1:
        boxes[width // 2 : width] = np.minimum(boxes[width : 2 * width : 2], boxes[width + 1 : 2 * width : 2])
        width //= 2
    return SegmentIndex(ends, rows, grades, boxes)


def index_of_points(xy: np.ndarray) -> SegmentIndex:
    return index_of(np.hstack([xy, xy]))


def nearest(index: SegmentIndex, xy: np.ndarray, within: float | np.ndarray, worst_grade: float = 1e9) -> Nearest:
    """The nearest segment to each point. A point of NaN finds none."""
    xy = np.ascontiguousarray(xy, dtype=float)
    found = Nearest(np.full(len(xy), -1), np.zeros(len(xy)), np.full(len(xy), within, dtype=float))

    def query(rows: slice) -> None:
        _nearest(index.ends, index.grades, index.boxes, float(worst_grade), xy[rows], *(part[rows] for part in found))

    threads.in_threads(query, threads.slices(len(xy), _QUERIES_PER_TASK))
    found.distance[found.segment < 0] = np.inf
    return found


def point_on(index: SegmentIndex, found: Nearest) -> np.ndarray:
    ends = index.ends[found.segment]
    return ends[:, :2] + found.fraction[:, None] * (ends[:, 2:] - ends[:, :2])


def all_within(index: SegmentIndex, xy: np.ndarray, gaps: np.ndarray) -> tuple[np.ndarray, Nearest]:
    """Every pair of a point and a segment within that point's gap: the points' rows, and where on the segments."""
    found = [(np.zeros(0, int), np.zeros(0, int), np.zeros(0), np.zeros(0))]
    for rows in threads.slices(len(xy), 2048):
        row, segment = neighbours(index, np.tile(xy[rows], 2), gaps[rows, None])
        row += rows.start
        start, run = index.ends[segment, :2], index.ends[segment, 2:] - index.ends[segment, :2]
        fraction = (((xy[row] - start) * run).sum(axis=1) / ((run**2).sum(axis=1) + 1e-300)).clip(0, 1)
        distance = np.hypot(*(start + fraction[:, None] * run - xy[row]).T)
        near = distance <= gaps[row]
        found.append((row[near], segment[near], fraction[near], distance[near]))
    row, *where = map(np.concatenate, zip(*found))
    return row, Nearest(*where)


def neighbours(index: SegmentIndex, ends: np.ndarray, gap: float | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a row of `ends` and any segment in a leaf whose box comes within `gap` of it."""
    reach = np.hstack([np.maximum(ends[:, :2], ends[:, 2:]), -np.minimum(ends[:, :2], ends[:, 2:])]) + gap
    query: np.ndarray = np.arange(len(ends))
    node = np.ones_like(query)
    first_leaf = len(index.boxes) // 2
    while len(node) and node[0] < first_leaf:
        query, node = np.repeat(query, 2), (2 * node[:, None] + [0, 1]).ravel()
        overlapping = (index.boxes[node, :4] <= reach[query]).all(axis=1)
        query, node = query[overlapping], node[overlapping]
    other = ((node - first_leaf)[:, None] * _LEAF + np.arange(_LEAF)).ravel()
    real = other < len(index.ends)
    return np.repeat(query, _LEAF)[real], other[real]


def hilbert_order(xy: np.ndarray) -> np.ndarray:
    """An order in which neighbours in the list are neighbours on the map."""
    shifted = xy - xy.min(axis=0)
    cells = (shifted * ((_HILBERT_SIDE - 1) / max(shifted.max(), 1.0))).astype(np.int64, order="C")
    codes = np.zeros(len(xy), dtype=np.int64)
    _hilbert_codes(cells, codes)
    return np.argsort(codes << 31 | np.arange(len(xy)))


@njit(cache=True, nogil=True)
def _hilbert_codes(cells: np.ndarray, codes: np.ndarray) -> None:
    for row in range(len(codes)):
        x, y, side = cells[row, 0], cells[row, 1], _HILBERT_SIDE // 2
        while side:
            right, up = int(x & side > 0), int(y & side > 0)
            codes[row] += side * side * ((3 * right) ^ up)
            if not up:
                x, y = y ^ -right, x ^ -right
            side //= 2


@njit(cache=True, nogil=True, error_model="numpy")
def _nearest(
    ends: np.ndarray,
    grades: np.ndarray,
    boxes: np.ndarray,
    worst_grade: float,
    xy: np.ndarray,
    segment: np.ndarray,
    fraction: np.ndarray,
    distance: np.ndarray,
) -> None:
    first_leaf = len(boxes) // 2
    waiting, waiting_gap = np.empty(64, np.int64), np.empty(64)
    for row in range(len(xy)):
        x, y = xy[row, 0], xy[row, 1]
        best = (distance[row] + 1e-6) ** 2
        waiting[0], waiting_gap[0] = 1, 0.0
        depth = int(x == x)
        while depth:
            depth -= 1
            node = waiting[depth]
            if waiting_gap[depth] >= best:
                continue
            if node < first_leaf:
                for child in range(2 * node, 2 * node + 2):
                    gap_x = max(boxes[child, 0] - x, max(x + boxes[child, 2], 0.0))
                    gap_y = max(boxes[child, 1] - y, max(y + boxes[child, 3], 0.0))
                    waiting[depth] = child
                    waiting_gap[depth] = gap_x * gap_x + gap_y * gap_y if boxes[child, 4] <= worst_grade else np.inf
                    depth += 1
                if waiting_gap[depth - 1] > waiting_gap[depth - 2]:  # the nearer child goes first
                    waiting[depth - 1], waiting[depth - 2] = waiting[depth - 2], waiting[depth - 1]
                    waiting_gap[depth - 1], waiting_gap[depth - 2] = waiting_gap[depth - 2], waiting_gap[depth - 1]
                continue
            start = (node - first_leaf) * _LEAF
            for candidate in range(start, min(start + _LEAF, len(ends))):
                run_x, run_y = ends[candidate, 2] - ends[candidate, 0], ends[candidate, 3] - ends[candidate, 1]
                to_x, to_y = x - ends[candidate, 0], y - ends[candidate, 1]
                along = min(max((to_x * run_x + to_y * run_y) / (run_x * run_x + run_y * run_y + 1e-300), 0.0), 1.0)
                squared = (to_x - along * run_x) ** 2 + (to_y - along * run_y) ** 2
                if squared < best and grades[candidate] <= worst_grade:
                    best, segment[row], fraction[row] = squared, candidate, along
        distance[row] = np.sqrt(best)
