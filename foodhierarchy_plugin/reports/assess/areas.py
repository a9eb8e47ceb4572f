"""The document's pages on the areas: the worst, the ranking, and a page for each of the first."""

from __future__ import annotations

import numpy as np

from foodhierarchy_plugin.core import words
from foodhierarchy_plugin.core.assess import ranking
from foodhierarchy_plugin.core.assess.study import DAY, EVENING, LOOSE, NO_CAR, OVERALL, SUNDAY, TIGHT
from foodhierarchy_plugin.core.words import listed
from foodhierarchy_plugin.reports.assess import chapters
from foodhierarchy_plugin.reports.assess.facts import WAYS, Facts, sentence_case, share
from foodhierarchy_plugin.reports.document import Block, Map, Maps, Points, Table, Text

MOST_RANKED = 500
"""Beyond so many areas, only the workbook has the whole ranking."""
_RANKED_OF_MANY = 80


def ranked_rows(ranks: np.ndarray) -> np.ndarray:
    """Those that the document lists."""
    return np.argsort(ranks)[: MOST_RANKED if len(ranks) <= MOST_RANKED else _RANKED_OF_MANY]


def worst(facts: Facts) -> list[Block]:
    found, rows = facts.found, ranking.worst(facts.found)
    if not len(rows):
        return []
    always = ranking.always_worst(found)[rows]
    table = {
        **_leading_columns(facts, rows),
        "Rank with less time": _ranks(facts, TIGHT, rows),
        "Rank with more time": _ranks(facts, LOOSE, rows),
        "Always among them": ["yes" if stays else "no" for stays in always],
    }
    together = facts.headline.out[rows].sum()
    text = (
        f"Areas are ranked by how many of their {facts.unit} cannot reach {facts.food} {facts.manner}. The "
        f"{words.counted(len(rows), 'worst-off area')} numbered here account{'s' * (len(rows) == 1)} for "
        f"{share(100 * together / facts.headline.total)} of them. The time limits are a judgement, so the ranking was "
        f"repeated with a third less time and a third more: {always.sum()} of the {len(rows)} "
        f"stay{'s' * int(always.sum() == 1)} among the worst every time."
    )
    return [
        Text("Which areas are worst off?", "heading"),
        Text(text),
        Maps([Map(["worst", "roads", "shares"])]),
        Table(table, ["Area"]),
    ]


def full_ranking(facts: Facts) -> list[Block]:
    count, rows = len(facts.area_names), ranked_rows(facts.found.ranks[DAY])
    table = _leading_columns(facts, rows)
    for mode in facts.study.minutes:
        tally = facts.by_day[mode]
        table[sentence_case(WAYS[mode])] = _counts(tally.out[rows], tally.measured[rows])
    rest = f" These are the first {len(rows)} of {count:,} areas, and the workbook has them all." * (len(rows) < count)
    return [
        Text("All areas, from the worst off", "heading"),
        Text(
            f"“Out of reach” counts the {facts.unit} who cannot reach {facts.food} {facts.manner}. The last columns "
            "count those who could not if everyone travelled in one way. Areas that tie are ranked by those out of "
            f"reach {WAYS[facts.study.local_mode]}, and then by the length of the trip.{rest}",
            "note",
        ),
        Table(table, ["Area"]),
    ]


def page_of(facts: Facts, row: int) -> list[Block]:
    found, study, rank = facts.found, facts.study, facts.found.ranks[DAY][row]
    out = {case: words.people(tallies[OVERALL].out[row]) for case, tallies in found.tallies.items()}
    stays = "stays" if ranking.always_worst(found)[row] else "does not stay"
    answers = {
        "How sure": f"With a third more time, {out[LOOSE]} would be out of reach, and with a third less {out[TIGHT]}. "
        f"The area {stays} among the worst under both."
    }
    if found.near_edge[row] >= 0.5:
        answers["How sure"] += (
            f" The data end nearby, and a shop just beyond them could be {facts.local} of "
            f"{facts.count(found.near_edge[row])} who seem to have none."
        )
    if np.isfinite(minutes := found.usual_minutes[row]):
        answers["The trip"] = f"On average, the nearest shop is {minutes:.0f} minutes away {WAYS[study.local_mode]}."
    members = {
        group.phrase: (facts.by_day[NO_CAR] if group.has_no_car else facts.headline.among(group.shares)).out[row]
        for group in facts.groups
        if group.phrase
    }
    if named := [f"{words.people(count)} of {phrase}" for phrase, count in members.items() if count >= 0.5]:
        answers["Who"] = f"They include {listed(named).replace(' of older', ' older')}."
    if EVENING in out:
        answers["When"] = f"{out[EVENING]} are out of reach in the evening, and {out[SUNDAY]} on Sunday."
    answers["What helps"] = _help(facts, row)
    return [
        Text(f"Worst-off area no. {rank}", "note"),
        Text(facts.area_names[row], "heading"),
        Text(
            f"{out[DAY]} of its {facts.count(study.people.population[row])} ({share(facts.headline.percents[row])}) "
            f"cannot reach {facts.food} {facts.manner}.",
            "lead",
        ),
        *chapters.mode_figures(facts, row),
        Maps(
            [
                Map(
                    ["new_sites", "named_shops", f"area_{rank}", f"outline_{rank}", "streets", "land"],
                    "",
                    f"area_{rank}",
                )
            ]
        ),
        Points(list(answers.items())),
    ]


def _help(facts: Facts, row: int) -> str:
    reached = facts.found.sites.by_area[row]
    text = "None of the best sites for new shops serves this area."
    if reached >= 0.5:
        text = f"The best sites for new shops would serve {words.people(reached)} {facts.walkers} here."
    gained = [gain.by_area[row] for gain in facts.found.gains]
    if max(gained, default=0) >= 0.5:
        best = facts.study.proposals[int(np.argmax(gained))].name
        return f"{text} Of the proposals, “{best}” does most here, and brings {words.people(max(gained))} into reach."
    return text + " None of the proposals brings anyone here into reach." * bool(gained)


def _leading_columns(facts: Facts, rows: np.ndarray) -> dict[str, list[str]]:
    return {
        "Rank": [f"{rank:,}" for rank in facts.found.ranks[DAY][rows]],
        "Area": facts.area_names[rows].tolist(),
        facts.unit.capitalize(): list(map(words.people, facts.study.people.population[rows])),
        "Out of reach": _counts(facts.headline.out[rows], facts.headline.measured[rows]),
        "Share": list(map(share, facts.headline.percents[rows])),
    }


def _ranks(facts: Facts, case: str, rows: np.ndarray) -> list[str]:
    """An area with nobody out of reach has no rank to speak of."""
    out = facts.found.tallies[case][OVERALL].out
    return [f"{facts.found.ranks[case][row]:,}" if out[row] >= 0.5 else "–" for row in rows]


def _counts(out: np.ndarray, measured: np.ndarray) -> list[str]:
    return [words.people(count) if known else "–" for count, known in zip(out, measured)]
