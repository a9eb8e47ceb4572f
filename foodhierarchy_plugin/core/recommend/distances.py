"""Gower's distance (Eq. 4 to 6 of Ting et al.) and four others, from sites to outlets, a block of sites at a time."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numba import njit

Columns = Mapping[str, np.ndarray]
"""Floats with NaN, or text as objects with None."""

BLOCK = 64
_LANES = 4
_GAP, _FLAG = 0, 1
_PLAIN, _SQUARED, _UNEQUAL = 0, 1, 2


class Space:
    """The outlets, with each column's kind and range, which come from the outlets alone.

    Every metric is a weighted mean of terms: a capped gap for numbers and text, or a mismatch of two flags.
    """

    def __init__(self, outlets: Columns, metric: str = "gower", weights: Mapping[str, float] | None = None) -> None:
        self.metric = metric
        self.bounded = metric not in ("euclidean", "manhattan")
        self._categories: dict[str, dict[str, int]] = {}
        plans = {name: self._plan(name, column) for name, column in outlets.items() if (weights or {}).get(name, 1) > 0}
        kept = sorted(((name, plan) for name, plan in plans.items() if plan), key=lambda item: item[1][0])
        self.fields = [name for name, _ in kept]
        kinds, self._origins, self._scales, self._caps = np.array([plan for _, plan in kept]).reshape(-1, 4).T
        self._gaps = gaps = int((kinds == _GAP).sum())
        self._weights = np.array([(weights or {}).get(name, 1.0) for name in self.fields], dtype=float)
        self._weights /= self._weights.max(initial=0) if self.bounded else 1
        self.count = len(next(iter(outlets.values())))
        self.outlets = self.encode(outlets)

        # The kernel takes the gaps a few columns at a time; the padding has no weight.
        self._padding = [gaps] * (-gaps % _LANES)
        by_column = np.ascontiguousarray(np.insert(self.outlets, self._padding, 0, axis=1).T)
        yes = (self.outlets[:, gaps:] == 1) @ self._weights[gaps:]
        self._kernel_data = (
            by_column,
            np.insert(self._weights, self._padding, 0),
            np.insert(self._caps, self._padding, 0),
            np.vstack([by_column.max(axis=1), by_column.min(axis=1)]),
            yes,
            yes + ~np.isnan(self.outlets[:, :gaps]) @ self._weights[:gaps],
        )

    def encode(self, columns: Columns) -> np.ndarray:
        """Rows as the kernels read them: scaled numbers, category codes and flags, with NaN where missing."""
        rows = np.empty((len(self.fields), len(next(iter(columns.values())))))
        for index, name in enumerate(self.fields):
            if name in self._categories:
                codes = self._categories[name]
                rows[index] = [np.nan if cell is None else codes.get(cell, -1) for cell in columns[name]]
            elif index >= self._gaps:
                rows[index] = np.abs(np.sign(columns[name].astype(float)))
            else:
                rows[index] = (columns[name] - self._origins[index]) / self._scales[index]
        return np.ascontiguousarray(rows.T)

    def distances(self, rows: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """From encoded rows to every outlet. NaN where a pair has no column to compare."""
        result = np.empty((len(rows), self.count)) if out is None else out
        padded = np.insert(rows, self._padding, 0, axis=1)
        _mean_terms(padded, self._kernel_data, self._gaps + len(self._padding), self._term(), result)
        if not self.bounded:
            result *= self._weights.sum()
        return np.sqrt(result, out=result) if self.metric == "euclidean" else result

    def shares(self, rows: np.ndarray, references: np.ndarray) -> np.ndarray:
        """Each column's part in the mean distance from each row to its own list of outlets, where -1 is none."""
        result = np.zeros(rows.shape)
        _column_terms(
            rows, self.outlets, references, self._weights, self._caps.copy(), self._gaps, self._term(), result
        )
        return result

    def _term(self) -> int:
        return {"euclidean": _SQUARED, "hamming": _UNEQUAL}.get(self.metric, _PLAIN)

    def _plan(self, name: str, column: np.ndarray) -> tuple[int, float, float, float] | None:
        """The kind, origin, scale and cap of a column; None to skip it."""
        if column.dtype == object:
            self._categories[name] = {cell: code for code, cell in enumerate(sorted(set(column) - {None}))}
            return (_GAP, 0, 1, 1) if self._categories[name] else None
        known = column[~np.isnan(column)].astype(float)
        if not len(known):
            return None
        if self.metric == "jaccard" or (self.metric == "gower" and ((known == 0) | (known == 1)).all()):
            return _FLAG, 0, 1, 1
        if self.metric == "gower":
            return (_GAP, known.min(), np.ptp(known), 1) if np.ptp(known) else None
        return _GAP, 0, 1, np.inf


