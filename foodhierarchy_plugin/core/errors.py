"""The one kind of error that is meant for users."""

from __future__ import annotations

import re
import urllib.parse
from collections.abc import Iterable

_PASSWORD = re.compile(r"""(?i)\b(password|pwd)=('(\\.|[^'\\])*'|"(\\.|[^"\\])*"|\S+)|(?<=://)[^\s/@]*:[^\s/]*@""")


class InputError(Exception):
    """Something that the user can put right. The message names the cause and the remedy."""


def shortage(error: OSError | MemoryError) -> str:
    """The message for a want of memory, of room or of the right to write."""
    if isinstance(error, MemoryError):
        return "There is not enough memory for this run. Use a smaller area or a coarser grid."
    return (
        f"A file or table could not be written or read ({error}). "
        "Check that the folder can be written to, that the disk has room and that no program has the file open."
    )


def examples(values: Iterable[object], most: int = 5) -> str:
    """A few distinct values, quoted, for a message."""
    distinct = list(dict.fromkeys(str(value) for value in values))
    shown = ", ".join(f"“{value[:60]}”" for value in distinct[:most])
    return shown if len(distinct) <= most else f"{shown} and {len(distinct) - most:,} more"


def without_passwords(text: str) -> str:
    """QGIS quotes a whole connection string when it cannot open it."""
    decoded = urllib.parse.unquote(text)  # as in a virtual layer's address
    return _PASSWORD.sub("…", decoded) if _PASSWORD.search(decoded) else text
