"""How the retailers were classified, and how far to trust it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from foodhierarchy_plugin.core import words
from foodhierarchy_plugin.core.classify import kinds
from foodhierarchy_plugin.core.levels import Level, noun, title
from foodhierarchy_plugin.core.tables.names import Names, fold_type
from foodhierarchy_plugin.core.words import percent
from foodhierarchy_plugin.reports.classify import validation
from foodhierarchy_plugin.reports.page import CHEN, Page, Section
from foodhierarchy_plugin.reports.survey import level_charts

if TYPE_CHECKING:
    from foodhierarchy_plugin.core.classify.training import Findings

ZHOU = "Zhou and Li (2005), Tri-training: exploiting unlabeled data using three classifiers, IEEE TKDE 17(11)"
_TITLE = "Levels of the retailers"
_MOST_TYPES = 20
_STOPS = {
    "unanimous": "the three classifiers agreed on every retailer",
    "settled": "fewer than 0.5% of the levels changed in the last round",
    "limit": "it reached the limit of refits",
    "no gain": "the last refit did not help on held-out retailers, and was dropped",
}
_BANDS = (
    "The survey shows no distinct levels. Bands are slices of one unbroken range of reaches, and stand in for levels "
    "below."
)
_SHARES = {
    "given": "The corrected method ran, with the shares of the levels that you gave.",
    "sample": "The corrected method ran, and learned the shares of the levels with your random sample or "
    "follow-up sites.",
    "estimated": "The corrected method ran, and estimated the shares of the levels. Known shares or a labelled "
    "random sample would make the map surer.",
    "none": "The published method ran, with no correction. If the survey holds more upper-level retailers than the "
    "city, so does this map, and accessibility comes out too high.",
}


def page(
    levels: list[Level], level_index: np.ndarray, known: np.ndarray, types: np.ndarray | None, findings: Findings
) -> Page:
    if len(levels) == 1:
        return Page(
            _TITLE, [f"All {len(level_index):,} retailers have the radius {words.distance(levels[0]['radius'])}."], []
        )
    counts, labelled = np.bincount(level_index), np.bincount(known[known >= 0])
    scores = findings["cross_validated"]
    split = ", ".join(
        f"{percent(count / len(level_index))} in {title(level).lower()}" for level, count in zip(levels, counts)
    )
    word = noun(levels[0])
    return Page(
        f"{word.title()}s of the retailers",
        [
            f"From {labelled.sum():,} labelled retailers, {len(level_index):,} were given a {word}: {split}.",
            _BANDS if word == "band" else _SHARES[findings["share_source"]],
            f"By cross-validation, about {findings['city_accuracy']:.0%} of the {word}s are right, against "
            f"{counts.max() / len(level_index):.0%} for giving all the most common one. Balanced accuracy is "
            f"{scores['balanced_accuracy']:.0%}, against {1 / len(levels):.0%} by chance.",
        ],
        [
            _shares(levels, counts, labelled, findings),
            *([] if types is None else [_by_type(levels, level_index, types)]),
            validation.confusion_section(
                "Cross-validation",
                "Each labelled retailer was classified by a training that did not see its level. The accuracy above "
                "weights these rows by the levels' shares on the map. With so few retailers it is a rough guide; "
                "“Validate levels” measures it on others.",
                [level["number"] for level in levels],
                scores,
            ),
            _rounds(findings),
        ],
        (CHEN, ZHOU),
    )


def _shares(levels: list[Level], counts: np.ndarray, labelled: np.ndarray, findings: Findings) -> Section:
    table = {
        "Level": [level_charts.level_title(level).replace(" ", "\N{NO-BREAK SPACE}") for level in levels],
        "Labelled": labelled,
        "Of the labelled": list(map(percent, labelled / labelled.sum())),
        "On the map": counts,
        "Of the map": list(map(percent, counts / counts.sum())),
    }
    text = ""
    if findings["share_interval"] is not None:
        table["90% interval"] = [f"{low * 100:.1f}–{percent(high)}" for low, high in findings["share_interval"].T]
        text = "The intervals assume that the labelled retailers of each level are typical of that level. " + (
            "Their mix of levels fits a draw at random, so it counts towards the shares."
            if findings["random_chance"] >= 0.5
            else "Their mix of levels does not look like the city's."
        )
    return Section("Shares of the levels", text, table=table)


def _by_type(levels: list[Level], level_index: np.ndarray, types: np.ndarray) -> Section:
    """The paper's Figure 7B."""
    found = Names.of([name or "No type" for name in types], fold=fold_type)
    common = found.commonest(found.codes, _MOST_TYPES)
    names = [found.labels[code] for code in common] + ["All others"]
    codes = np.select([found.codes == code for code in common], range(len(common)), len(common))
    counts = np.array([np.bincount(level_index[codes == code], minlength=len(levels)) for code in range(len(names))])
    totals = counts.sum(axis=1)
    order = sorted(np.flatnonzero(totals), key=lambda row: counts[row, 0] / totals[row])

    def draw(figure: Figure) -> None:
        titles = [f"{names[row][:22]} ({totals[row]:,})" for row in order]
        level_charts.stacked_bars(figure, titles, levels, counts[order] / totals[order, None]).set_xlim(0, 1)

    return Section("Levels by type of retailer", "", draw, level_charts.bars_size(len(order)))


def _rounds(findings: Findings) -> Section:
    rounds = findings["rounds"]
    first, second, third = map(kinds.title, findings["classifiers"])
    return Section(
        "Rounds of tri-training",
        f"Classifiers: {first}, {second}, {third}. Training stopped after {words.counted(len(rounds), 'round')}, "
        f"because {_STOPS[findings['stop']]}.",
        table={
            "Round": range(1, len(rounds) + 1),
            "Guessed levels trained on": [one["added"] for one in rounds],
            "All three agree on": [percent(one["agreement"]) for one in rounds],
            "Cross-validated balanced accuracy": [percent(one["held_out_recall"]) for one in rounds],
            "Kept": ["yes" if one["kept"] else "no" for one in rounds],
        },
    )
