"""From the vertices and directed edges of QGIS's graph to links between junctions."""

from __future__ import annotations

import numpy as np
from numba import njit

from foodhierarchy_plugin.core import runs
from foodhierarchy_plugin.core.constants import SAME_VERTEX_METRES
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.travel.kinds import NO_ENTRY, REMOVED, level_of
from foodhierarchy_plugin.core.travel.roads import cuts, gaps, pieces, segments
from foodhierarchy_plugin.core.travel.roads.graph import LAST_RESORT, Graph, grouped, stable_order


def build(
    xy: np.ndarray,
    edges: np.ndarray,
    lengths: np.ndarray,
    costs: np.ndarray,
    leg_pace: float,
    kinds: np.ndarray | None = None,
) -> Graph:
    """`edges` holds the origin and destination vertex of each directed edge."""
    kinds = np.zeros(len(edges), dtype=np.int64) if kinds is None else kinds
    roads = _undirected(_first_at_same_position(xy)[edges], lengths, costs, kinds, len(xy))
    if not len(roads.ends):
        raise InputError("The road network has no line that can be travelled. Check its geometries and speeds.")
    ends, lengths, pace, kinds = gaps.closed(xy, roads)
    # Half-edge 2s runs along segment s, and 2s + 1 against it.
    origin, half_pace = ends.ravel(), pace.ravel()
    walked, starts = _walk_links(origin, half_pace, kinds, len(xy))
    lasts = np.append(starts[1:], len(walked)) - 1
    link_of_step = runs.owners(lasts - starts + 1)
    span = _spans(lengths[walked // 2], starts, link_of_step)

    vertices, link_nodes = np.unique([origin[walked[starts]], origin[walked[lasts] ^ 1]], return_inverse=True)
    link_nodes = np.argsort(segments.hilbert_order(xy[vertices]))[link_nodes.reshape(2, -1).T]
    order = np.argsort(link_nodes[:, 0], kind="stable")
    link_nodes, link_length = np.ascontiguousarray(link_nodes[order]), span[lasts[order], 1]
    link_pace = half_pace[walked[starts[order], None] ^ [0, 1]]
    link_of_step = np.argsort(order)[link_of_step]

    link_kind, passable = kinds[walked[starts[order]] // 2], np.isfinite(link_pace)
    piece, grade = pieces.pieces_and_grades(
        link_nodes, link_length, link_nodes[passable], link_nodes[:, ::-1][passable]
    )
    grade[link_kind & (NO_ENTRY | REMOVED) > 0] = LAST_RESORT
    passable[link_kind & REMOVED > 0] = False
    del roads, lengths, pace, half_pace, kinds  # a run's memory peaks in the index
    arc_origin, arc_target = link_nodes[passable], link_nodes[:, ::-1][passable]
    first_arc, arcs = grouped(arc_target, len(vertices))
    index = segments.index_of(xy[origin[walked[:, None] ^ [0, 1]]].reshape(-1, 4), grade[link_of_step])
    segment_link = link_of_step[index.rows]
    piece_share = np.bincount(piece, link_length) / link_length.sum()
    unjoined = pieces.unjoined(index, piece[segment_link], piece_share, level_of(link_kind)[segment_link])
    return Graph(
        link_nodes=link_nodes,
        link_length=link_length,
        link_pace=link_pace,
        first_arc=first_arc,
        arc_origin=arc_origin[arcs],
        arc_cost=(link_pace * link_length[:, None])[passable][arcs],
        index=index,
        segment_link=segment_link,
        segment_span=span[index.rows],
        cuts=cuts.cut_points(index.ends, xy[vertices], np.bincount(origin)[vertices]),
        leg_pace=leg_pace,
        piece_count=len(piece_share),
        largest_piece_share=float(piece_share.max()),
        unjoined_piece_count=len(unjoined),
        unjoined_share=float(piece_share[unjoined].sum()),
    )


def _first_at_same_position(xy: np.ndarray) -> np.ndarray:
    """For each vertex. A junction comes once from each part in which the graph was built."""
    position = np.zeros(len(xy), dtype=np.int64)
    for axis in xy.T:
        order = np.argsort(axis)
        order = order[stable_order(position[order])]
        apart = (np.diff(axis[order]) > SAME_VERTEX_METRES) | (np.diff(position[order]) > 0)
        position[order] = np.append(0, apart.cumsum())
    first, rows = grouped(position, position.max(initial=0) + 1)
    return rows[first[position]]


def _undirected(
    edges: np.ndarray, lengths: np.ndarray, costs: np.ndarray, kinds: np.ndarray, vertex_count: int
) -> gaps.Segments:
    """One segment for all the edges of one kind between two vertices, with the best pace in each direction."""
    usable = np.flatnonzero(np.isfinite(costs) & (lengths > 0) & (edges[:, 0] != edges[:, 1]))
    keys = ((np.minimum(*edges.T) * vertex_count + np.maximum(*edges.T)) << 8 | kinds & 255)[usable]
    order = keys.argsort(kind="stable")
    is_first, usable = np.diff(keys[order], prepend=-1) > 0, usable[order]
    del keys, order
    first, side = usable[is_first], 2 * (is_first.cumsum() - 1) + (edges[:, 0] > edges[:, 1])[usable]
    pace = np.full((len(first), 2), np.inf)
    np.minimum.at(pace.ravel(), side, costs[usable] / lengths[usable])
    return gaps.Segments(np.sort(edges[first], axis=1), lengths[first], pace, kinds[first].astype(np.int64))


def _walk_links(
    origin: np.ndarray, pace: np.ndarray, kinds: np.ndarray, vertex_count: int
) -> tuple[np.ndarray, np.ndarray]:
    """One half-edge of each segment, link after link, and where in that list each link starts."""
    first, leaving = grouped(origin, vertex_count)
    bends = first[:-1][np.diff(first) == 2]
    one, other = leaving[bends], leaving[bends + 1]
    # A link keeps one pace throughout, so it ends where the speed, the direction or the kind changes.
    alike = np.isclose(pace[one ^ 1], pace[other], 1e-12, 0) & np.isclose(pace[other ^ 1], pace[one], 1e-12, 0)
    alike &= kinds[one >> 1] == kinds[other >> 1]
    onward = np.full(len(origin), -1)
    onward[one[alike] ^ 1], onward[other[alike] ^ 1] = other[alike], one[alike]

    # The second list finds rings that have no junction at all.
    beginnings = np.append(np.flatnonzero(onward < 0) ^ 1, np.arange(0, len(origin), 2))
    walked, is_start, seen = np.empty(len(origin) // 2, np.int64), *np.zeros((2, len(origin) // 2), bool)
    _follow(onward, beginnings, seen, walked, is_start)
    return walked, np.flatnonzero(is_start)


@njit(cache=True, nogil=True)
def _follow(
    onward: np.ndarray, beginnings: np.ndarray, seen: np.ndarray, walked: np.ndarray, is_start: np.ndarray
) -> None:
    count = 0
    for beginning in beginnings:
        step = beginning
        while step >= 0 and not seen[step >> 1]:
            seen[step >> 1], walked[count], is_start[count] = True, step, step == beginning
            count += 1
            step = onward[step]


def _spans(lengths: np.ndarray, starts: np.ndarray, link_of_step: np.ndarray) -> np.ndarray:
    # Taking each link's length off again keeps the running sum small, and with it the rounding error.
    steps = lengths.copy()
    steps[starts[1:]] -= np.add.reduceat(lengths, starts)[:-1]
    reached = np.cumsum(steps)
    reached -= (reached[starts] - lengths[starts])[link_of_step]
    return np.column_stack([reached - lengths, reached])
