"""The assessment's findings with their names, its layers and its headline numbers."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from qgis.core import Qgis

from foodhierarchy_plugin import about
from foodhierarchy_plugin.algorithms.assess import appearance
from foodhierarchy_plugin.algorithms.assess.inputs import Inputs
from foodhierarchy_plugin.algorithms.assess.moments import Week
from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.plan import appearance as planning
from foodhierarchy_plugin.algorithms.plan import place_names
from foodhierarchy_plugin.core.assess import ranking
from foodhierarchy_plugin.core.assess.study import (
    BIKE,
    DAY,
    EVENING,
    LOOSE,
    OVERALL,
    SLOW,
    SUNDAY,
    TIGHT,
    WALK,
    Findings,
    Study,
)
from foodhierarchy_plugin.layers import credits
from foodhierarchy_plugin.layers.output import Output, Style
from foodhierarchy_plugin.layers.rows import new_rows
from foodhierarchy_plugin.layers.shapes import point_geometries
from foodhierarchy_plugin.layers.table import Table
from foodhierarchy_plugin.reports.assess import areas, findings
from foodhierarchy_plugin.reports.assess.facts import SHOPS_LISTED, WAYS, Facts, sentence_case

_CASES = {
    LOOSE: ("out_low", "with a third more time"),
    TIGHT: ("out_high", "with a third less time"),
    EVENING: ("out_eve", "in the evening"),
    SUNDAY: ("out_sun", "on Sunday"),
}


def facts(job: Job, given: Inputs, week: Week, study: Study, found: Findings) -> Facts:
    roads = given.network.table
    shops = np.flatnonzero(study.moments[DAY].counted)
    shops = shops[np.lexsort((*given.shops_xy[shops].round(3).T, -found.dependent[shops].round(4)))]
    own = [name or "Unnamed shop" for name in place_names.of_retailers(given.retailers)[shops]]
    places = _described(given, np.full(len(shops[:SHOPS_LISTED]), None), given.shops_xy[shops[:SHOPS_LISTED]])
    of_sites = np.full(len(found.sites.xy), None)
    if given.candidates is not None:
        of_sites = place_names.of_rows(given.candidates, "site")[found.sites.candidate]
    sources = {"Roads": roads.name, "Shops": given.retailers.name, "Population": given.areas.table.name}
    if job.given("GTFS"):
        sources["Timetable"] = ", ".join(Path(path).name for path in job.files("GTFS"))
    owed = credits.owed([roads, given.retailers])
    result = Facts(
        study=study,
        found=found,
        title=job.text("TITLE"),
        unit=given.areas.unit,
        is_any_food=given.healthy.is_any,
        kinds="" if given.healthy.categories is None else given.healthy.tally(shops).replace("_", " "),
        groups=given.groups,
        area_names=_area_names(given, found),
        shop_rows=shops,
        shop_names=[f"{name} ({place})" for name, place in zip(own, places)] + own[SHOPS_LISTED:],
        site_names=_described(given, of_sites, found.sites.xy),
        times=week.times,
        with_hours=week.with_hours,
        speeds={WALK: job.number("WALK_SPEED"), SLOW: job.number("OLDER_SPEED"), BIKE: job.number("BIKE_SPEED")},
        has_homes=job.given("HOMES"),
        sources=sources,
        is_from_osm=credits.is_from_osm(given.retailers),
        credit=" ".join(filter(None, [*(f"{credit}." for credit in owed), job.text("SOURCES").strip()])),
        made_with=f"Food Hierarchy {about.version()}, in QGIS {Qgis.version().partition('-')[0]}.",
    )
    job.info(f"{findings.headline(result)} {findings.standard(result)}")
    if caution := findings.beyond_roads(result):
        job.warn(f"{caution} Use roads and retailers that cover all the areas, or give a STUDY_AREA.")
    return result


def write_layers(job: Job, given: Inputs, facts: Facts) -> None:
    found, people, way = facts.found, facts.unit.capitalize(), WAYS[facts.study.local_mode]
    population, out = facts.study.people.population, facts.out_by_area

    fields = {
        "rank": ("Rank, from the worst off", found.ranks[DAY]),
        "area_name": ("Area", facts.area_names),
        "people": (people, population),
        "out_pop": (f"{people} out of reach {facts.manner}", out(DAY, OVERALL)),
        "out_pct": ("Out of reach (%)", facts.headline.percents),
        "in_pop": (f"{people} in reach", (facts.headline.measured - facts.headline.out).clip(min=0)),
        "noroad_pop": (f"{people} not measured", (population - facts.headline.measured).clip(min=0)),
        **{f"out_{mode}": (f"Out of reach {text}", out(DAY, mode)) for mode, text in WAYS.items()},
        **{name: (f"Out of reach {text}", out(case, OVERALL)) for case, (name, text) in _CASES.items()},
        "out_slow": ("Out of reach on foot at an older pace", out(SLOW, WALK)),
        "rank_less": ("Rank with a third less time", found.ranks[TIGHT]),
        "rank_more": ("Rank with a third more time", found.ranks[LOOSE]),
        "worst": ("Among the worst", ranking.among_worst(found)),
        "always": ("Among the worst under all three limits", ranking.always_worst(found)),
        "near_min": (f"Mean minutes to the nearest shop {way}", found.usual_minutes),
    }
    job.write("OUTPUT", _output(given.areas.table, fields, appearance.areas))

    shops = np.sort(facts.shop_rows)
    fields = {"dependent": (f"{people} with no other shop {facts.local}", found.dependent[shops])}
    style = planning.critical_retailers(found.dependent[shops])
    job.write("OUTPUT_RETAILERS", _output(given.retailers.take(shops), fields, style))

    crs = given.areas.table.crs
    points = new_rows(point_geometries(given.plane.points_to(crs, found.sites.xy)), Qgis.WkbType.Point, crs)
    fields = {
        "rank": ("Rank", np.arange(len(points)) + 1),
        "site": ("Site", np.array(facts.site_names, dtype=object)),
        "gain": (f"{sentence_case(facts.walkers)} gained", found.sites.gain.astype(float)),
    }
    job.write("OUTPUT_SITES", _output(points, fields, planning.ranked_sites))


def numbers(facts: Facts) -> dict[str, float | None]:
    def total(case: str, measure: str = OVERALL) -> float | None:
        tally = facts.found.tallies.get(case, {}).get(measure)
        return None if tally is None else tally.total

    everyone = float(facts.study.people.population.sum())
    return {
        "POPULATION": everyone,
        "OUT_OF_REACH": total(DAY),
        "OUT_OF_REACH_LOW": total(LOOSE),
        "OUT_OF_REACH_HIGH": total(TIGHT),
        **{f"OUT_{mode.upper()}": total(DAY, mode) for mode in WAYS},
        **{f"OUT_{case.upper()}": total(case) for case in (EVENING, SUNDAY)},
        "NOT_MEASURED": max(round(everyone - float(facts.headline.measured.sum()), 6), 0.0),
    }


def _output(rows: Table, fields: dict[str, tuple[str, np.ndarray]], style: Style) -> Output:
    columns = {name: column for name, (_, column) in fields.items()}
    return Output(rows, columns, {name: alias for name, (alias, _) in fields.items()}, style)


def _described(given: Inputs, own: np.ndarray, xy: np.ndarray) -> list[str]:
    """By street and area."""
    return place_names.described(own, xy, given.network.table, given.plane, given.areas.names_at(xy, given.people))


def _area_names(given: Inputs, found: Findings) -> np.ndarray:
    """Only those that the document lists get the street at their middle, which is slow to find."""
    own, rows = given.areas.names, areas.ranked_rows(found.ranks[DAY])
    names = np.array([name or f"Area {row}" for row, name in enumerate(own, 1)], dtype=object)
    names[rows] = place_names.of_areas(own[rows], given.areas.middles[rows], given.network.table, given.plane)
    return names
