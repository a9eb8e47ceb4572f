"""The retailers as a scenario has them."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.plan import categories, conditions, place_names, retailers
from foodhierarchy_plugin.algorithms.plan.new_limits import NewLimits
from foodhierarchy_plugin.algorithms.plan.retailers import Retailers
from foodhierarchy_plugin.algorithms.shops import Shops, read_shops
from foodhierarchy_plugin.algorithms.travel.network import Network
from foodhierarchy_plugin.core import words
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.plan.supply import Supply
from foodhierarchy_plugin.core.tables import chains
from foodhierarchy_plugin.layers.table import Table
from foodhierarchy_plugin.runtime.remote import core


@dataclass
class RetailerChanges:
    """The rows are today's retailers, followed by those of each layer that the scenario adds."""

    before: Supply
    after: Supply
    status: np.ndarray
    """“opened”, “closed”, “changed” or None."""
    layers: list[Retailers]
    phrases: list[str] = field(default_factory=list)

    @property
    def added(self) -> list[tuple[Table, slice]]:
        ends = np.cumsum([len(layer.table) for layer in self.layers]).tolist()
        return [(layer.table, slice(start, end)) for layer, start, end in zip(self.layers[1:], ends, ends[1:])]

    def count(self, status: str) -> int:
        return int((self.status == status).sum())

    def add(self, layer: Retailers, status: np.ndarray) -> None:
        self.before = self.before.followed_by(layer.supply.only(np.zeros(len(status), dtype=bool)))
        self.after = self.after.followed_by(layer.supply)
        self.status = np.append(self.status, status)
        self.layers.append(layer)


def read(job: Job, network: Network, today: Retailers, choice: categories.Choice) -> RetailerChanges:
    limits = NewLimits(job, network, today)
    changes = RetailerChanges(today.supply, today.supply, np.full(len(today.table), None, dtype=object), [today])
    if job.given("LATER_RETAILERS"):
        job.refuse_unused("LATER_RETAILERS replaces all the retailers, so edit that layer.", "CLOSE", "RELEVEL")
        _take_later(job, network, changes, choice, limits)
    else:
        _close_and_relevel(job, changes, limits)
    if job.given("OPEN"):
        _open(job, network, changes, choice, limits)
    limits.refuse_unused()
    if not any(layer.healthy.rows.any() for layer in changes.layers):
        raise InputError(categories.none_healthy(today.table, today.healthy))
    return changes


def _close_and_relevel(job: Job, changes: RetailerChanges, limits: NewLimits) -> None:
    today = changes.layers[0]
    closed, relevelled = (
        today.shops.in_any_row(conditions.chosen(job, name, "RETAILERS", today.table)) & ~today.shops.repeated
        for name in ("CLOSE", "RELEVEL")
    )
    if relevelled.any():
        changes.after = changes.after.with_limits(relevelled & today.may_count, limits.new("RELEVEL"))
    changes.after = changes.after.only(~closed)
    changes.status[relevelled], changes.status[closed] = "changed", "closed"
    if ignored := int(((closed | relevelled) & ~today.healthy.rows).sum()):
        job.warn(f"The scenario changes {words.counted(ignored, 'retailer')} of a category that does not count.")
    counts = {"closing": changes.count("closed"), "re-levelling": changes.count("changed")}
    changes.phrases += [f"{verb} {words.counted(count, 'retailer')}" for verb, count in counts.items() if count]


def _open(job: Job, network: Network, changes: RetailerChanges, choice: categories.Choice, limits: NewLimits) -> None:
    table, xy, shops = _read_added(job, network, "OPEN", limits)
    # A chosen site keeps the category of the lot or the shop that stands there now.
    all_count = categories.is_planning_output(table) or changes.layers[0].healthy.is_any
    healthy = _everyone(table) if all_count else categories.applied(table, choice, shops)
    if healthy is None:
        job.note(f"“{table.name}” has no field of food types, so all its retailers are taken to be healthy.")
        healthy = _everyone(table)
    elif not healthy.rows.all():
        of = "" if healthy.categories is None else f": {healthy.tally(~healthy.rows)}"
        job.warn(f"Of “{table.name}”, {words.counted(int((~healthy.rows).sum()), 'retailer')} will not count{of}.")
    own = limits.of_added(table, "OPEN", healthy.rows & ~shops.repeated)
    changes.add(retailers.added(job, network, table, xy, shops, healthy, own), _marked(~shops.repeated, "opened"))
    changes.phrases.insert(0, f"opening {words.counted(int((~shops.repeated).sum()), 'retailer')}")


def _take_later(
    job: Job, network: Network, changes: RetailerChanges, choice: categories.Choice, limits: NewLimits
) -> None:
    today, (table, xy, shops) = changes.layers[0], _read_added(job, network, "LATER_RETAILERS", limits)
    healthy = _everyone(table) if today.healthy.is_any else categories.applied(table, choice, shops)
    if healthy is None:
        raise InputError(
            f"“{table.name}” has no field of food types, so its retailers cannot be compared with the healthy ones of "
            f"“{today.table.name}”. Give both layers a field of one name, and choose it as CATEGORY_FIELD."
        )
    if healthy.categories is not None:
        counted, others = (healthy.tally(rows & ~shops.repeated) for rows in (healthy.rows, ~healthy.rows))
        job.note(f"Counted as healthy in “{table.name}”: {counted}. Not counted: {others}.")
    size, placed = len(today.table), np.where(shops.repeated[:, None], np.nan, xy)
    codes = chains.of([name for each in (today.table, table) for name in place_names.of_retailers(each)]).codes
    earlier = job.call(
        core.plan.years.earlier_rows, today.xy, codes[:size], today.healthy.rows, placed, codes[size:], healthy.rows
    )
    # A supermarket that became a fast-food outlet has closed.
    earlier[today.healthy.rows[earlier] != healthy.rows] = -1
    own = limits.of_added(table, "LATER_RETAILERS", healthy.rows & ~shops.repeated, earlier)
    status = _marked((earlier < 0) & ~np.isnan(placed[:, 0]), "opened")
    status[(earlier >= 0) & healthy.rows & (np.abs(own - today.limits[earlier]) > 0)] = "changed"
    changes.status[~np.isin(np.arange(size), earlier) & ~np.isnan(today.xy[:, 0])] = "closed"
    changes.after = changes.after.only(np.zeros(size, dtype=bool))
    later = retailers.added(job, network, table, xy, shops, healthy, own)
    changes.add(later, status)
    if today.supply.draws is not None and changes.after.draws is not None:
        # A shop that keeps its reach keeps the doubt about it, or it would seem to have changed.
        has_no_draws = np.isnan(limits.own(table)) | (later.supply.draws is None)
        kept = np.flatnonzero(has_no_draws & (earlier >= 0) & (own == today.limits[earlier]))
        changes.after.draws[size + kept] = today.supply.draws[earlier[kept]]
    changes.phrases.append(f"taking the retailers of “{table.name}”")


def _read_added(job: Job, network: Network, name: str, limits: NewLimits) -> tuple[Table, np.ndarray, Shops]:
    table = job.table(name)
    xy = network.plane.points(table)
    return table, xy, read_shops(job, table, xy, reach=limits.own(table))


def _marked(rows: np.ndarray, status: str) -> np.ndarray:
    return np.array([None, status], dtype=object)[rows.astype(int)]


def _everyone(table: Table) -> categories.Healthy:
    return categories.Healthy(np.ones(len(table), dtype=bool))
