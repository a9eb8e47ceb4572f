"""The training labels, and the radii and shares that an analyst types for them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from foodhierarchy_plugin.core.errors import InputError, examples
from foodhierarchy_plugin.core.levels import LEVEL_FIELD, Level, in_order, is_number, level_key, numbered
from foodhierarchy_plugin.core.tables import ids, values

MOST_LEVELS = 15
_LEAST_LARGEST_RADIUS = 100


def distinct(cells: Iterable[Any], source: str) -> list[str]:
    """The labels in a column, numbers in their order."""
    spellings = sorted(filter(None, map(ids.key, set(cells))), reverse=True)
    labels = list({level_key(cell): cell for cell in spellings if level_key(cell)}.values())
    if len(labels) > MOST_LEVELS:
        raise InputError(
            f"{source} has {len(labels):,} different values ({examples(labels, 3)}), and the limit is {MOST_LEVELS} "
            f"levels. Choose the field that holds each retailer's level, such as “{LEVEL_FIELD}”."
        )
    return in_order(labels)


def per_label(text: str, labels: Sequence[str], parameter: str) -> dict[str, float]:
    """Reads "1000, 7500" in the order of numeric labels, or "low=1000, high=7500"."""
    parts = [part.rpartition("=") for part in text.split(",") if part.strip()]
    numbers = values.numbers([number.strip().rstrip("%") for _, _, number in parts], parameter).tolist()
    names = [name for name, _, _ in parts]
    if parts and all(map(level_key, names)):
        if len(set(map(level_key, names))) < len(names):
            raise InputError(f"{parameter} names a level twice. Give each level once.")
        return dict(zip(names, numbers))
    if not any(names) and all(map(is_number, labels)):
        if len(numbers) == len(labels):
            return dict(zip(labels, numbers))
        counted = [str(number) for number in range(1, len(numbers) + 1)]
        if set(labels) <= set(counted):
            return dict(zip(counted, numbers))
    form = ", ".join(f"{label}=…" for label in labels)
    raise InputError(f"{parameter} (“{text}”) does not say which number belongs to which level. Write it as “{form}”.")


def levels_of(labels: Sequence[str], radii: Mapping[Any, float], source: str) -> list[Level]:
    radius_of = {level_key(label): radius for label, radius in radii.items()}
    lacking = [label for label in labels if not radius_of.get(level_key(label), 0) > 0]
    if lacking:
        raise InputError(f"{source} has no radius above 0 for the level {examples(lacking)}. Add it, in metres.")
    if max(radius_of[level_key(label)] for label in labels) < _LEAST_LARGEST_RADIUS:
        raise InputError(f"Every radius in {source} is under {_LEAST_LARGEST_RADIUS} m. Give metres, not kilometres.")
    return numbered({label: radius_of[level_key(label)] for label in labels})


def indices(cells: Iterable[Any], labels: Sequence[str]) -> np.ndarray:
    """Each cell's index among `labels`, or -1."""
    index_of = {level_key(label): index for index, label in enumerate(labels)}
    return np.array([index_of.get(level_key(cell), -1) for cell in cells], dtype=np.int64)


def shares_of(text: str, labels: Sequence[str], levels: Sequence[Level]) -> np.ndarray:
    """Fractions in the order of `levels`, from fractions or percentages."""
    given = {level_key(label): share for label, share in per_label(text, labels, "LEVEL_SHARES").items()}
    shares = np.array([given.pop(level_key(level["label"]), np.nan) for level in levels])
    if any(given.values()):
        raise InputError(
            f"LEVEL_SHARES has a share for the level {examples(given)}, of which no retailer is labelled. "
            "Label some, or leave the level out."
        )
    if not (shares > 0).all() or not np.isclose(shares.sum(), [1, 100], rtol=0.021).any():
        raise InputError(
            f"LEVEL_SHARES (“{text}”) must give each of the levels {examples(labels, MOST_LEVELS)} a share above 0, "
            "and add up to 1 or to 100."
        )
    return shares / shares.sum()
