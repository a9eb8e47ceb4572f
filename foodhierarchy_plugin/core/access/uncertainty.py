"""What doubt about the retailers' reaches does to each location's count."""

from __future__ import annotations

import functools
from typing import TypedDict

import numpy as np
from numba import njit

from foodhierarchy_plugin.core import threads
from foodhierarchy_plugin.core.access.draws import DRAWS, Uncertainty, interval
from foodhierarchy_plugin.core.progress import Progress, part, silent
from foodhierarchy_plugin.core.travel.router import LANES, Block, Router, add_at_locations, limits_by_lane

_ROUNDING = 1e-7
"""Draws have single precision. A trip of exactly a certain radius must still count."""
# A draw is compared in 16-bit steps of its retailer's longest one, in rows that fill whole SIMD registers.
_STEPS, _PADDED = 32767, 256
_BATCHES_IN_16_BITS = 65535 // LANES


class Summary(TypedDict):
    """For each location; NaN where it is not routable."""

    expected: np.ndarray
    low: np.ndarray
    high: np.ndarray
    none: np.ndarray
    """The chance of having nothing in reach."""
    by_group: np.ndarray
    """The expected count of each group."""
    counts: np.ndarray


def counts(
    router: Router, draws: np.ndarray, weights: np.ndarray | None = None, progress: Progress = silent
) -> np.ndarray:
    """By location and draw, the sum of the weights in reach. NaN where a location is not routable."""
    weights = np.ones(len(draws)) if weights is None else weights
    return _counted(router, draws, weights, np.empty((len(draws), 0)), progress)[0]


def summary(
    router: Router,
    uncertainty: Uncertainty,
    weights: np.ndarray,
    groups: np.ndarray,
    progress: Progress = silent,
) -> Summary:
    """`groups` has a yes/no column for each group of retailers."""
    draws, levels = uncertainty["draws"], uncertainty["levels"]
    columns = weights[:, None] * np.column_stack([np.ones(len(draws)), groups])
    drawn, means = _counted(router, draws, weights, columns, part(progress, 0, 0.5 if levels else 1))
    if levels:
        means[:] = 0
        for limit, chances in zip(levels[0], levels[1].T):
            limits = np.where((chances > 0) & ~np.isnan(draws[:, 0]), limit, np.nan)
            means += router.sum_at_locations(limits, columns * chances[:, None], progress=part(progress, 0.5, 1))
    expected, (low, high) = means[:, 0], interval(drawn)
    return Summary(
        expected=expected,
        # A chance under 2.5% lifts the mean above an interval of 0 to 0.
        low=np.minimum(low, expected),
        high=np.maximum(high, expected),
        none=np.where(router.routable_locations, (drawn == 0).mean(axis=1), np.nan),
        by_group=means[:, 1:],
        counts=drawn,
    )


def _counted(
    router: Router, draws: np.ndarray, weights: np.ndarray, columns: np.ndarray, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """The sums of `weights` in each draw, and the mean sums of each of the `columns`."""
    longest, columns = draws.max(axis=1), np.ascontiguousarray(columns, float)
    steps, limits = _steps(draws, longest), longest.astype(float) * (1 + _ROUNDING)
    # The time goes into fetching each location's sums from memory, so plain counts get half the bytes.
    weights = weights.astype(np.uint16 if np.isin(weights, (0, 1)).all() else np.float32)
    every_batch, thread_count, size = router.batches(limits), threads.thread_count(), len(router.routable_locations)

    def work(thread: int) -> tuple[np.ndarray, np.ndarray]:
        own = every_batch[thread::thread_count]
        sums, means = np.zeros((size, DRAWS), np.float32), np.zeros((size, columns.shape[1]))
        for some in threads.slices(len(own), _BATCHES_IN_16_BITS):
            batches, subtotals = own[some].copy(), np.zeros((size, _PADDED), weights.dtype)
            lane_limits = limits_by_lane(batches, limits)
            for number, block in enumerate(router.blocks(batches, limits)):
                _add_draws(block, lane_limits, steps, weights, subtotals)
                add_at_locations(block, columns, means)
                if not thread and not number % 64:
                    progress((some.start + block.batch[-1]) / len(own))
            sums += subtotals[:, :DRAWS]
        return sums, means

    sums, means = (functools.reduce(np.add, parts) for parts in zip(*threads.in_threads(work, range(thread_count))))
    sums[~router.routable_locations] = means[~router.routable_locations] = np.nan
    return sums, means / DRAWS


def _steps(draws: np.ndarray, longest: np.ndarray) -> np.ndarray:
    steps = np.full((len(draws), _PADDED), -1, np.int16)
    for rows in threads.slices(len(draws), 1000):
        steps[rows, :DRAWS] = np.fmax(draws[rows] * (_STEPS / np.maximum(longest[rows, None], 1e-9)) + 0.5, 0)
    return steps


@njit(cache=True, nogil=True, error_model="numpy")
def _add_draws(block: Block, limits: np.ndarray, steps: np.ndarray, weights: np.ndarray, sums: np.ndarray) -> None:
    """Also replaces each cost with the number of draws in which its trip is in reach."""
    costs = block.costs
    for row in range(len(costs)):
        batch, location = np.uint32(block.batch[row]), np.uint32(block.locations[row])
        for lane in range(LANES):
            reached = np.int16(0)
            if costs[row, lane] <= limits[batch, lane]:
                own = np.uint32(block.batches[batch, lane])
                step, weight = np.int16(costs[row, lane] / limits[batch, lane] * _STEPS), weights[own]
                for draw in range(_PADDED):
                    within = np.int16(step <= steps[own, draw])
                    sums[location, draw] += within * weight
                    reached = np.int16(reached + within)
            costs[row, lane] = reached
