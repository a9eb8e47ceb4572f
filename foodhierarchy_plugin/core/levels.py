"""Levels as an analyst writes them, numbers or words, and the numbers from 1 that they get."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

import numpy as np

from foodhierarchy_plugin.core import ids


class Level(TypedDict):
    number: int
    label: str
    """As the training layer spells it."""
    radius: float


def level_key(label: Any) -> str | None:
    """The form in which labels are compared."""
    spelled = ids.key(label)
    return spelled and spelled.casefold()


_LEVEL_NUMBER = re.compile(r"[1-9][0-9]{0,5}")


def renumbered(levels: Sequence[Level]) -> bool:
    return any(level["label"] != str(level["number"]) for level in levels)


def is_number(label: str) -> bool:
    return re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", label) is not None


def in_order(labels: Iterable[str]) -> list[str]:
    """Numbers by their size, then words."""
    return sorted(labels, key=lambda label: (float(label) if is_number(label) else np.inf, label.casefold()))


def numbered(radii: Mapping[str, float]) -> list[Level]:
    """By rising radius. Whole-number labels that rise with the radius stay the levels' numbers."""
    labels = in_order(radii)
    ranked = sorted(labels, key=radii.__getitem__)
    keep = ranked == labels and all(map(_LEVEL_NUMBER.fullmatch, labels))
    return [
        Level(number=int(label) if keep else rank, label=label, radius=float(radii[label]))
        for rank, label in enumerate(ranked, 1)
    ]


def renumbering(levels: Sequence[Level]) -> str:
    order = ", ".join(f"“{level['label']}” is {level['number']}" for level in levels)
    return f"Levels are numbered by rising radius: {order}."
