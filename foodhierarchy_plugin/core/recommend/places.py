"""The points of interest and the outlets on one map, and which of the points a place must not see: itself."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np
from scipy import sparse
from scipy.spatial import cKDTree

from foodhierarchy_plugin.core.classify.attributes import is_chain
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.recommend import businesses
from foodhierarchy_plugin.core.straight_lines import in_space
from foodhierarchy_plugin.core.tables import chains
from foodhierarchy_plugin.core.tables.names import Names, fold
from foodhierarchy_plugin.core.tables.repeats import shop_rows

_MOST_PAIRS = 20_000_000
SAME_NAME_M = 50
"""How far a user's own point may lie from the point of interest that bears its name."""


class Points(TypedDict):
    xy: np.ndarray
    names: list[Any]
    label: str
    """The name field, for messages."""


class Source(TypedDict):
    """What the layers gave. The outlets are the points of interest that match, unless `own_outlets` is given."""

    pois: Points
    categories: list[Any] | None
    identifying: dict[str, list[Any]]
    """The brand, address and id of the points of interest, as far as they have them."""
    own_outlets: Points | None
    established: np.ndarray | None
    """For each row of the outlets' layer, whether it has been open long enough."""
    aliases: str
    unit_m: float


@dataclass
class Outlets:
    points: np.ndarray
    """Rows of `Places`."""
    rows: np.ndarray
    """Rows of the layer that they came from."""
    business: np.ndarray
    names: list[str]
    name_codes: list[int]
    """Each business's code among the names, or -1 for a kind of business."""
    members: list[np.ndarray]
    """Each business's rows of `Places`, with those that are too new or have no geometry."""


