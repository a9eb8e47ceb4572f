"""What the site ranking learns from: the surroundings of outlets, of sites, and of a sample of other shops.

No column and no shop is chosen by the businesses named, so a business's ranking does not depend on its rivals.
"""

from __future__ import annotations

from typing import TypedDict

import numpy as np
from scipy import sparse

from foodhierarchy_plugin.core.progress import Progress, part, silent
from foodhierarchy_plugin.core.recommend import spacing
from foodhierarchy_plugin.core.recommend.counting import Strips
from foodhierarchy_plugin.core.recommend.places import Outlets, Places, positions
from foodhierarchy_plugin.core.recommend.ranking import Business
from foodhierarchy_plugin.core.recommend.site_scores import MOST_SHOPS

_RADIUS_FACTORS = (0.3, 1, 3, 10)
_CATEGORIES = 12
_CHAINS = 40
_FEWEST_NAMED = 100
_MOST_SHOP_WEIGHT = 10
_PLACES = "Places within {:g} m"


class Surroundings(TypedDict):
    """The rows are the outlets, the sites, and then the shops."""

    xy: np.ndarray
    groups: list[dict[str, np.ndarray]]
    """Columns under their aliases: all places, the categories, and the chains next door."""
    totals: list[str]
    """The columns of all places within the two widest radii."""
    shops: np.ndarray
    businesses: list[Business]


def describe(
    places: Places,
    strips: Strips,
    outlets: Outlets,
    sites: np.ndarray,
    tenants: sparse.csr_matrix,
    radius: float,
    progress: Progress = silent,
) -> Surroundings:
    placed = ~np.isnan(places.xy[:, 0])
    named = placed & (places.names.codes >= 0)
    # Benches and bins have no name.
    are_shops = named if named.sum() >= _FEWEST_NAMED else placed
    shops = _sample(places, np.flatnonzero(are_shops))
    xy = np.vstack([places.xy[outlets.points], sites, places.xy[shops]])
    nobody = [sparse.csr_matrix((len(points), len(places.xy)), dtype=bool) for points in (outlets.points, shops)]
    left_out = sparse.vstack([nobody[0], tenants, nobody[1]], "csr")
    radii = [max(radius * factor, spacing.SAME_SPOT_M + factor) for factor in _RADIUS_FACTORS]

    def count(kinds: np.ndarray, kind_count: int, radii: list[float], progress: Progress) -> np.ndarray:
        """By (radius, kind, row). No place sees its own address, so it does not matter who is listed there."""
        counts = strips.count(xy, kinds, kind_count, [spacing.SAME_SPOT_M, *radii], left_out, progress)[0]
        return np.ascontiguousarray((counts[:, 1:] - counts[:, :1]).transpose(1, 2, 0))

    categories = places.categories.commonest(places.categories.codes[are_shops], _CATEGORIES)
    kind_count = len(categories) + 1
    kinds = positions(places.categories.codes, categories) % kind_count + kind_count * places.in_chain
    counts = count(kinds, 2 * kind_count, radii, part(progress, 0, 0.8))
    totals, by_category = {}, {}
    for ring, metres in enumerate(radii):
        everything, chained = counts[ring].sum(axis=0, dtype=np.int32), counts[ring, kind_count:].sum(0, dtype=np.int32)
        totals[_PLACES.format(metres)] = everything
        totals[f"Chain outlets within {metres:g} m"] = chained
        # Drawn towards a typical share, which is all that is known of an empty street.
        share = (chained + places.in_chain[placed].mean()) / (everything + 1)
        totals[f"Chains within {metres:g} m (smoothed %)"] = (100 * share).round(1).astype(np.float32)
        for kind, code in enumerate(categories if ring else []):
            alias = f"“{places.categories.labels[code]}” within {metres:g} m"
            by_category[alias] = counts[ring, kind] + counts[ring, kind_count + kind]

    chains = places.names.commonest(places.names.codes[places.in_chain & placed], _CHAINS)
    near = count(positions(places.names.codes, chains), len(chains), radii[1:2], part(progress, 0.8, 1))[0]
    aliases = {code: f"{places.names.labels[code]} within {radii[1]:g} m" for code in chains}
    first_shop = len(xy) - len(shops)

    def business(code: int) -> Business:
        rows = np.flatnonzero(outlets.business == code)
        others = np.flatnonzero(~np.isin(shops, outlets.members[code]))
        return Business(
            outlets=rows[np.lexsort(xy[rows].round(2).T)],
            shops=first_shop + others,
            shop_weights=_shop_weights(places, shops[others], outlets.points[rows]),
            trading=places.xy[outlets.members[code]],
            ignored=[aliases[name] for name in chains if name == outlets.name_codes[code]],
            is_chain=outlets.name_codes[code] >= 0,
        )

    return Surroundings(
        xy=xy,
        groups=[totals, by_category, dict(zip(aliases.values(), (near > 0).astype(np.int8)))],
        totals=[_PLACES.format(metres) for metres in radii[-2:]],
        shops=np.arange(first_shop, len(xy)),
        businesses=list(map(business, range(len(outlets.names)))),
    )


def _sample(places: Places, points: np.ndarray) -> np.ndarray:
    """Spread evenly from west to east, whatever the order of the rows."""
    x, y = places.xy[points].round(2).T
    order = np.lexsort((y, x))
    points, spots = points[order], (x + 1j * y)[order]
    picks = np.linspace(0, len(points) - 1, min(len(points), MOST_SHOPS)).round().astype(int)
    names, categories = [*places.names.keys, ""], [*places.categories.keys, ""]

    def spelling(point: int) -> tuple[str, str]:
        return names[places.names.codes[point]], categories[places.categories.codes[point]]

    for first, end in set(zip(spots.searchsorted(spots[picks]), spots.searchsorted(spots[picks], "right"))):
        points[first:end] = sorted(points[first:end], key=spelling)
    return points[picks]


def _shop_weights(places: Places, shops: np.ndarray, outlets: np.ndarray) -> np.ndarray:
    """Up to half the weight goes to shops of the business's own category, since it competes for their premises."""
    categories = places.categories
    alike = np.isin(categories.codes[shops], categories.commonest(categories.codes[outlets], 1))
    return np.where(alike, np.clip((~alike).sum() / max(alike.sum(), 1), 1, _MOST_SHOP_WEIGHT), 1)
