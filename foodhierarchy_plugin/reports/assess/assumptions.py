"""The document's last page: what was assumed, whose the data are, and what they lack."""

from __future__ import annotations

from foodhierarchy_plugin.core import words
from foodhierarchy_plugin.core.assess.study import BIKE, BUS, DAY, DRIVE, MODES, SLOW, SUNDAY, WALK
from foodhierarchy_plugin.core.travel.transit.feed import day_text
from foodhierarchy_plugin.core.words import listed
from foodhierarchy_plugin.reports.assess import findings
from foodhierarchy_plugin.reports.assess.facts import WAYS, Facts, sentence_case
from foodhierarchy_plugin.reports.document import Block, Points, Text

_SIZE = 8.5


def page(facts: Facts) -> list[Block]:
    sources = " ".join(f"{holds}: “{name}”." for holds, name in facts.sources.items())
    return [
        Text("Assumptions, gaps and sources", "heading"),
        Text("What was assumed", "subheading"),
        Points(list(_assumed(facts).items()), _SIZE),
        Text("What the data lack", "subheading"),
        Points(list(_gaps(facts).items()), _SIZE),
        Text("Sources", "subheading"),
        Points([("Data", f"{sources} {facts.credit}"), ("Software", facts.made_with)], _SIZE),
    ]


def _assumed(facts: Facts) -> dict[str, str]:
    study, speeds = facts.study, facts.speeds
    kinds = f": {facts.kinds}" * bool(facts.kinds)
    ways = {
        WALK: f"at {speeds[WALK]:g} km/h. Where older people are compared, they walk at {speeds[SLOW]:g} km/h",
        BIKE: f"at {speeds[BIKE]:g} km/h, on the roads open to bicycles",
        DRIVE: "at each road's speed, with no time for traffic jams or parking",
    }
    if timetable := study.moments[DAY].timetable:
        ways[BUS] = (
            f"with the waits and changes of the timetable, for at least half of the departures over {timetable.window} "
            f"minutes from {facts.times[DAY]:%H:%M} on {day_text(facts.times[DAY].toordinal())}. No walk is over "
            f"{timetable.max_walk:g} minutes, and walking all the way counts too"
        )
    over = "over its homes" if facts.has_homes else "evenly over it, parks and water included"
    return {
        "Shops": f"{words.counted(len(facts.shop_rows), 'shop')} count{kinds}. Prices, size and quality are not known.",
        "Trips": "They go from home to the nearest shop along the roads and paths, one way, and hills are ignored.",
        **{
            sentence_case(WAYS[mode]): f"Up to {limit:g} minutes, {ways[mode]}."
            for mode, limit in study.minutes.items()
        },
        "Homes": f"Each area's {facts.unit} are spread {over}. Every group is taken to live where its neighbours do"
        + ("." if study.no_car is None else ", and to own cars as often."),
    }


def _gaps(facts: Facts) -> dict[str, str]:
    study, found, shops = facts.study, facts.found, len(facts.shop_rows)
    gaps = {"Missing shops": "A shop that the data lack makes its neighbours look cut off. Check the worst areas."}
    if facts.is_from_osm:
        gaps["Missing shops"] += " OpenStreetMap is made by volunteers, and is fuller in some places than in others."
    if facts.is_any_food:
        gaps["Kinds of shop"] = "Every food shop counts, whatever it sells, so access to healthy food is worse."
    if found.near_edge.sum() >= 0.5:
        gaps["Edge of the data"] = (
            f"{facts.count(found.near_edge.sum())} with no shop {facts.local} live so near the edge of the data "
            "that a shop beyond it could serve them."
        )
    if caution := findings.beyond_roads(facts):
        gaps["Beyond the roads"] = caution
    if (missed := study.people.population.sum() - facts.headline.measured.sum()) >= 0.5:
        why = "live where the data have no roads"
        why += ", or have a car, for which no roads were given" * (
            study.no_car is not None and DRIVE not in study.roads
        )
        gaps["Not measured"] = f"{facts.count(missed)} {why}. They are left out of every count and share."
    if facts.with_hours < shops:
        gaps["Opening hours"] = (
            f"They are known for {facts.with_hours:,} of the {shops:,} shops. The others are taken to be always open."
        )
    if BUS in study.minutes and study.moments[SUNDAY].timetable is None:
        gaps["Sunday service"] = "The timetable has none, so on Sunday those without a car are taken to walk."
    if lacking := [WAYS[mode] for mode in MODES if mode not in study.minutes]:
        gaps["Other travel"] = f"Travel {listed(lacking)} was not measured, for lack of its roads or timetable."
    if study.no_car is None and WALK in study.minutes:
        gaps["Cars"] = "Who has a car is not known, so the main figure counts everyone as if they had none."
    return gaps
