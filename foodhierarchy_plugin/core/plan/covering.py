"""The maximal covering problem: choose some columns of a 0/1 matrix so that the rows they cover weigh the most.

SciPy's HiGHS takes no starting answer. So the greedy one, with a Lagrangian bound, is used to rule out every column
that cannot be in a better answer, and HiGHS searches what is left.
"""

from __future__ import annotations

import time
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from foodhierarchy_plugin.core.progress import Progress, silent

# Answers that differ by less than this share are equally good.
_PRECISION = 1e-9
_MOST_STEPS = 3000
_STEPS_PER_ROUND = 40
_SMALLEST_STEP = 0.004
_SHAKES = 100
# In entries of the matrix. Above the second, HiGHS would take gigabytes and find nothing in any usual time limit.
_QUICK_FOR_HIGHS, _MOST_FOR_HIGHS = 200_000, 10_000_000


@dataclass
class Cover:
    chosen: np.ndarray
    """Fewer than were asked for if more would add nothing."""
    value: float
    bound: float
    """No choice is worth more."""
    greedy_value: float


class Problem:
    """Rows that the same columns cover are one row here, and `columns` are the caller's numbers of those kept."""

    def __init__(self, covers: sparse.csc_matrix, weights: np.ndarray, columns: np.ndarray) -> None:
        by_row = covers.tocsr()
        # Two independent sums of 52 random bits tell sets of columns apart.
        marks = np.ascontiguousarray(by_row @ np.random.default_rng(0).uniform(1, 2, (len(columns), 2)))
        _, first, self.row_of = np.unique(marks.view(complex).ravel(), return_index=True, return_inverse=True)
        self.by_row = by_row[first]
        self.by_column = self.by_row.T.tocsr()
        self.weights = np.bincount(self.row_of, weights) * (np.diff(self.by_row.indptr) > 0)
        self.columns = columns

    def only(self, kept: np.ndarray) -> Problem:
        return Problem(self.by_column[kept].T, self.weights, self.columns[kept])

    def rows(self, column: int) -> np.ndarray:
        return self.by_column.indices[self.by_column.indptr[column] : self.by_column.indptr[column + 1]]

    def times_covered(self, chosen: list[int] | np.ndarray) -> np.ndarray:
        return np.bincount(np.concatenate([np.zeros(0, int), *map(self.rows, chosen)]), minlength=len(self.weights))

    def value(self, chosen: list[int] | np.ndarray) -> float:
        return float(self.weights[self.times_covered(chosen) > 0].sum())

    def greedy(self, count: int) -> list[int]:
        gains, left = self.by_column @ self.weights, self.weights.copy()
        least = _PRECISION * gains.max(initial=0)
        chosen: list[int] = []
        while len(chosen) < count and gains.max(initial=0) > least:
            chosen.append(int(gains.argmax()))
            rows = self.rows(chosen[-1])
            gains -= left[rows] @ self.by_row[rows]
            left[rows] = 0
        return chosen

    def swapped(self, chosen: list[int], deadline: float) -> list[int]:
        """Exchange one column for another for as long as that helps."""
        chosen, times = list(chosen), self.times_covered(chosen)
        gains = self.by_column @ (self.weights * (times == 0))
        position = unchanged = 0
        while unchanged < len(chosen) and time.monotonic() < deadline:
            old = chosen[position]
            times[self.rows(old)] -= 1
            freed = self.rows(old)[times[self.rows(old)] == 0]
            gains += self.weights[freed] @ self.by_row[freed]
            new = int(gains.argmax()) if gains.max() > gains[old] + _PRECISION * self.weights.sum() else old
            taken = self.rows(new)[times[self.rows(new)] == 0]
            gains -= self.weights[taken] @ self.by_row[taken]
            times[self.rows(new)] += 1
            chosen[position], unchanged = new, unchanged + 1 if new == old else 0
            position = (position + 1) % len(chosen)
        return chosen


def solve(
    covers: sparse.csc_matrix, weights: np.ndarray, count: int, seconds: float, progress: Progress = silent
) -> Cover:
    deadline = time.monotonic() + seconds
    problem = original = Problem(covers, weights, np.arange(covers.shape[1]))
    greedy = problem.greedy(count)
    value = problem.value(greedy)
    most = min(problem.weights.sum(), np.sort(problem.by_column @ problem.weights)[::-1][:count].sum())
    best = Cover(np.array(greedy, dtype=int), value, float(most), value)
    if not _settled(best):
        _offer(best, problem, problem.swapped(greedy, deadline))
        problem = _narrowed(problem, best, count, deadline - seconds / 2, progress)
    if not _settled(best) and problem.by_row.nnz > _QUICK_FOR_HIGHS:
        _shaken(original, best, deadline)
    if not _settled(best) and time.monotonic() < deadline and problem.by_row.nnz <= _MOST_FOR_HIGHS:
        _search(problem, best, count, deadline - time.monotonic())
    if _settled(best):
        best.bound = best.value
    return best


