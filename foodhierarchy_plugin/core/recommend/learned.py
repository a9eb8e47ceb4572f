"""The `auto` method: Gower similarity on ranks, with a learned weight for each column and each outlet.

A business's score is a weighted sum of the site's similarities to all outlets, fitted by kernel ridge regression.
On ranks, Gower similarity is a dot product of a few ramps for each column, so the fit is a small linear system, no
site is compared with each outlet, and a score splits exactly into one part for each column.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Mapping

import numpy as np
from scipy import linalg, special

from foodhierarchy_plugin.core.recommend.distances import Columns

_RAMPS = 4
_MOST_CATEGORIES = 30
_FOLDS = 3
_SHARPNESSES = (0, 1, 2)
_RIDGES = (1.5, 0.3)


class Learned:
    """Every business counts equally in the fit, however many outlets it has."""

    def __init__(self, outlets: Columns, business: np.ndarray, priors: Mapping[str, float]) -> None:
        self._count = int(business.max()) + 1
        self._steps = {name: _steps(column) for name, column in outlets.items() if priors[name] > 0}
        self._steps = {name: steps for name, steps in self._steps.items() if len(steps)}
        self.fields = list(self._steps)
        sizes = np.array([len(steps) for steps in self._steps.values()], dtype=int)
        self._field_of = np.repeat(np.arange(len(sizes)), sizes)
        self._priors = np.array([priors[name] for name in self.fields])
        self._sizes = sizes

        ramps = self._ramps(outlets)
        balance = 1 / np.bincount(business)[business, None]
        self._centre = np.nansum(ramps * balance, axis=0) / (~np.isnan(ramps) * balance).sum(axis=0)
        features = self.features(outlets)
        (self._slopes,) = self._solve(features, business, [self._best_setting(features, business)])
        columns = (self._field_of == field for field in range(len(sizes)))
        spreads = np.array([(features[:, part] @ self._slopes[part]).std(axis=0).sum() for part in columns])
        self.influence = spreads / (spreads.sum() or 1)

    def features(self, columns: Columns) -> np.ndarray:
        """Centred, so that a missing value speaks for no business."""
        ramps = self._ramps(columns) - self._centre
        ramps[np.isnan(ramps)] = 0
        return ramps

    def dissimilarity(self, features: np.ndarray) -> np.ndarray:
        """One minus each business's share of the evidence."""
        return (1 - special.softmax(features @ self._slopes * self._count, axis=1)).round(12)

    def lead(self, features: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Each column's part in the lead of one business over another."""
        parts = features * (self._slopes.T[first] - self._slopes.T[second])
        return np.add.reduceat(parts, self._sizes.cumsum() - self._sizes, axis=1) if self.fields else parts

    def _ramps(self, columns: Columns) -> np.ndarray:
        blocks = [np.empty((0, len(next(iter(columns.values())))))]
        for name, steps in self._steps.items():
            column = columns[name]
            if column.dtype == object:
                blocks.append(np.where([cell is None for cell in column], np.nan, steps[:, None] == column))
            else:
                blocks.append(np.clip((column - steps[:, :1]) / steps[:, 1:], 0, 1))
        return np.vstack(blocks).T

    def _best_setting(self, features: np.ndarray, business: np.ndarray) -> tuple[int, float]:
        settings = list(itertools.product(_SHARPNESSES, _RIDGES))
        sizes = np.bincount(business)
        # Dealt out in turn within each business; one with a single outlet always trains.
        fold = np.argsort(np.argsort(business, kind="stable"), kind="stable") % _FOLDS
        fold[sizes[business] < 2] = -1
        losses = np.zeros(len(settings))
        for held in (fold == number for number in range(_FOLDS)):
            targets = np.eye(self._count)[business[held]] - 1 / self._count
            for index, slopes in enumerate(self._solve(features[~held], business[~held], settings)):
                losses[index] += ((features[held] @ slopes - targets) ** 2).sum(axis=1) @ (1 / sizes[business[held]])
        return settings[int(losses.round(9).argmin())]

    def _solve(self, features: np.ndarray, business: np.ndarray, settings: list[tuple[int, float]]) -> list[np.ndarray]:
        """For each setting, the ramps' slopes by business."""
        if not self.fields:
            return [np.empty((0, self._count)) for _ in settings]
        sizes = np.bincount(business)
        per_business = len(business) / self._count
        scaled = features * np.sqrt(per_business / sizes[business, None])
        gram = scaled.T @ scaled
        means = np.eye(self._count)[business].T @ features / sizes[:, None]
        pull = (means - means.mean(axis=0)).T * per_business

        # How much more a column differs between the businesses than chance would make it.
        between = np.bincount(self._field_of, sizes @ (means - features.mean(axis=0)) ** 2) / max(self._count - 1, 1)
        signal = np.maximum(between / (np.bincount(self._field_of, features.var(axis=0)) + 1e-9) - 1, 0.2)
        solutions = []
        for sharpness, ridge in settings:
            weights = self._priors * signal**sharpness
            weights /= weights.sum()
            penalties = ridge * (self._sizes / weights)[self._field_of]
            factor = linalg.cho_factor(gram + np.diag(penalties), check_finite=False, overwrite_a=True)
            solutions.append(linalg.cho_solve(factor, pull, check_finite=False))
        return solutions


def _steps(column: np.ndarray) -> np.ndarray:
    """The commonest categories, or the (start, width) of ramps that each span an equal share of the values."""
    if column.dtype == object:
        counts = Counter(cell for cell in column if cell is not None)
        common = sorted(counts, key=lambda cell: (-counts[cell], cell))[:_MOST_CATEGORIES]
        return np.array(common if len(common) > 1 else [], dtype=object)
    known = np.sort(column[~np.isnan(column)].astype(float))
    # Counts are mostly 0, which would leave no ramp for the rest.
    above = known[known > known[:1]]
    if not len(above):
        return above
    knots = np.unique([known[0], *above[(np.arange(1, _RAMPS + 1) / (_RAMPS + 0.3) * len(above)).astype(int)]])
    return np.column_stack([knots[:-1], np.diff(knots)])
