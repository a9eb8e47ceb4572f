"""Column headings as people write them: in any case, with spaces, and with a unit, as in “Walk (min)”."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Sequence

from foodhierarchy_plugin.core.names import fold

_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]\W*$")


def split(heading: str) -> tuple[str, str]:
    """The folded name, and the folded unit in brackets after it, if any."""
    heading = unicodedata.normalize("NFKC", heading)
    unit = _BRACKETED.search(heading)
    return (fold(heading[: unit.start()]), fold(unit[1])) if unit else (fold(heading), "")


def matching(headings: Sequence[str], names: Collection[str]) -> list[str]:
    """The headings that spell one of the names. One that does so in full wins over one with a unit."""
    wanted = set(map(fold, names)) - {""}
    in_full = [heading for heading in headings if fold(heading) in wanted]
    return in_full or [heading for heading in headings if split(heading)[0] in wanted]