def _settled(best: Cover) -> bool:
    return best.bound <= best.value * (1 + _PRECISION)


def _offer(best: Cover, problem: Problem, chosen: list[int]) -> None:
    value = problem.value(chosen)
    if value > best.value * (1 + _PRECISION):
        best.chosen, best.value = np.unique(problem.columns[chosen]), value


def _narrowed(problem: Problem, best: Cover, count: int, deadline: float, progress: Progress) -> Problem:
    """The problem without the columns that cannot beat `best`, which is improved on the way.

    Give each row a price of at most its weight. No answer is worth more than the `count` dearest columns plus what the
    prices leave of the weights. Subgradient steps look for the prices that make this bound lowest.
    """
    prices = problem.weights / np.maximum(problem.times_covered(problem.greedy(count)), 1)
    direction, step, lowest = np.zeros(len(prices)), 1.0, np.inf
    for done in range(0, _MOST_STEPS, _STEPS_PER_ROUND):
        if len(problem.columns) <= count:
            _offer(best, problem, list(range(len(problem.columns))))
            best.bound = best.value
        if _settled(best) or step < _SMALLEST_STEP or time.monotonic() > deadline:
            break
        progress(done / _MOST_STEPS)
        hopeful, before = np.ones(len(problem.columns), dtype=bool), lowest
        for _ in range(_STEPS_PER_ROUND):
            worth = problem.by_column @ prices
            dearest = np.argpartition(-worth, count - 1)[:count]
            bound = worth[dearest].sum() + (problem.weights - prices).sum()
            lowest = min(lowest, bound)
            hopeful &= bound + (worth - worth[dearest].min()).clip(max=0) > best.value * (1 + _PRECISION)
            slope = problem.times_covered(dearest) - 1.0
            slope[((slope < 0) & (prices >= problem.weights)) | ((slope > 0) & (prices <= 0))] = 0
            direction = 0.7 * direction + slope
            move = direction * problem.weights
            length = (move * direction).sum()
            if not length or bound <= best.value or time.monotonic() > deadline:
                break
            prices = (prices - step * (bound - best.value) / length * move).clip(0, problem.weights)
        best.bound = min(best.bound, max(lowest, best.value))
        _offer(best, problem, problem.swapped(dearest.tolist(), deadline))
        if before - lowest < 0.05 * (lowest - best.value):
            step /= 2
        if not hopeful.any():
            best.bound = best.value
        elif hopeful.mean() < 0.9:
            problem = problem.only(hopeful)
            prices = np.minimum(np.bincount(problem.row_of, prices), problem.weights)
            direction = np.zeros(len(prices))
    return problem


def _shaken(problem: Problem, best: Cover, deadline: float) -> None:
    """Move two sites at random and exchange again, so that a search that runs out of time still ends well."""
    chance = np.random.default_rng(0)
    for _ in range(_SHAKES):
        if time.monotonic() >= deadline:
            break
        moved = [*chance.permutation(best.chosen)[2:], *chance.choice(problem.columns, min(2, len(best.chosen)))]
        _offer(best, problem, problem.swapped(moved, deadline))


def _search(problem: Problem, best: Cover, count: int, seconds: float) -> None:
    """Church and ReVelle's programme: a row counts only as far as its chosen columns cover it."""
    from scipy.optimize import LinearConstraint, milp  # slow to import, and often not needed

    rows, columns = problem.by_row.shape
    is_column = np.repeat([1, 0], [columns, rows])
    # HiGHS's tolerances are absolute, so the unit of the weights must not matter.
    unit = best.value / 1e6
    result = milp(
        np.concatenate([np.zeros(columns), -problem.weights / unit]),
        integrality=is_column,
        bounds=(0, 1),
        constraints=[
            LinearConstraint(sparse.hstack([-problem.by_row, sparse.identity(rows)]), ub=0),
            LinearConstraint(is_column, ub=count),
        ],
        options={"time_limit": seconds, "mip_rel_gap": 0, "presolve": False},
    )
    if result.x is not None:
        _offer(best, problem, np.flatnonzero(result.x[:columns] > 0.5).tolist())
    if result.success:
        best.bound = best.value
    elif result.mip_dual_bound is not None:
        best.bound = min(best.bound, max(-result.mip_dual_bound * unit, best.value))