@njit(cache=True, nogil=True, inline="always")
def _gap(x: float, y: float, cap: float, term: int) -> float:
    gap = abs(x - y)
    gap = gap if gap > 0 else 0.0  # a missing value adds nothing
    gap = gap if gap < cap else cap
    if term == _SQUARED:
        return gap * gap
    if term == _UNEQUAL:
        return 1.0 if gap > 0 else 0.0
    return gap


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
def _mean_terms(rows: np.ndarray, data: tuple[np.ndarray, ...], gaps: int, term: int, result: np.ndarray) -> None:
    """Starts from a site with every number known and every flag "no", and corrects only the columns that differ."""
    outlets, weights, caps, extremes, base_sums, base_weights = data
    count = outlets.shape[1]
    totals = np.empty(count)
    for row in range(len(rows)):
        x, sums = rows[row], result[row]
        for o in range(count):
            sums[o], totals[o] = base_sums[o], base_weights[o]
        for j in range(0, gaps, _LANES):
            x0, x1, x2, x3 = x[j], x[j + 1], x[j + 2], x[j + 3]
            w0, w1, w2, w3 = weights[j], weights[j + 1], weights[j + 2], weights[j + 3]
            c0, c1, c2, c3 = caps[j], caps[j + 1], caps[j + 2], caps[j + 3]
            y0, y1, y2, y3 = outlets[j], outlets[j + 1], outlets[j + 2], outlets[j + 3]
            # False if a value is missing on either side, or a gap may pass its cap.
            plain = term == _PLAIN
            for k in range(j, j + _LANES):
                plain &= (extremes[0, k] - x[k] <= caps[k]) & (x[k] - extremes[1, k] <= caps[k])
            if plain:
                for o in range(count):
                    sums[o] += w0 * abs(x0 - y0[o]) + w1 * abs(x1 - y1[o]) + w2 * abs(x2 - y2[o]) + w3 * abs(x3 - y3[o])
                continue
            for o in range(count):
                sums[o] += (w0 * _gap(x0, y0[o], c0, term) + w1 * _gap(x1, y1[o], c1, term)) + (
                    w2 * _gap(x2, y2[o], c2, term) + w3 * _gap(x3, y3[o], c3, term)
                )
        for j in range(len(x)):
            y, weight = outlets[j], weights[j]
            if j < gaps:
                if x[j] != x[j]:
                    for o in range(count):
                        totals[o] -= weight if y[o] == y[o] else 0.0
            elif x[j] != 0:
                on_no = weight if x[j] == 1 else 0.0
                for o in range(count):
                    added, shared = (on_no if y[o] == 0 else 0.0), (weight if y[o] == 1 else 0.0)
                    sums[o] += added - shared
                    totals[o] += added - (shared if on_no == 0 else 0.0)
        for o in range(count):
            mean = sums[o] / totals[o] if sums[o] > 1e-13 else 0.0
            sums[o] = mean if totals[o] > 1e-12 else np.nan


@njit(cache=True, nogil=True, error_model="numpy")
def _column_terms(
    rows: np.ndarray,
    outlets: np.ndarray,
    references: np.ndarray,
    weights: np.ndarray,
    caps: np.ndarray,
    gaps: int,
    term: int,
    result: np.ndarray,
) -> None:
    for row in range(len(rows)):
        x, used = rows[row], 0
        for outlet in references[row]:
            if outlet < 0:
                continue
            y, total = outlets[outlet], 0.0
            for j in range(len(x)):
                both = x[j] + y[j]
                total += weights[j] if both > 0 or (j < gaps and both == both) else 0.0
            if total > 0:
                used += 1
                for j in range(len(x)):
                    result[row, j] += _gap(x[j], y[j], caps[j], term) * weights[j] / total
        for j in range(len(x)):
            result[row, j] /= max(used, 1)
