"""Questions about the trips from a set of locations to retailers, all answered by the one search."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import numpy as np

from foodhierarchy_plugin.core import threads
from foodhierarchy_plugin.core.network import search, ties, trips
from foodhierarchy_plugin.core.network.graph import Graph, grouped, stable_order
from foodhierarchy_plugin.core.network.ties import Access, Ties
from foodhierarchy_plugin.core.progress import Progress, silent

_BATCHES_PER_CALL = 64
_BLOCK_ROWS = 128


class Coverage:
    """A location that is not on a road gets NaN. A retailer that is not on a road, or has no limit, is left out."""

    def __init__(self, graph: Graph, locations: Ties) -> None:
        self.graph = graph
        self._count = len(locations.link)
        self._rows = _by_link(locations)
        access = ties.leaving(graph, locations.take(self._rows))
        self._origins = trips.Origins(access, *grouped(access.nodes.ravel(), graph.node_count), graph.link_pace)
        self._block_rows = max(_BLOCK_ROWS, np.diff(self._origins.first_at_node).max())

    def sums(
        self,
        retailers: Ties,
        limits: np.ndarray,
        weights: np.ndarray,
        decay: np.ndarray | None = None,
        demand: np.ndarray | None = None,
        progress: Progress = silent,
    ) -> np.ndarray:
        """For each location and each column of `weights`, the sum over the retailers within their limit.

        With `decay` (see the module of that name) a weight falls with the cost of the trip. With `demand`, the
        people at each location, a retailer's weight is first divided among all those in its reach.
        """
        order, batches, destinations, limits = self._batches(retailers, limits)
        given = (
            destinations,
            limits,
            np.ascontiguousarray(weights[order], dtype=float),
            np.empty((0, 4)) if decay is None else decay[order],
            np.empty(0) if demand is None else demand[self._rows].astype(float),
        )
        thread_count, calls = threads.thread_count(), max(1, len(batches) // _BATCHES_PER_CALL)
        calls_done = itertools.count(1)

        def work(thread: int) -> np.ndarray:
            state, buffers = search.new_search(self.graph), self._buffers(search.LANES)
            sums = np.zeros((len(self._rows), weights.shape[1]))
            # Dealing the batches out like cards gives every call and every thread a like share of the large ones.
            for call in range(thread * calls, (thread + 1) * calls):
                hand = batches[call % calls * thread_count + thread :: calls * thread_count].copy()
                trips.add_up(state, self._origins, *given, hand, *buffers, sums)
                progress(next(calls_done) / (calls * thread_count))
            return sums

        return self._for_all_locations(np.add.reduce(threads.in_threads(work, range(thread_count))))

    def nearest(self, retailers: Ties) -> np.ndarray:
        """The cost of the trip to the nearest retailer, however far; infinite if none can be reached."""
        rows, result = _by_link(retailers), np.full(len(self._rows), np.inf)
        if len(rows):
            destinations, state = ties.arriving(self.graph, retailers.take(rows)), search.new_search(self.graph, 1)
            for origins, costs in self._blocks(state, destinations, np.array([np.inf]), 0, len(rows)):
                result[origins] = costs[:, 0]
        return self._for_all_locations(result)

    def pairs(self, retailers: Ties, limits: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Every trip within its retailer's limit, a few at a time: location rows, retailer rows and costs."""
        order, batches, destinations, limits = self._batches(retailers, limits)
        state = search.new_search(self.graph)
        for start, stop in batches.tolist():
            for origins, costs in self._blocks(state, destinations, limits, start, stop):
                row, lane = np.nonzero(costs[:, : stop - start] <= limits[start:stop] + search.SLACK)
                yield self._rows[origins[row]], order[start + lane], costs[row, lane]

    def _batches(self, retailers: Ties, limits: np.ndarray) -> tuple[np.ndarray, np.ndarray, Access, np.ndarray]:
        usable = np.flatnonzero(retailers.on_road & (limits >= 0))
        order, batches = search.batches(retailers.link[usable], limits[usable])
        order = usable[order]
        return order, batches, ties.arriving(self.graph, retailers.take(order)), limits[order].astype(float)

    def _blocks(
        self, state: search.Search, destinations: Access, limits: np.ndarray, start: int, stop: int
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        search.spread(state, destinations, limits, start, stop)
        # Large blocks, since each costs a call from Python.
        rows, block = self._buffers(len(state.blank), 64)
        cursor = 0
        while cursor < state.used[0]:
            count, cursor = trips.trip_costs(state, self._origins, destinations, start, stop, cursor, rows, block)
            yield rows[:count], block[:count]

    def _buffers(self, lanes: int, times: int = 1) -> tuple[np.ndarray, np.ndarray]:
        count = max(self._block_rows, times * _BLOCK_ROWS)
        return np.empty(count, dtype=np.int64), np.empty((count, lanes))

    def _for_all_locations(self, values: np.ndarray) -> np.ndarray:
        result = np.full((self._count, *values.shape[1:]), np.nan)
        result[self._rows] = values
        return result


def _by_link(points: Ties) -> np.ndarray:
    rows = np.flatnonzero(points.on_road)
    return rows[stable_order(points.link[rows])]