class Places:
    def __init__(self, source: Source, wanted: Sequence[str]) -> None:
        pois, own = source["pois"], source["own_outlets"]
        self._aliases = businesses.parse_aliases(source["aliases"], [*wanted, *map(str, own["names"] if own else [])])
        self._source = source
        self._first_candidate = len(pois["xy"]) if own else 0
        self._where = (own or pois)["label"]
        self.unit_m = source["unit_m"]
        self.xy = pois["xy"].copy()
        self.names = chains.of(pois["names"], source["identifying"].get("brand"), self._aliases)
        self.categories = Names.of(source["categories"] or [None] * len(self.xy))
        self._shop_of = self._drop_repeats()
        self.repeats = int((self._shop_of != np.arange(len(self.xy))).sum())
        if own:
            self._append_own_outlets(own)
        self.in_chain = is_chain(self.names.codes)
        if own:
            self._index(len(pois["xy"]))
            self._merge_own_outlets()
        self._index(len(self.xy))

    def outlets(self, wanted: Sequence[str]) -> Outlets:
        """The established outlets of the businesses named, or of all in the user's own layer.

        A place that is of a chain and of a kind, both named, is an outlet of each.
        """
        first, codes = self._first_candidate, self.names.codes
        typed = {fold(name): name for name in (self._aliases.get(fold(name), name) for name in wanted)}
        names = list(typed.values()) or [
            self.names.labels[code] for code in self.names.commonest(codes[first:], len(codes))
        ]
        if not names:
            raise InputError(f"{self._where} is empty. Choose the field that names each outlet's business.")
        businesses.check_count(len(names), self._where)
        name_codes, members = zip(*map(self._members, names))
        usable = ~np.isnan(self.xy[:, 0])
        usable[:first] = False
        if self._source["established"] is not None:
            usable[first:] &= self._source["established"]
        kept = [points[usable[points]] for points in members]
        if lost := [name for name, points in zip(names, kept) if not len(points)]:
            raise InputError(
                f"No outlet of “{lost[0]}” has both a geometry and the least months open. "
                "Lower that minimum, or leave the business out."
            )
        points, business = np.concatenate(kept), np.repeat(np.arange(len(kept)), list(map(len, kept)))
        order = np.argsort(points, kind="stable")
        return Outlets(points[order], points[order] - first, business[order], names, list(name_codes), list(members))

    def _members(self, business: str) -> tuple[int, np.ndarray]:
        """The chain's code and its points, unless more points have it as their category: one café is called “Cafe”."""
        names, first = self.names, self._first_candidate
        if first:
            code = businesses.code_of(names, business, names.codes[first:], self._where)
            return code, np.flatnonzero(names.codes == code)
        points = businesses.rows_named(names, business, names.codes)
        if not len(points):
            # A name that several shops bear in full, such as “Tesco Express”, means those. A branch's means its chain.
            points = np.unique(self._shop_of[businesses.rows_named(names.own, business, names.own.codes)])
            points = points[names.codes[points] >= 0]
            points = np.flatnonzero(names.codes == names.codes[points[0]]) if len(points) == 1 else points
        of_kind = np.unique(self._shop_of[businesses.rows_named(self.categories, business, self.categories.codes)])
        if len(of_kind) > len(points):
            return -1, of_kind
        if not len(points):
            raise businesses.unknown(names, business, names.codes, self._where, self.categories.labels)
        return names.commonest(names.codes[points], 1)[0], points

    def unused(self, outlets: Outlets) -> int:
        """How many rows of those businesses are too new, or have no geometry."""
        return sum(int((points >= self._first_candidate).sum()) for points in outlets.members) - len(outlets.rows)

    def pairs(self, xy: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows of `xy`, the points within reach of each, and the metres between them."""
        placed = np.flatnonzero(~np.isnan(xy[:, 0]))
        tree = cKDTree(in_space(xy[placed]))
        if len(placed) * self._tree.n > _MOST_PAIRS and tree.count_neighbors(self._tree, reach) > _MOST_PAIRS:
            raise InputError(
                f"More than {_MOST_PAIRS:,} pairs of places lie within {reach:g} m of each other. "
                "Use a smaller search radius, or fewer businesses."
            )
        found = tree.sparse_distance_matrix(self._tree, reach, output_type="ndarray")
        return placed[found["i"]], self._placed[found["j"]], found["v"]

    def own_points(self, points: np.ndarray) -> sparse.csr_matrix:
        """Each outlet's own point, and any second record of it: the same name, or a longer one, in the same unit."""
        rows, near, _ = self.pairs(self.xy[points], self.unit_m + 1e-6)
        same = (near == points[rows]) | self._begin_with(near, self.names.codes[points[rows]])
        return self._marks(len(points), rows[same], near[same])

    def tenants(
        self, xy: np.ndarray, names: Sequence[Any] | None, reach: np.ndarray, outlets: Outlets
    ) -> sparse.csr_matrix:
        """The point that stands in each unit: the nearest with the name given, or else the nearest within `reach`."""
        code_of = self._codes_by_key() if names else {}
        given = Names.of(names or [None] * len(xy), self._aliases)
        codes = np.array([*(code_of.get(key, -1) for key in given.keys), -1])[given.codes]
        trading = self.in_chain.copy()
        trading[np.concatenate(outlets.members)] = True
        return self._occupants(xy, codes, reach, trading, given.codes >= 0)

    def _occupants(
        self, xy: np.ndarray, codes: np.ndarray, reach: np.ndarray, trading: np.ndarray, doubtful: np.ndarray
    ) -> sparse.csr_matrix:
        """A `trading` point is taken only by its name, or as the clearly nearest in a unit that is not `doubtful`."""
        limit = np.where(codes >= 0, np.maximum(reach, SAME_NAME_M), reach)
        rows, near, metres = self.pairs(np.where(limit[:, None] > 0, xy, np.nan), limit.max())
        named = self._begin_with(near, codes[rows]) & (metres <= limit[rows])
        inside = metres <= reach[rows]
        least = np.full(len(xy), np.inf)
        np.minimum.at(least, rows, metres)
        about_as_near = inside & (metres <= 2 * least[rows] + 0.01)
        units = np.unique(np.column_stack([rows, self.names.codes[near]])[about_as_near], axis=0)[:, 0]
        shared = np.bincount(units, minlength=len(xy)) > 1
        guessed = inside & ~(trading[near] & (doubtful | shared)[rows])
        # Where several others share one address and no name tells them apart, all go: any may be the tenant.
        order = np.where(named, metres, np.where(guessed, metres + limit.max() + 1, np.inf))
        best = np.full(len(xy), np.inf)
        np.minimum.at(best, rows, order)
        chosen = np.isfinite(order) & (order <= best[rows] + 1e-3)
        first = self._marks(len(xy), rows[chosen], near[chosen])
        occupants = np.unique(first.indices)
        return (first[:, occupants] @ self.own_points(occupants)).tocsr()

    def _drop_repeats(self) -> np.ndarray:
        """A shop that is listed twice stays on the map once. Gives each row's shop."""
        identifying, categories = self._source["identifying"], [*self.categories.keys, "~"]
        established = None if self._source["own_outlets"] else self._source["established"]

        def preference(row: int) -> tuple[bool, str]:
            return established is not None and not established[row], categories[self.categories.codes[row]]

        shop_of = shop_rows(self.xy, self.names, identifying.get("address"), identifying.get("id"), preference)
        repeated = shop_of != np.arange(len(shop_of))
        self.xy[repeated], self.names.codes[repeated] = np.nan, -1
        return shop_of

    def _codes_by_key(self) -> dict[str, int]:
        """The chain of each shop's name in full, and of each chain's name."""
        names, own = self.names, self.names.own
        chain_of = np.full(len(own.keys) + 1, -1)
        np.maximum.at(chain_of, own.codes, names.codes[self._shop_of])
        used = np.unique(names.codes[names.codes >= 0]).tolist()
        return {**dict(zip(own.keys, chain_of.tolist())), **{names.keys[code]: code for code in used}}

    def _append_own_outlets(self, own: Points) -> None:
        """Each of the user's businesses joins the chain that has its name, and gives it the user's spelling."""
        names, spelled = self.names, Names.of(own["names"], self._aliases)
        # Where most names stand once, they are branches' names, and not businesses that end in a number.
        if 2 * len(spelled.keys) > len(own["names"]):
            spelled = chains.of(own["names"], aliases=self._aliases)
        code_of, codes, taken = self._codes_by_key(), {}, {-1}
        for own_code in spelled.commonest(spelled.codes, len(spelled.keys)):
            code = code_of.get(spelled.keys[own_code], -1)
            if code in taken:
                code = len(names.keys)
                names.keys.append("")
                names.labels.append("")
            names.keys[code], names.labels[code] = spelled.keys[own_code], spelled.labels[own_code]
            codes[own_code] = code
            taken.add(code)
        self.xy = np.vstack([self.xy, own["xy"]])
        names.codes = np.append(names.codes, [codes.get(code, -1) for code in spelled.codes.tolist()])
        self.categories.codes = np.append(self.categories.codes, np.full(len(own["xy"]), -1))

    def _merge_own_outlets(self) -> None:
        """An outlet that is also a point of interest stays on the map once."""
        own = slice(self._first_candidate, None)
        xy = np.where(self.names.codes[own, None] >= 0, self.xy[own], np.nan)
        reach, doubtful = np.full(len(xy), self.unit_m), np.zeros(len(xy), bool)
        copies = self._occupants(xy, self.names.codes[own], reach, self.in_chain, doubtful).tocoo()
        # Of several at one address the last gives its category, so they go by the alphabet and not by their rows.
        keys, codes = [*self.categories.keys, ""], self.categories.codes[copies.col]
        order = np.argsort([keys[code] for code in codes])
        self.categories.codes[copies.row[order] + self._first_candidate] = codes[order]
        self.xy[copies.col] = np.nan

    def _index(self, count: int) -> None:
        self._placed = np.flatnonzero(~np.isnan(self.xy[:count, 0]))
        self._tree = cKDTree(in_space(self.xy[self._placed]), balanced_tree=False, compact_nodes=False)

    def _begin_with(self, points: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Whether each point bears the name with that code, or a longer form of it."""
        found = self.names.codes[points]
        alike = (found == codes) & (codes >= 0)
        unsure = np.flatnonzero(~alike & (found >= 0) & (codes >= 0))
        pairs = zip(found[unsure].tolist(), codes[unsure].tolist())
        alike[unsure] = [businesses.extends(self.names, *pair) for pair in pairs]
        return alike

    def _marks(self, count: int, rows: np.ndarray, points: np.ndarray) -> sparse.csr_matrix:
        return sparse.csr_matrix((np.ones(len(rows), bool), (rows, points)), (count, len(self.xy)))


def positions(codes: np.ndarray, chosen: Sequence[int]) -> np.ndarray:
    """Where each code stands in `chosen`, or -1."""
    lookup = np.full(max(codes.max(initial=0), *chosen, 0) + 2, -1)
    lookup[list(chosen)] = range(len(chosen))
    return lookup[codes]
