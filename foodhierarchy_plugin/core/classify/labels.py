"""Levels as an analyst writes them (numbers or words), with their radii and shares."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

import numpy as np

from foodhierarchy_plugin.core import ids, values
from foodhierarchy_plugin.core.errors import InputError, examples

MOST_LEVELS = 15
_LEAST_LARGEST_RADIUS = 100
_LEVEL_NUMBER = re.compile(r"[1-9][0-9]{0,5}")


class Level(TypedDict):
    number: int
    label: str
    """As the training layer spells it."""
    radius: float


def key(label: Any) -> str | None:
    """The form in which labels are compared."""
    spelled = ids.key(label)
    return spelled and spelled.casefold()


def distinct(cells: Iterable[Any], source: str) -> list[str]:
    """The labels in a column, numbers in their order."""
    labels = list({key(cell): str(ids.key(cell)) for cell in cells if key(cell)}.values())
    if len(labels) > MOST_LEVELS:
        raise InputError(
            f"{source} has {len(labels):,} different values ({examples(labels, 3)}), and the limit is {MOST_LEVELS} "
            "levels. Choose the field that holds each retailer's level, such as “hier_level”."
        )
    return sorted(labels, key=lambda label: (float(label) if _is_number(label) else np.inf, label.casefold()))


def per_label(text: str, labels: Sequence[str], parameter: str) -> dict[str, float]:
    """Reads "1000, 7500" in the order of numeric labels, or "low=1000, high=7500"."""
    parts = [part.rpartition("=") for part in text.split(",") if part.strip()]
    numbers = values.numbers([number.strip().rstrip("%") for _, _, number in parts], parameter).tolist()
    names = [name for name, _, _ in parts]
    if parts and all(map(key, names)):
        if len(set(map(key, names))) < len(names):
            raise InputError(f"{parameter} names a level twice. Give each level once.")
        return dict(zip(names, numbers))
    if not any(names) and all(map(_is_number, labels)):
        if len(numbers) == len(labels):
            return dict(zip(labels, numbers))
        counted = [str(number) for number in range(1, len(numbers) + 1)]
        if set(labels) <= set(counted):
            return dict(zip(counted, numbers))
    form = ", ".join(f"{label}=…" for label in labels)
    raise InputError(f"{parameter} (“{text}”) does not say which number belongs to which level. Write it as “{form}”.")


def levels_of(labels: Sequence[str], radii: Mapping[Any, float], source: str) -> list[Level]:
    """By rising radius. Whole-number labels that rise with the radius stay the levels' numbers."""
    radius_of = {key(label): radius for label, radius in radii.items()}
    lacking = [label for label in labels if not radius_of.get(key(label), 0) > 0]
    if lacking:
        raise InputError(f"{source} has no radius above 0 for the level {examples(lacking)}. Add it, in metres.")
    if max(radius_of[key(label)] for label in labels) < _LEAST_LARGEST_RADIUS:
        raise InputError(f"Every radius in {source} is under {_LEAST_LARGEST_RADIUS} m. Give metres, not kilometres.")
    ranked = sorted(labels, key=lambda label: radius_of[key(label)])
    keep = ranked == list(labels) and all(map(_LEVEL_NUMBER.fullmatch, labels))
    return [
        Level(number=int(label) if keep else rank, label=label, radius=float(radius_of[key(label)]))
        for rank, label in enumerate(ranked, 1)
    ]


def renumbered(levels: Sequence[Level]) -> bool:
    return any(level["label"] != str(level["number"]) for level in levels)


def indices(cells: Iterable[Any], labels: Sequence[str]) -> np.ndarray:
    """Each cell's place among `labels`, or -1."""
    place_of = {key(label): place for place, label in enumerate(labels)}
    return np.array([place_of.get(key(cell), -1) for cell in cells], dtype=np.int64)


def shares_of(text: str, labels: Sequence[str], levels: Sequence[Level]) -> np.ndarray:
    """Fractions in the order of `levels`, from fractions or percentages."""
    given = {key(label): share for label, share in per_label(text, labels, "LEVEL_SHARES").items()}
    shares = np.array([given.pop(key(level["label"]), np.nan) for level in levels])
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


def _is_number(label: str) -> bool:
    return re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", label) is not None
