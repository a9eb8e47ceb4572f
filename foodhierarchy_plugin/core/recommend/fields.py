"""The names of a profile's fields, and which of them each method reads.

A name depends only on what its column holds, so it means the same in every run and survives formats without aliases.
"""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Sequence

from foodhierarchy_plugin.core.tables.names import fold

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
SITE_SCORE = "sc_"
SITE_REASONS = "wy_"
RANKING_TEST = ("hid_rank", "hid_far", "n_outlets")
"""What the outlets' profiles carry of the test of the site scores."""
WRITTEN = (
    *("business", "tenant", "dissim", "runner_up", "third", "margin", "similar", "fit", "own_m", "site_rank"),
    *("similar_2", "similar_3", "sales_1", "sales_2", "sales_3", "forecast", "sales_lo", "sales_hi"),
    *("decided_by", "reason", *RANKING_TEST),
)
"""Results, which no column of a profile may be called."""

_BEYOND_THE_PAPER = (*TOTALS, *CATEGORY_PREFIXES, NAME_DISTANCE, OUTLET_DISTANCE)
_PREFIXES = (*CATEGORY_PREFIXES, NAME_DISTANCE, OUTLET_DISTANCE, NEIGHBOUR, POINT_COUNT, SITE_SCORE, SITE_REASONS)
_IDENTIFIER = re.compile(r"(.*_)?(f|o|g|u|geo|object)?id|wkt|name|brand|address|x|y|lon|lng|lat|longitude|latitude")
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


def family(field: str) -> str:
    """The total that a profile's field is, or its prefix, however an export has spelled it. Else empty."""
    spelled = _spelled(field)
    return spelled if spelled in TOTALS else next(filter(spelled.startswith, _PREFIXES), "")


def is_identifier(field: str) -> bool:
    return not family(field) and _IDENTIFIER.fullmatch(_spelled(field)) is not None


def picked_by_business(field: str) -> bool:
    """Whether the business of every outlet went into the column, which would flatter a cross-validation."""
    return family(field) in (NEIGHBOUR, OUTLET_DISTANCE, SITE_SCORE, SITE_REASONS) or _spelled(field) in RANKING_TEST


def is_context(field: str) -> bool:
    """Whether the column is a count or a distance that the paper does not have."""
    return family(field) in _BEYOND_THE_PAPER


def read_by(method: str, profile: Sequence[str]) -> list[str]:
    if method == AUTO:
        return [field for field in profile if not picked_by_business(field)]
    return [field for field in profile if not is_context(field)]


def _spelled(field: str) -> str:
    return "_".join(field.casefold().split())
