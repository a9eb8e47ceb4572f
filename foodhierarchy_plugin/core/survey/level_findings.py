"""What a survey says about levels, in plain words, for the log and the report."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from foodhierarchy_plugin.core.words import counted, distance, listed

if TYPE_CHECKING:
    from foodhierarchy_plugin.core.survey.levels import Hierarchy

METHOD_NAMES = {"mixture": "the mixture", "twostep": "TwoStep"}
_SURE = 0.8
_CLEAR_LEAD = 4
_FEW_RETAILERS = 3


def findings(found: Hierarchy, percentile: float) -> list[str]:
    levels, method = found["levels"], found["method"]
    radii = [distance(level["radius_m"]) for level in levels]
    if found["bands"]:
        return [
            f"The {len(found['rows']):,} surveyed retailers form no distinct levels. They are cut into {len(levels)} "
            f"bands of reach, with radii of {listed(radii)}.",
            f"A radius covers {percentile:g}% of its band's trips. Bands are slices of one unbroken range: they show "
            "what goes with a longer reach, and are no evidence of a hierarchy.",
        ]
    if len(levels) == 1:
        headline = (
            f"All {counted(len(found['rows']), 'surveyed retailer')} share one level, with a radius of {radii[0]}."
        )
    else:
        headline = (
            f"The {len(found['rows']):,} surveyed retailers form {len(levels)} levels, with radii of {listed(radii)}."
        )
    counts = {"mixture": found["mixture"]["chosen"], "twostep": found["twostep"]["chosen"]}
    said = [
        headline,
        f"A radius covers {percentile:g}% of its level's trips. The grouping is by {METHOD_NAMES[method]}, "
        f"from {counted(sum(level['trips'] for level in levels), 'trip')}.",
    ]
    if others := [name for name, count in counts.items() if count != len(levels)]:
        choices = [f"{METHOD_NAMES[name]} would choose {counted(counts[name], 'level')}" for name in others]
        said.append(f"Left to itself, {' and '.join(choices)}. TwoStep is the published method.")
    return said


def doubts(found: Hierarchy) -> list[str]:
    far, said = found["far_m"], [] if found["bands"] else _doubts_of_levels(found)
    if len(far):
        span = distance(far.max()) if far.min() == far.max() else f"{distance(far.min())} to {distance(far.max())}"
        said.append(f"Left out as visitors from afar: {counted(len(far), 'trip')} of {span}.")
    return said


def _doubts_of_levels(found: Hierarchy) -> list[str]:
    levels, said = found["levels"], []
    unsure = (found["mixture"]["certainty"] < _SURE).sum()
    if found["mixture"]["chosen"] == 1:
        said.append(
            "The survey shows no hierarchy: the retailers do not fall into distinct groups by how far their customers "
            "come. “Estimate each retailer's reach” needs no levels, and makes a better map than one radius."
        )
    elif not found["mixture"]["has_gaps"]:
        said.append(
            "The survey shows no clear hierarchy: the retailers differ in reach, but an unbroken range fits them "
            "about as well as separate levels. Read the levels as slices of that range."
        )
    elif found["method"] == "mixture" and unsure > len(found["rows"]) / 5:
        said.append(f"The levels overlap: {counted(unsure, 'retailer')} could well belong to another one.")
    scores = np.where(found["mixture"]["distinct"], found["mixture"]["scores"], np.inf)
    if found["method"] == "mixture" and len(close := np.flatnonzero(scores < scores.min() + _CLEAR_LEAD) + 1) > 1:
        said.append(f"The number of levels is uncertain: {' or '.join(map(str, close))} fit the survey about as well.")
    said += [
        f"The radius of level {number} is uncertain: from {distance(level['low_m'])} to {distance(level['high_m'])}."
        for number, level in enumerate(levels, 1)
        if level["high_m"] > 2 * level["low_m"]
    ]
    said += [
        f"Level {number} rests on only {counted(level['retailers'], 'retailer')}. Survey more of that kind."
        for number, level in enumerate(levels, 1)
        if level["retailers"] < _FEW_RETAILERS
    ]
    said += [
        f"The fitted radius of level {number}, {distance(level['radius_m'])}, is far from the percentile of its "
        f"trips, {distance(level['empirical_m'])}. The radius method “checked” would use the latter."
        for number, level in enumerate(levels, 1)
        if not level["low_m"] <= level["radius_m"] <= level["high_m"]
    ]
    return said
