"""The one kind of error that is meant for users."""

from __future__ import annotations

from collections.abc import Iterable


class InputError(Exception):
    """Something that the user can put right. The message names the cause and the remedy."""


def examples(values: Iterable[object], most: int = 5) -> str:
    """A few distinct values, quoted, for a message."""
    distinct = list(dict.fromkeys(str(value) for value in values))
    shown = ", ".join(f"“{value[:60]}”" for value in distinct[:most])
    return shown if len(distinct) <= most else f"{shown} and {len(distinct) - most:,} more"
