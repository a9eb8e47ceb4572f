"""Business names as users type them, and their matches among the names on the map."""

from __future__ import annotations

import difflib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from foodhierarchy_plugin.core.errors import InputError, examples
from foodhierarchy_plugin.core.names import fold
from foodhierarchy_plugin.core.values import text

MOST_BUSINESSES = 200
_HINTS_AMONG = 20_000
_SHORTEST_STEM = 4


@dataclass
class Names:
    """One code for all spellings of a name, and -1 for a blank."""

    codes: np.ndarray
    keys: list[str]
    labels: list[str]
    """The spelling to show: the commonest."""

    @classmethod
    def of(cls, cells: Sequence[object], aliases: Mapping[str, str] | None = None) -> Names:
        spellings: dict[object, int] = {}
        spelled = np.array([spellings.setdefault(cell, len(spellings)) for cell in cells], dtype=np.int64)
        texts = [text(cell) or "" for cell in spellings]
        renamed = aliases or {}
        code_of, codes = {"": -1}, [0] * len(texts)
        labels: list[str] = []
        for spelling in np.argsort(-np.bincount(spelled), kind="stable").tolist():
            label = texts[spelling]
            key = fold(label)
            if key in renamed:
                label = renamed[key]
                key = fold(label)
            if key not in code_of:
                code_of[key] = len(labels)
                labels.append(label)
            codes[spelling] = code_of[key]
        return cls(np.array(codes, dtype=np.int64)[spelled], list(code_of)[1:], labels)

    def commonest(self, codes: np.ndarray, most: int) -> list[int]:
        """The codes that occur most often in `codes`. Ties go by the alphabet, so row order does not matter."""
        found, counts = np.unique(codes[codes >= 0], return_counts=True)
        if 0 < most < len(found):
            contenders = counts >= np.partition(counts, -most)[-most]
            found, counts = found[contenders], counts[contenders]
        ranked = sorted(zip(counts.tolist(), found.tolist()), key=lambda pair: (-pair[0], self.keys[pair[1]]))
        return [code for _, code in ranked[:most]]

    def code_of(self, business: str, among: np.ndarray, where: str) -> int:
        """The code of a name that must occur in `among`."""
        key = fold(business)
        if key in self.keys and (among == self.keys.index(key)).any():
            return self.keys.index(key)
        known = {self.keys[code]: self.labels[code] for code in self.commonest(among, _HINTS_AMONG)}
        longer = [other for other in known if key and key in other][:3]
        close = [*difflib.get_close_matches(key, known, 3), *longer] or list(known)[:3]
        hint = f" The nearest names are {examples(known[other] for other in close)}." if close else ""
        raise InputError(f"{where} has no “{business}”.{hint} Correct the name, or add an alias.")

    def extends(self, longer: int, code: int) -> bool:
        """Whether one name begins with the other, as “Starbucks Coffee” does with “Starbucks”."""
        return len(self.keys[code]) >= _SHORTEST_STEM and self.keys[longer].startswith(self.keys[code])

    def variants(self, codes: Sequence[int]) -> list[int]:
        """Other names that extend these, commonest first."""
        stems = tuple(self.keys[code] for code in codes if len(self.keys[code]) >= _SHORTEST_STEM)
        return [other for other, key in enumerate(self.keys) if key.startswith(stems) and other not in codes]


def parse_list(typed: str) -> list[str]:
    names = {fold(name): name.strip() for name in reversed(re.split("[,，;\n]", typed)) if fold(name)}
    return sorted(names.values(), key=typed.index)


def parse_sets(typed: str) -> list[tuple[str, list[str]]]:
    """The category, which may be empty, and the businesses of each set in “Food: A, B, C; A, B, D”."""
    parts = (part.rpartition(":") for part in re.split("[;\n]", typed) if fold(part.rpartition(":")[2]))
    return [(category.strip(), parse_list(names)) for category, _, names in parts]


def parse_aliases(typed: str, businesses: Sequence[str]) -> dict[str, str]:
    """From each folded spelling to the name that it stands for."""
    wanted = set(map(fold, businesses))
    aliases = {}
    for entry in filter(str.strip, re.split("[,;\n]", typed)):
        spelling, _, name = (part.strip() for part in entry.partition("="))
        if not fold(spelling) or not fold(name):
            raise InputError(f"The alias “{entry.strip()}” needs two names, as in “Starbucks Coffee=Starbucks”.")
        if fold(spelling) in wanted and fold(name) not in wanted:
            spelling, name = name, spelling
        aliases[fold(spelling)] = name
    return aliases


def check_count(count: int, where: str) -> None:
    if count > MOST_BUSINESSES:
        raise InputError(
            f"{where} has {count:,} businesses, and the limit is {MOST_BUSINESSES}. "
            "Choose the field that names the chain, or keep only the businesses to compare."
        )
