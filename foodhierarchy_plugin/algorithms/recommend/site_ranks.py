"""Each business's ranking of the sites: its scores, where they come from, and the order that follows."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.recommend.comparison import Comparison
from foodhierarchy_plugin.algorithms.recommend.sites import are_cells
from foodhierarchy_plugin.core.recommend import fields, site_scores
from foodhierarchy_plugin.core.recommend.site_scores import MOST_SHOPS, SiteScores
from foodhierarchy_plugin.layers.row_order import by_position
from foodhierarchy_plugin.layers.table import plain
from foodhierarchy_plugin.runtime.remote import core

if TYPE_CHECKING:
    from foodhierarchy_plugin.core.recommend.advice import Advice
    from foodhierarchy_plugin.core.recommend.ranking import Business

_OWN_COMPARISON = ("FIELDS", "WEIGHTS", "SPACING")
"""Settings that the scores in a profile know nothing of."""


class SiteRanks:
    """Arrays are by (site, business). A site with no recommendation has the rank 0."""

    def __init__(self, job: Job, comparison: Comparison, advice: Advice) -> None:
        self._comparison, self._advice = comparison, advice
        self.answered = comparison.eligible & ~advice["unlike_all"]
        order = by_position(comparison.sites, comparison.site_rows["xy"])
        self._order = order[self.answered[order]]
        codes = range(len(comparison.names))
        is_auto = comparison.method == fields.AUTO
        usable = is_auto and not any(map(job.is_changed, _OWN_COMPARISON))
        found = self._from_profiles() if usable else {}
        self.among_shops = [code in found for code in codes]
        if rest := [code for code in codes if code not in found]:
            found.update(zip(rest, self._learned_here(job, rest) if is_auto else map(self._published, rest)))
        self._found = found
        self.checks = [site_scores.check(found[code]) for code in codes]
        self.scores = np.column_stack([found[code].scores for code in codes])
        # A tie goes to the site further from an outlet, and then by the place, so never by the order of the rows.
        best_first = np.lexsort((-advice["metres"][self._order].round(1).T, -self.scores[self._order].T))
        self.best_first = self._order[best_first]
        self.ranks = np.zeros(self.scores.shape, int)
        self.ranks[self.best_first, np.array(codes)[:, None]] = np.arange(len(self._order)) + 1

    def reasons(self, site: int, code: int) -> str | None:
        sites = self._comparison.sites
        field = self._comparison.fields_of(fields.SITE_REASONS)[code]
        if self.among_shops[code] and sites.has(field):
            return plain(sites.features[site][sites.index(field)]) or None
        return self._found[code].reasons.get(site) or None

    def _from_profiles(self) -> dict[int, SiteScores]:
        """The scores that were learned among all the shops, unless outlets have since been added or taken out."""
        outlets, business = self._comparison.outlets, self._comparison.business
        if not all(map(outlets.has, fields.RANKING_TEST)):
            return {}
        hidden, by_distance, counts = map(outlets.numbers, fields.RANKING_TEST)
        return {
            code: SiteScores(scores, {}, hidden[business == code], by_distance[business == code])
            for code, scores in self._comparison.profiled(fields.SITE_SCORE).items()
            if (counts[business == code] == (business == code).sum()).all()
        }

    def _learned_here(self, job: Job, codes: list[int]) -> list[SiteScores]:
        """The sites stand in for the other shops."""
        comparison = self._comparison
        sites, outlets, options = comparison.site_rows, comparison.outlet_rows, comparison.options
        count, order = len(comparison.sites), by_position(comparison.outlets, outlets["xy"])
        shops = self._order[:: len(self._order) // MOST_SHOPS + 1]
        businesses: list[Business] = [
            {
                "outlets": count + order[comparison.business[order] == code],
                "shops": shops,
                "shop_weights": np.ones(len(shops)),
                "trading": outlets["xy"][comparison.business == code],
                "ignored": [],
                "is_chain": True,
            }
            for code in codes
        ]
        total = sum(options["weights"].values())
        found = job.call(
            core.recommend.ranking.rank_sites,
            columns={name: np.append(column, outlets["columns"][name]) for name, column in sites["columns"].items()},
            weights={name: weight / total for name, weight in options["weights"].items()},
            aliases=comparison.aliases,
            totals=[name for name in sites["columns"] if fields.family(name) in fields.TOTALS[1:]],
            xy=np.vstack([sites["xy"], outlets["xy"]]),
            are_cells=np.pad(are_cells(comparison.sites, comparison.plane), (0, len(order))),
            sites=self._order,
            reference=np.append(shops, count + order),
            businesses=businesses,
            use_spacing=options["use_spacing"],
        )
        for ranking in found:
            ranking.scores = ranking.scores[:count]
        return found

    def _published(self, code: int) -> SiteScores:
        advice, own = self._advice, self._comparison.business == code
        scores = -advice["dissim"][:, code]
        return SiteScores(
            scores=scores,
            reasons={},
            hidden=site_scores.outranked(-advice["own_dissim"][own], scores[self._order]),
            hidden_by_distance=site_scores.outranked(advice["own_metres"][own], advice["metres"][self._order, code]),
        )
