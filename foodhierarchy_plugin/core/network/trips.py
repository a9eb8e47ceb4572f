"""Kernels that turn a finished search into the cost of whole trips, from locations to destinations."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba import njit

from foodhierarchy_plugin.core.network.search import SLACK, Search, spread
from foodhierarchy_plugin.core.network.ties import SAME_SPOT_METRES, Access


class Origins(NamedTuple):
    """The locations, listed under both nodes of their link."""

    access: Access
    first_at_node: np.ndarray
    at_nodes: np.ndarray
    link_pace: np.ndarray


@njit(cache=True, nogil=True)
def _along(metres: float, forward_pace: float, backward_pace: float) -> float:
    """The cost of a trip that stays on one link."""
    pace = forward_pace if metres > 0 else backward_pace
    return 0.0 if abs(metres) <= SAME_SPOT_METRES and pace == np.inf else abs(metres) * pace


@njit(cache=True, nogil=True)
def trip_costs(
    search: Search,
    origins: Origins,
    destinations: Access,
    start: int,
    stop: int,
    cursor: int,
    rows: np.ndarray,
    block: np.ndarray,
) -> tuple[int, int]:
    """Fill `rows` with locations near the last search, and `block` with their cost to each lane's destination.

    Begins at the slot `cursor`. Returns how many it gave, and the slot at which to go on when `rows` is full.
    """
    slot, costs, lanes = search.slot, search.costs, search.costs.shape[1]
    link, offset, leg, nodes, exits = origins.access
    first_at_node, at_nodes, pace = origins.first_at_node, origins.at_nodes, origins.link_pace
    first_link, last_link = destinations.link[start], destinations.link[stop - 1]
    count = 0
    while cursor < search.used[0]:
        node = search.node_in_slot[cursor]
        if count + first_at_node[node + 1] - first_at_node[node] > len(rows):
            break
        for position in range(first_at_node[node], first_at_node[node + 1]):
            origin, side = at_nodes[position] >> 1, at_nodes[position] & 1
            other = slot[nodes[origin, 1 - side]]
            if side and other >= 0:
                continue  # it is listed under its other node too
            here, there = np.uint32(cursor), np.uint32(max(other, 0))
            to_here, to_there = exits[origin, side], exits[origin, 1 - side] if other >= 0 else np.inf
            row = np.uint32(count)
            for k in range(lanes):
                one, another = costs[here, k] + to_here, costs[there, k] + to_there
                block[row, k] = one if one < another else another
            own = link[origin]
            if first_link <= own <= last_link:
                low, high = start, stop  # the destinations are sorted by link
                while low < high:
                    middle = (low + high) >> 1
                    low, high = (middle + 1, high) if destinations.link[middle] < own else (low, middle)
                while low < stop and destinations.link[low] == own:
                    on_road = _along(destinations.offset[low] - offset[origin], pace[own, 0], pace[own, 1])
                    lane = (low - start) % lanes
                    block[row, lane] = min(block[row, lane], leg[origin] + on_road + destinations.leg[low])
                    low += 1
            rows[count] = origin
            count += 1
        cursor += 1
    return count, cursor


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "nsz"})
def add_up(
    search: Search,
    origins: Origins,
    destinations: Access,
    limits: np.ndarray,
    weights: np.ndarray,
    decay: np.ndarray,
    demand: np.ndarray,
    batches: np.ndarray,
    rows: np.ndarray,
    block: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add to each location's `sums` the weights of the destinations in its reach. See `Coverage.sums`."""
    lanes, columns = block.shape[1], weights.shape[1]
    limit, served, lane_weights = np.empty(lanes), np.empty(lanes), np.empty((columns, lanes))
    active = np.empty(columns, np.int64)
    for batch in range(len(batches)):
        start, stop = batches[batch, 0], batches[batch, 1]
        spread(search, destinations, limits, start, stop)
        for k in range(lanes):
            limit[k] = limits[start + k] + SLACK if start + k < stop else -1.0
            served[k] = 0.0 if len(demand) else 1.0
        for counting_demand in range(int(len(demand) > 0), -1, -1):
            active_count = 0
            for column in range(columns):
                needed = False
                for k in range(lanes):
                    weight = weights[start + k, column] / served[k] if start + k < stop and served[k] > 0 else 0.0
                    lane_weights[active_count, k] = weight
                    needed |= weight != 0
                active[active_count] = column
                active_count += needed
            cursor = 0
            while cursor < search.used[0]:
                count, cursor = trip_costs(search, origins, destinations, start, stop, cursor, rows, block)
                for row in range(count):
                    if len(decay):
                        for k in range(lanes):
                            cost, terms = block[row, k], start + k
                            block[row, k] = 0.0
                            if cost <= limit[k]:
                                exponent = (decay[terms, 0] + decay[terms, 1] * cost) * cost
                                if cost > decay[terms, 3]:
                                    exponent += decay[terms, 2] * np.log(cost / decay[terms, 3])
                                block[row, k] = np.exp(-exponent)
                    else:
                        for k in range(lanes):
                            block[row, k] = 1.0 if block[row, k] <= limit[k] else 0.0
                    if counting_demand:
                        for k in range(lanes):
                            served[k] += block[row, k] * demand[rows[row]]
                    for place in range(active_count):
                        total = 0.0
                        for k in range(lanes):
                            total += block[row, k] * lane_weights[place, k]
                        sums[rows[row], active[place]] += total
