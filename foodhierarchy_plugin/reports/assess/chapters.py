"""The document's pages on the whole city. Maps name the layers of `algorithms.assess.map_layers`."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from foodhierarchy_plugin.core import words
from foodhierarchy_plugin.core.assess.study import DAY, EVENING, LOOSE, OVERALL, SLOW, SUNDAY, TIGHT, Tally
from foodhierarchy_plugin.core.travel.transit.timetable import STOP_SPACING_METRES
from foodhierarchy_plugin.core.words import listed
from foodhierarchy_plugin.reports.assess import findings
from foodhierarchy_plugin.reports.assess.facts import WAYS, Facts, sentence_case, share
from foodhierarchy_plugin.reports.document import Bar, Bars, Block, Figures, Map, Maps, Points, Table, Text

BASE = ("roads", "land")
_GROUPS_BESIDE = 3


def summary(facts: Facts) -> list[Block]:
    answers = {
        "Caution": findings.beyond_roads(facts),
        "Where": findings.worst_areas(facts),
        "Who": findings.groups(facts),
        "When": findings.times(facts),
        "Shops to keep": findings.dependence(facts),
        "New shops": findings.sites(facts),
        "Proposals": findings.proposals(facts),
    }
    population = facts.study.people.population
    missed = population.sum() - facts.headline.measured.sum()
    return [
        Text(facts.title, "title"),
        Text(
            f"{facts.count(population.sum())} in {words.counted(len(population), 'area')}, and "
            f"{words.counted(len(facts.shop_rows), 'shop')} that sell {'food' if facts.is_any_food else facts.food}"
            + (f". {facts.count(missed)} could not be measured: see the last page." if missed >= 0.5 else ""),
            "note",
        ),
        Text(findings.headline(facts), "lead"),
        Text(findings.standard(facts)),
        *mode_figures(facts),
        Maps([Map(["worst", OVERALL, "shops", *BASE])]),
        Points([(heading, text) for heading, text in answers.items() if text], 8.5),
    ]


def mode_figures(facts: Facts, area: int | None = None) -> list[Block]:
    entries = []
    for mode, minutes in facts.study.minutes.items():
        tally = facts.by_day[mode]
        out, percent = (tally.total, tally.percent) if area is None else (tally.out[area], tally.percents[area])
        entries.append((sentence_case(WAYS[mode]), words.people(out), f"{share(percent)} beyond {minutes:g} minutes"))
    return [
        Text(f"{facts.unit.capitalize()} out of reach if everyone travelled in one way", "caption"),
        Figures(entries),
    ]


def modes(facts: Facts) -> list[Block]:
    tallies = facts.found.tallies
    bars = [
        _bar(sentence_case(facts.limit(mode)), facts.by_day[mode], tallies[LOOSE][mode], tallies[TIGHT][mode])
        for mode in facts.study.minutes
    ]
    if facts.study.no_car is not None:
        bars.append(_bar("By their usual means", facts.headline, tallies[LOOSE][OVERALL], tallies[TIGHT][OVERALL]))
    return [
        Text(f"Who cannot reach {facts.food}?", "heading"),
        Text(
            f"Each bar shows the {facts.unit} who would have no shop in reach if everyone travelled that way. The thin "
            "line runs from the number with a third more time to the number with a third less."
        ),
        Bars(bars, "Out of reach", ["Share", facts.unit.capitalize(), "Range"]),
        Maps([Map([mode, "shops", *BASE], sentence_case(facts.limit(mode))) for mode in facts.study.minutes]),
    ]


def groups_and_times(facts: Facts) -> list[Block]:
    page: list[Block] = [Text("Who is left out most, and when?", "heading")]
    mode = facts.study.local_mode
    measures = {OVERALL: f"Out of reach {facts.manner}", mode: f"No shop {facts.local}"}
    if facts.manner == WAYS[mode] and facts.study.no_car is None:
        del measures[OVERALL]
    lacking = "No figures on income, age or cars were given, so groups cannot be compared."
    told = dict.fromkeys([findings.groups(facts) if facts.groups else lacking, findings.slow_walkers(facts)])
    page.append(Text(" ".join(told)))
    headings = ["Share", facts.unit.capitalize()]
    for measure, title in measures.items():
        bars = [_bar("Everyone", facts.by_day[measure], is_marked=False)]
        for group in facts.groups:
            bars.append(_bar(group.name + ", at their pace" * (group.case == SLOW), facts.of_group(group, measure)))
        if SLOW in facts.found.tallies and all(group.case != SLOW for group in facts.groups):
            bars.append(_bar("Everyone, at an older pace", facts.found.tallies[SLOW][measure]))
        page.append(Bars(bars, title, headings))
    if not facts.groups and SLOW in facts.found.tallies:  # the page has room
        page.append(Maps([Map([SLOW, "shops", *BASE])]))
    if any(group.name.startswith("Income: ") for group in facts.groups):
        page.append(
            Text(f"For income, the {facts.unit} are split into five equal parts by their area's income.", "note")
        )

    page.append(Text("In the evening and on Sunday", "subheading"))
    if EVENING not in facts.found.tallies:
        return [*page, Text("Neither opening hours nor a timetable were given, so other times cannot be compared.")]
    is_unsure = facts.with_hours < len(facts.shop_rows)
    has_range = is_unsure and bool(facts.found.known_open)
    doubt = " They count as open." * is_unsure + " The thin line runs to the number if all were closed." * has_range
    page.append(Text(findings.times(facts) + doubt))
    for measure, title in measures.items():
        bars = [_bar("By day", facts.by_day[measure], is_marked=False)]
        for name in (EVENING, SUNDAY):
            tally = facts.found.tallies[name][measure]
            bars.append(
                _bar(name.capitalize(), tally, tally, facts.found.known_open[name][measure] if has_range else None)
            )
        page.append(Bars(bars, title, headings + ["Range"] * has_range))
    return page


def shops(facts: Facts) -> list[Block]:
    rows = facts.key_shops
    if not len(rows):
        return []
    table = {
        "No.": _numbers(len(rows)),
        "Shop": facts.shop_names[: len(rows)],
        f"{facts.unit.capitalize()} with no other": _people(facts.found.dependent[rows]),
    }
    return [
        Text("Which shops do people depend on?", "heading"),
        Text(f"{findings.dependence(facts)} If one of these shops closed, its {facts.unit} would have none."),
        Maps([Map(["key_shops", "one_shop", "shops", *BASE])]),
        Table(table, ["Shop"]),
    ]


def sites(facts: Facts) -> list[Block]:
    found = facts.found.sites
    if not len(found.gain):
        return []
    table = {
        "No.": _numbers(len(found.gain)),
        "Site": facts.site_names,
        f"{facts.unit.capitalize()} gained": _people(found.gain),
        "Running total": _people(found.gain.cumsum()),
    }
    among = "points on the streets" if facts.study.candidates_xy is None else "candidate sites"
    doubtful = [str(rank) for rank, is_near in enumerate(found.edge_gain > found.gain / 2, 1) if is_near]
    notes = [
        f"Chosen together from {found.candidate_count:,} {among}"
        + (", and no other choice of as many reaches more." if found.is_proven else ". A better choice may exist."),
        f"Each site's gain leaves out the {facts.unit} whom a site above it reaches.",
        "Whether land is free, and whether a shop would pay its way, has not been checked.",
    ]
    if doubtful:
        notes.append(f"Look for shops just beyond the edge of the data near no. {listed(doubtful)}.")
    return [
        Text("Where would new shops help most?", "heading"),
        Text(findings.sites(facts)),
        Maps([Map(["new_sites", "sites", "shops", *BASE])]),
        Table(table, ["Site"]),
        Text(" ".join(notes), "note"),
    ]


def proposals(facts: Facts) -> list[Block]:
    order = facts.proposal_order()
    if not order:
        return []
    given, gains = [facts.study.proposals[row] for row in order], [facts.found.gains[row] for row in order]
    table = {"No.": _numbers(len(order)), "Proposal": [one.name for one in given]}
    table[f"{facts.unit.capitalize()} gained"] = _people(gain.by_area.sum() for gain in gains)
    notes = [f"Each proposal is measured by itself, for the {facts.unit} who cannot reach {facts.food} {facts.manner}."]
    if any(gain.days < 7 or gain.at_best > gain.by_area.sum() + 0.5 for gain in gains):
        table["Days a week"] = [str(gain.days) for gain in gains]
        table["Gained on any day"] = _people(gain.at_best for gain in gains)
        notes.append("The gain is that of an average day, so a market on one day a week counts for a seventh.")
    if any(np.isfinite(one.cost) for one in given):
        table["Cost"] = [words.number(one.cost) for one in given]
        table["Cost per head"] = list(map(words.number, facts.cost_per_gain()[order]))
    if any(one.lines for one in given):
        notes.append(
            f"New bus lines run daily, both ways, at {facts.study.route_speed:g} km/h, "
            f"and stop every {STOP_SPACING_METRES} metres."
        )
    who = {"No.": table["No."], "Area that gains most": [_most_in(facts, gain.by_area) for gain in gains]}
    for group in [group for group in facts.groups if group.phrase][:_GROUPS_BESIDE]:
        who[group.name] = _people(facts.gained_by(group, row) for row in order)
    return [
        Text("Which proposal helps most?", "heading"),
        Text(findings.proposals(facts)),
        Maps([Map(["proposals", "lines", OVERALL, "shops", *BASE])]),
        Table(table, ["Proposal"]),
        Text("Who gains", "subheading"),
        Table(who, ["Area that gains most"]),
        Text(" ".join(notes), "note"),
    ]


def _most_in(facts: Facts, gained: np.ndarray) -> str:
    row = np.lexsort((facts.found.ranks[DAY], -gained.round(4)))[0]
    return f"{facts.area_names[row]} ({words.people(gained[row])})" if gained.sum() >= 0.5 else "–"


def _bar(label: str, tally: Tally, low: Tally | None = None, high: Tally | None = None, is_marked: bool = True) -> Bar:
    cells = [share(tally.percent), words.people(tally.total), ""]
    if not (low and high) or high.total - low.total < 0.5:
        return Bar(label, tally.percent, cells, None, is_marked)
    cells[-1] = " to ".join(_people([low.total, high.total]))
    return Bar(label, tally.percent, cells, (low.percent, high.percent), is_marked)


def _people(counts: Iterable[float]) -> list[str]:
    return list(map(words.people, counts))


def _numbers(count: int) -> list[str]:
    return list(map(str, range(1, count + 1)))
