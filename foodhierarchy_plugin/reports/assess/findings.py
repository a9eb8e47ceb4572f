"""Each question's answer in a sentence or two. The summary lists them, and each opens its own page."""

from __future__ import annotations

import numpy as np

from foodhierarchy_plugin.core import words
from foodhierarchy_plugin.core.assess import ranking
from foodhierarchy_plugin.core.assess.study import BUS, DRIVE, EVENING, LOOSE, OVERALL, SLOW, SUNDAY, TIGHT
from foodhierarchy_plugin.core.words import listed
from foodhierarchy_plugin.reports.assess.facts import Facts, share

_NOTABLE_SHARE = 0.01


def headline(facts: Facts) -> str:
    tally = facts.headline
    who = facts.unit if DRIVE in facts.study.minutes else facts.walkers
    return f"{words.people(tally.total)} {who} ({share(tally.percent)}) cannot reach {facts.food} {facts.manner}."


def standard(facts: Facts) -> str:
    study = facts.study
    limits = " or ".join(facts.limit(mode) for mode in (study.local_mode, BUS) if mode in study.minutes)
    if study.no_car is not None and DRIVE in study.minutes:
        limits += f" for those without a car, and {facts.limit(DRIVE)} for the rest"
    low, high = (words.people(facts.found.tallies[case][OVERALL].total) for case in (LOOSE, TIGHT))
    return (
        f"“In reach” means within {limits}. With a third more time the number would be {low}, and with a third less "
        f"it would be {high}."
    )


def beyond_roads(facts: Facts) -> str:
    if facts.found.beyond_roads < max(0.5, _NOTABLE_SHARE * facts.headline.total):
        return ""
    return (
        f"{words.people(facts.found.beyond_roads)} of the {facts.unit} out of reach live where the data have no roads. "
        "If the data also lack the shops there, the figures are too high."
    )


def worst_areas(facts: Facts) -> str:
    rows = ranking.worst(facts.found)[:3]
    if not len(rows):
        return "No area has anyone out of reach."
    named = listed([f"{facts.area_names[row]} ({words.people(facts.headline.out[row])})" for row in rows])
    return f"The most {facts.unit} out of reach live in {named}."


def groups(facts: Facts) -> str:
    if not facts.groups or not facts.headline.total:
        return slow_walkers(facts)
    named = [group for group in facts.groups if group.phrase] or facts.groups
    percents = np.nan_to_num([facts.of_group(group, OVERALL).percent for group in named])
    parts = [
        f"{share(percents[row])} of {named[row].phrase or f'the group “{named[row].name}”'}"
        for row in np.argsort(-percents, kind="stable")[:3]
    ]
    return f"{listed(parts)} are out of reach, against {share(facts.headline.percent)} of everyone."


def slow_walkers(facts: Facts) -> str:
    if SLOW not in facts.found.tallies:
        return ""
    usual, slow = (tallies[facts.study.local_mode].percent for tallies in (facts.by_day, facts.found.tallies[SLOW]))
    return (
        f"At an older person's pace, {share(slow)} of {facts.unit} would have no shop {facts.local}, against "
        f"{share(usual)} at the usual pace."
    )


def times(facts: Facts) -> str:
    if EVENING not in facts.found.tallies:
        return ""
    evening, sunday = (words.people(facts.found.tallies[name][OVERALL].total) for name in (EVENING, SUNDAY))
    shops = len(facts.shop_rows)
    doubt = f" It may be more: the hours of {shops - facts.with_hours:,} of the {shops:,} shops are not known."
    return (
        f"{evening} are out of reach in the evening at {facts.times[EVENING]:%H:%M}, and {sunday} on Sunday "
        f"at {facts.times[SUNDAY]:%H:%M}.{doubt * (facts.with_hours < shops)}"
    )


def dependence(facts: Facts) -> str:
    if not len(facts.key_shops):
        return f"Nobody depends on a single shop {facts.local}."
    dependent = facts.found.dependent
    return (
        f"{facts.count(dependent.sum())} have only one shop {facts.local}. For {words.people(dependent.max())} of "
        f"them it is {facts.shop_names[0]}."
    )


def sites(facts: Facts) -> str:
    found = facts.found.sites
    if not len(found.gain):
        return f"No candidate site would bring anyone {facts.local} of a shop."
    best = f" The best site, {facts.site_names[0]}, would serve {words.people(found.gain[0])}." * (len(found.gain) > 1)
    return (
        f"Of the {words.people(found.in_need)} {facts.walkers} who have no shop {facts.local}, "
        f"{words.counted(len(found.gain), 'new shop')} could serve {words.people(found.gain.sum())}.{best}"
    )


def proposals(facts: Facts) -> str:
    if not facts.study.proposals:
        return ""
    best, costs = facts.proposal_order()[0], facts.cost_per_gain()
    if (gained := facts.found.gains[best].by_area.sum()) < 0.5:
        return "None of the proposals brings anyone into reach."
    on_average = " on an average day" if facts.found.gains[best].at_best > gained + 0.5 else ""
    text = f"“{facts.study.proposals[best].name}” helps most: it brings {facts.count(gained)} into reach{on_average}."
    if np.isfinite(costs).sum() < 2:
        return text
    cheapest = int(np.nanargmin(costs))
    which = "It also" if cheapest == best else f"“{facts.study.proposals[cheapest].name}”"
    return f"{text} {which} does most for its cost."
