"""Names that differ only in case, accents, spacing or punctuation are one name."""

from __future__ import annotations

import unicodedata

# Latin letters whose stroke or ligature Unicode does not take apart.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ʼ": None})
_ASCII_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())


def fold(name: str | None) -> str:
    """The form in which names are compared. Empty for a blank name."""
    if name and name.isascii():
        return name.encode().translate(None, _ASCII_PUNCTUATION).decode().lower()
    letters = unicodedata.normalize("NFKD", name or "").casefold().translate(_PLAIN)
    # Only the accents of Latin, Greek and Cyrillic go: in Thai, Hindi or Japanese a mark makes another word.
    return "".join(
        letter for letter in letters if unicodedata.category(letter)[0] in "LNM" and not "\u0300" <= letter <= "\u036f"
    )
