"""The weights that a user types for the fields of a profile."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Mapping

from foodhierarchy_plugin.core.errors import InputError, examples


def parse_weights(text: str, aliases: Mapping[str, str], strict: bool = True) -> dict[str, float]:
    """A weight for each field in `aliases`, from “population=2, nb_*=0.5” or from one number for each."""
    entries = [entry.strip() for entry in re.split("[,;\n]", text) if entry.strip()]
    if entries and "=" not in text:
        if len(entries) != len(aliases):
            raise InputError(
                f"There are {len(entries)} weights for {len(aliases)} fields. Name the fields, as in “population=2”."
            )
        return dict(zip(aliases, map(_weight, entries)))
    weights = dict.fromkeys(aliases, 1.0)
    for entry in entries:
        pattern, _, number = (part.strip().casefold() for part in entry.rpartition("="))
        matched = [
            field
            for field, alias in aliases.items()
            if pattern in (field.casefold(), alias.casefold()) or fnmatch.fnmatchcase(field.casefold(), pattern)
        ]
        if strict and not matched:
            raise InputError(f"The weight “{entry}” names no field in use. Choose from {examples(aliases, 12)}.")
        weights.update(dict.fromkeys(matched, _weight(number)))
    if weights and not any(weights.values()):
        raise InputError("Every weight is 0. Give at least one field a weight above 0.")
    return weights


def _weight(text: str) -> float:
    if not re.fullmatch(r"\d{1,12}(\.\d*)?|\.\d+", text):
        raise InputError(f"A weight must be a number of 0 or more, not “{text}”. Write, for example, “population=2”.")
    return float(text)
