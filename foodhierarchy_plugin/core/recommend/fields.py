"""The names of a profile's fields, and which of them each method reads.

A name depends only on what its column holds, so it means the same in every run and survives formats without aliases.
"""

from __future__ import annotations

import base64
import fnmatch
import hashlib
import re
from collections.abc import Mapping, Sequence

from foodhierarchy_plugin.core.errors import InputError, examples
from foodhierarchy_plugin.core.names import fold

AUTO = "auto"
PUBLISHED = ("one_min", "retail_average", "cluster_mean")
METHODS = (AUTO, *PUBLISHED)
METRICS = ("gower", "euclidean", "manhattan", "jaccard", "hamming")

AROUND = "n_around"
"""The first field of a profile: whatever stands before it came with the input."""
TOTALS = ("n_near", AROUND, "n_wide")
RADIUS_FACTORS = (1, 3, 10)
CATEGORY_PREFIXES = ("c1_", "c2_", "c3_")
NEIGHBOUR = "nb_"
NAME_DISTANCE = "dn_"
OUTLET_DISTANCE = "to_"
POINT_COUNT = "pt_"
WRITTEN = ("business", "tenant", "dissim", "runner_up", "margin", "similar", "fit", "own_m", "decided_by", "reason")
"""Results, which no column of a profile may be called."""

_BEYOND_THE_PAPER = (*TOTALS, *CATEGORY_PREFIXES, NAME_DISTANCE, OUTLET_DISTANCE)
RESERVED = (*_BEYOND_THE_PAPER, NEIGHBOUR, POINT_COUNT)
_IDENTIFIER = re.compile(
    r"(.*_)?(f|o|g|u|geo|object)?id|wkt|name|brand|address|x|y|lon|lng|lat|longitude|latitude", re.I
)
_ROOM = 7


def field_name(prefix: str, name: str) -> str:
    """At most ten ASCII characters. A name that does not fit is cut, and ends in a hash of the whole."""
    key = fold(name)
    if key.isascii() and 0 < len(key) <= _ROOM:
        return prefix + key
    stem = re.sub("[^a-z0-9]", "", key)[:5]
    digest = hashlib.sha256(key.encode()).digest()
    # A digit first shows where the name stops.
    tail = f"{digest[0] % 10}{base64.b32encode(digest[1:]).decode().lower()}"
    return prefix + (stem + tail)[:_ROOM]


def distinct_field_names(prefix: str, names: Sequence[str]) -> list[str]:
    result: dict[str, None] = {}
    for name in names:
        while field_name(prefix, name) in result:
            name += "x"
        result[field_name(prefix, name)] = None
    return list(result)


def is_identifier(field: str) -> bool:
    return not field.startswith(RESERVED) and _IDENTIFIER.fullmatch(field) is not None


def picked_by_business(field: str) -> bool:
    """Whether the business of every outlet went into the column, which would flatter a cross-validation."""
    return field.startswith((NEIGHBOUR, OUTLET_DISTANCE))


def is_context(field: str) -> bool:
    """Whether the column is a count or a distance that the paper does not have."""
    return field.startswith(_BEYOND_THE_PAPER)


def read_by(method: str, profile: Sequence[str]) -> list[str]:
    if method == AUTO:
        return [field for field in profile if not picked_by_business(field)]
    return [field for field in profile if not is_context(field)]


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
