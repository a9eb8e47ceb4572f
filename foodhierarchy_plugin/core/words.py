"""Numbers as a reader wants them."""

from __future__ import annotations

import math
from collections.abc import Sequence


def number(value: float) -> str:
    """Whole numbers in full, others to three digits."""
    if not math.isfinite(value):
        return "–"
    return f"{value + 0:,.0f}" if abs(value) >= 100 or value == int(value) else f"{value:.3g}"


def people(count: float) -> str:
    return f"{count:,.0f}"


def percent(share: float) -> str:
    return f"{share:.1%}" if math.isfinite(share) else "–"


def distance(metres: float) -> str:
    return f"{number(metres / 1000)} km" if metres >= 1000 else f"{metres:.0f} m"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(parts: Sequence[str]) -> str:
    """“a, b and c”. Names may have commas of their own."""
    comma = "; " if any(", " in part for part in parts) else ", "
    last = "; and " if comma == "; " and len(parts) > 2 else " and "
    return last.join(filter(None, [comma.join(parts[:-1]), *parts[-1:]]))
