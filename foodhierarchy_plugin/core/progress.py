"""How a long function tells how far it is. The worker fills in any parameter named `progress`."""

from __future__ import annotations

from typing import Callable

Progress = Callable[[float], None]
"""Called with the fraction done, from 0 to 1, from any thread."""


def silent(fraction: float) -> None:
    """The default, for callers that show no progress."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """The progress of a step that fills the range from `start` to `end` of the whole."""
    return lambda fraction: progress(start + (end - start) * fraction)
