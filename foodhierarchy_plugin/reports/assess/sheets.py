"""The workbook's sheets. People are rounded to whole ones, and shares to a tenth of a percent."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from foodhierarchy_plugin.core.assess import ranking
from foodhierarchy_plugin.core.assess.study import DAY, EVENING, LOOSE, OVERALL, SLOW, SUNDAY, TIGHT, Tally
from foodhierarchy_plugin.reports.assess.facts import WAYS, Facts, Group, sentence_case

_CASES = {
    DAY: "By day",
    TIGHT: "A third less time",
    LOOSE: "A third more time",
    SLOW: "At an older pace",
    EVENING: "Evening",
    SUNDAY: "Sunday",
}
Sheet = dict[str, Any]


def sheets(facts: Facts, degrees_of_sites: np.ndarray, log: Sequence[tuple[str, str]]) -> dict[str, Sheet]:
    found = facts.found
    every = {
        "Summary": _summary(facts),
        "Areas": _areas(facts),
        "Groups": _groups(facts),
        "Shops": {
            "Shop": np.array(facts.shop_names, dtype=object),
            f"{facts.unit.capitalize()} with no other": found.dependent[facts.shop_rows].round(),
        },
        "Sites": {
            "Rank": np.arange(len(facts.site_names)) + 1,
            "Site": np.array(facts.site_names, dtype=object),
            "Gained": found.sites.gain.round(),
            "Longitude": degrees_of_sites[:, 0].round(5),
            "Latitude": degrees_of_sites[:, 1].round(5),
        },
        "Proposals": _proposals(facts),
        "Settings": _from_rows(["Setting", "Value"], log),
    }
    return {name: sheet for name, sheet in every.items() if len(next(iter(sheet.values())))}


def _summary(facts: Facts) -> Sheet:
    ways = {OVERALL: "Main figure", **{mode: sentence_case(facts.limit(mode)) for mode in facts.study.minutes}}
    cases = {label: facts.found.tallies[case] for case, label in _CASES.items() if case in facts.found.tallies}
    cases |= {f"{_CASES[name]}, only shops known to be open": each for name, each in facts.found.known_open.items()}
    everyone = facts.study.people.population.sum()

    def figures(tally: Tally) -> list[float]:
        measured = tally.measured.sum()
        return [*np.round([tally.total, measured - tally.total, everyone - measured]) + 0, round(tally.percent, 1)]

    rows = [(case, ways[way], *figures(each[way])) for case, each in cases.items() for way in ways if way in each]
    return _from_rows(["Case", "Travel", "Out of reach", "In reach", "Not measured", "Out of reach (%)"], rows)


def _areas(facts: Facts) -> Sheet:
    found, population = facts.found, facts.study.people.population
    columns = {
        "Rank": found.ranks[DAY],
        "Area": facts.area_names,
        facts.unit.capitalize(): population.round(),
        "Out of reach": facts.out_by_area(DAY, OVERALL).round(),
        "Out of reach (%)": facts.headline.percents.round(1),
        "Not measured": (population - facts.headline.measured).round() + 0,
        **{f"Out {WAYS[mode]}": facts.out_by_area(DAY, mode).round() for mode in facts.study.minutes},
        **{
            f"Out: {label.lower()}": facts.out_by_area(case, OVERALL).round()
            for case, label in _CASES.items()
            if case != DAY and case in found.tallies
        },
        **{f"Rank: {_CASES[case].lower()}": found.ranks[case] for case in (TIGHT, LOOSE)},
        "Always among the worst": np.where(ranking.always_worst(found), "yes", "no"),
        f"Mean minutes {WAYS[facts.study.local_mode]}": found.usual_minutes.round(1),
    }
    order = np.argsort(found.ranks[DAY])
    return {heading: column[order] for heading, column in columns.items()}


def _groups(facts: Facts) -> Sheet:
    population = facts.study.people.population
    groups = [Group("Everyone", np.ones(len(population))), *facts.groups]
    columns: Sheet = {
        "Group": [group.name for group in groups],
        facts.unit.capitalize(): np.round([population @ group.shares for group in groups]),
    }
    for measure, heading in {
        OVERALL: "Out of reach",
        **{mode: f"Out {WAYS[mode]}" for mode in facts.study.minutes},
    }.items():
        tallies = [facts.of_group(group, measure) for group in groups]
        columns[heading] = np.round([tally.total for tally in tallies])
        columns[f"{heading} (%)"] = np.round([tally.percent for tally in tallies], 1)
    return columns


def _proposals(facts: Facts) -> Sheet:
    gains, costs, rows = facts.found.gains, facts.cost_per_gain(), range(len(facts.found.gains))
    columns = {
        "Proposal": np.array([one.name for one in facts.study.proposals], dtype=object),
        "Gained on an average day": np.round([gain.by_area.sum() for gain in gains]),
        "Gained on any day": np.round([gain.at_best for gain in gains]),
        "Days a week": np.array([gain.days for gain in gains]),
        "Cost": np.array([one.cost for one in facts.study.proposals]),
        "Cost per head": np.array([float(f"{cost:.4g}") for cost in costs]),
        "Rank by cost": np.where(np.isnan(costs), np.nan, (costs[:, None] > costs).sum(axis=1) + 1),
        **{f"Gained: {group.name}": np.round([facts.gained_by(group, row) for row in rows]) for group in facts.groups},
    }
    order = np.array(facts.proposal_order(), dtype=int)
    return {"Rank": np.array(rows) + 1, **{heading: column[order] for heading, column in columns.items()}}


def _from_rows(headings: list[str], rows: Sequence[Sequence[Any]]) -> Sheet:
    return {heading: [row[index] for row in rows] for index, heading in enumerate(headings)}
