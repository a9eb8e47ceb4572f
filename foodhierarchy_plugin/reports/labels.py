"""Users' names, cut to the room that a chart has for them."""

from __future__ import annotations

import unicodedata

_LETTERS_PER_INCH = 14.5


def fitted(name: str, inches: float, lines: int = 2) -> str:
    """Wrapped between words if possible. What still does not fit loses its middle, as endings tell names apart."""
    room, rest = max(int(inches * _LETTERS_PER_INCH), 4), " ".join(name.split())
    done: list[str] = []
    while len(done) < lines - 1 and _width(rest) > room:
        line = _start(rest, room)
        cut = max(rest.rfind(" ", 0, len(line) + 1), line.rfind("_")) + 1
        if len(rest) - cut < 4:  # a unit stays with its number
            cut = rest.rfind(" ", 0, max(cut - 1, 0)) + 1
        line = rest[:cut] if cut > len(line) / 3 else line
        done.append(line.rstrip())
        rest = rest[len(line) :].lstrip()
    if _width(rest) > room:
        rest = _start(rest, room // 2).rstrip() + "…" + _start(rest[::-1], room // 2 - 1)[::-1].lstrip()
    return "\n".join([*done, rest])


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def _start(text: str, room: int) -> str:
    text = text[:room]
    while _width(text) > room:
        text = text[:-1]
    return text
