"""The whole assessment, in one call to the worker."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

import numpy as np

from foodhierarchy_plugin.core.access import data_edge
from foodhierarchy_plugin.core.assess import dots, new_sites, proposals, ranking, trips
from foodhierarchy_plugin.core.assess.study import BUS, DAY, OVERALL, SCALES, SLOW, WALK, Findings, Study
from foodhierarchy_plugin.core.assess.trips import Answers, Trips
from foodhierarchy_plugin.core.plan import counting, scenario
from foodhierarchy_plugin.core.progress import Progress, part, silent


def assess(study: Study, progress: Progress = silent) -> Findings:
    people, mode = study.people, study.local_mode
    out, known_open = _answers(study, part(progress, 0, 0.6))
    tallies = {case: trips.tallies(study, answers) for case, answers in out.items()}

    router = Trips(study, study.travel(mode)).router
    supply, lacking = study.supply(study.moments[DAY].counted, study.minutes[mode]), out[DAY][mode] == 1
    counts, nearest = counting.by_roads(router, supply), router.nearest(supply.counted)
    usual_minutes = people.mean(np.where(np.isinf(nearest), np.nan, nearest))
    near_edge = data_edge.near_edge(study.travel(mode), router, people.xy, supply.xy, supply.limits, counts[:, 0])
    sites, reached = new_sites.choose(study, lacking, part(progress, 0.65, 0.85))
    found = Findings(
        tallies=tallies,
        known_open={moment: trips.tallies(study, answers) for moment, answers in known_open.items()},
        ranks={
            case: ranking.ranks(tallies[case][OVERALL].out, tallies[case][mode].out, usual_minutes, study.middles)
            for case in SCALES
        },
        usual_minutes=usual_minutes,
        near_edge=people.per_area(lacking & near_edge),
        beyond_roads=float(people.count @ (trips.overall(study, out[DAY]) * counting.beyond_roads(router, people.xy))),
        dependent=scenario.dependence(router, people, supply, counts)[0],
        sites=sites,
        gains=proposals.gains(study, out[DAY], part(progress, 0.85, 1)),
        routable_shops=router.routable_destinations,
        routable_areas=people.any_in_area(router.routable_locations),
    )
    found.dots = dots.for_maps(study, found, out, counts[:, 0] == 1, reached)
    return found


def _answers(study: Study, progress: Progress) -> tuple[Answers, Answers]:
    """With every shop that is not known to be closed, and with only those known to be open."""
    out: Answers = defaultdict(dict)
    known_open: Answers = defaultdict(dict)
    by_day = study.moments[DAY].counted
    for done, (mode, limit) in enumerate(study.minutes.items()):
        search = Trips(study, study.travel(mode))
        for case, answer in zip(SCALES, search.out_of_reach(by_day, *(limit * scale for scale in SCALES.values()))):
            out[case][mode] = answer
        for step, (name, moment) in enumerate(study.moments.items()):
            progress((done + step / len(study.moments)) / len(study.minutes))
            if name != DAY:
                if mode == BUS and moment.timetable is None:
                    continue
                if mode == BUS:
                    del search  # its walks to the stops are the largest thing in memory
                    search = Trips(study, study.travel(mode, name))
                (out[name][mode],) = search.out_of_reach(moment.counted, limit)
            if moment.known_open is not None:
                (known_open[name][mode],) = search.out_of_reach(moment.counted & moment.known_open, limit)
        del search
        if mode in (WALK, BUS):
            slowly = replace(study.travel(mode), slowness=study.slowness)
            (out[SLOW][mode],) = Trips(study, slowly).out_of_reach(by_day, limit)
        elif SLOW in out:
            out[SLOW][mode] = out[DAY][mode]
    return out, known_open
