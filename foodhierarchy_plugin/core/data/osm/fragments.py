"""Fragments of road that are cut off from the network. A point snapped to one would seem to reach nothing."""

from __future__ import annotations

import numpy as np
from scipy.sparse import coo_matrix, csgraph

from foodhierarchy_plugin.core import runs
from foodhierarchy_plugin.core.constants import METRES_A_DEGREE
from foodhierarchy_plugin.core.travel.directions import BACKWARD, BOTH, CLOSED, FORWARD
from foodhierarchy_plugin.core.travel.roads import segments

# A gap this narrow is a connection that nobody mapped. Paths lack one more often than streets do.
_STREET_GAP_M, _PATH_GAP_M = 25, 100


def without_fragments(
    degrees: np.ndarray,
    vertex_counts: np.ndarray,
    directions: dict[str, np.ndarray],
    streets: np.ndarray,
    smallest_m: float,
) -> dict[str, np.ndarray]:
    """Each mode's directions, with its fragments closed.

    An island keeps its ways, even if none is open to the mode, so that its people are not snapped across the water.
    """
    points, vertex = np.unique(degrees[:, 0] + 1j * degrees[:, 1], return_inverse=True)
    east = ((points.real - points.real[0] + 180) % 360 - 180) * np.cos(np.radians(np.median(points.imag)))
    xy = np.column_stack([east, points.imag]) * METRES_A_DEGREE
    first, line = runs.steps(vertex_counts)
    ends = np.column_stack([vertex[first], vertex[first + 1]])
    land = _land(xy, ends, streets[line])[vertex[vertex_counts.cumsum() - 1]]
    lengths = np.hypot(*(xy[ends[:, 0]] - xy[ends[:, 1]]).T)
    result = {}
    for mode, own in directions.items():
        is_open = own != CLOSED
        if is_open.any():
            on_trip = _on_round_trips(ends, own[line], lengths, streets[line], smallest_m) & is_open[line]
            kept = np.bincount(line, on_trip, len(own)) > 0
            islands = ~np.isin(land, land[kept])
            own = np.select([kept | (islands & is_open), ~np.isin(land, land[is_open])], [own, BOTH], CLOSED)
        result[mode] = own
    return result


def _pieces(arcs: np.ndarray, count: int, connection: str) -> np.ndarray:
    matrix = coo_matrix((np.ones(len(arcs)), arcs.T), shape=(count, count))
    return csgraph.connected_components(matrix, connection=connection)[1]


def _land(xy: np.ndarray, ends: np.ndarray, streets: np.ndarray) -> np.ndarray:
    """For each vertex, a number that it shares with all that ways of any kind and narrow gaps connect it to."""
    piece = _pieces(ends, len(xy), "weak")
    apart = np.flatnonzero(piece != np.bincount(piece).argmax())
    gap = np.where(np.isin(piece[apart], piece[ends[streets, 0]]), _STREET_GAP_M, _PATH_GAP_M)
    index = segments.index_of(xy[ends].reshape(-1, 4))
    row, near = segments.all_within(index, xy[apart], gap)
    return _pieces(np.vstack([ends, np.column_stack([apart[row], ends[index.rows[near.segment], 0]])]), len(xy), "weak")


def _on_round_trips(
    ends: np.ndarray, directions: np.ndarray, lengths: np.ndarray, streets: np.ndarray, smallest_m: float
) -> np.ndarray:
    """Which segments lie on a trip that starts and ends in pieces of network with at least `smallest_m` of streets.

    A piece is a part in which every point can be reached from every other. The largest always counts.
    """
    arcs = np.vstack([ends[np.isin(directions, (FORWARD, BOTH))], ends[np.isin(directions, (BACKWARD, BOTH)), ::-1]])
    hub = ends.max() + 1
    piece = _pieces(arcs, hub + 1, "strong")
    start, end = piece[ends].T
    within = lengths * (start == end) * (directions != CLOSED)
    street_m = np.bincount(start, within * streets, minlength=hub + 1)
    large = np.flatnonzero((street_m[piece[:hub]] >= smallest_m) | (piece[:hub] == np.bincount(start, within).argmax()))
    # With all large pieces linked to one hub, the one-way roads between them join the hub's piece too.
    spokes = np.column_stack([large, np.full(len(large), hub)])
    piece = _pieces(np.vstack([arcs, spokes, spokes[:, ::-1]]), hub + 1, "strong")
    return (piece[ends] == piece[hub]).all(axis=1)
