"""How attributes move the levels: a beeswarm for one level, and one attribute's values against their SHAP values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from foodhierarchy_plugin.core import words
from foodhierarchy_plugin.core.classify.kinds import KINDS
from foodhierarchy_plugin.core.levels import Level, title
from foodhierarchy_plugin.core.tables.names import Names
from foodhierarchy_plugin.reports import labels, palette
from foodhierarchy_plugin.reports.survey import level_charts

MOST_ROWS = 10
_MOST_CATEGORIES = 10
# Finer at the top, where the few retailers of the upper levels are.
_GROUPS = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.86, 0.91, 0.95, 0.975, 0.99)
_LOW_TO_HIGH = LinearSegmentedColormap.from_list("value", palette.LOW_TO_HIGH).with_extremes(bad=palette.NO_VALUE)


def chart(
    figure: Figure,
    names: Sequence[str],
    columns: Sequence[np.ndarray],
    levels: Sequence[Level],
    classifier: str,
    values: np.ndarray,
    level_index: int,
    attribute: int,
) -> dict[Any, Any]:
    """`values` are by retailer, attribute and level. A row of the beeswarm has its attribute as its key."""
    order = np.argsort(-np.abs(values[:, :, level_index]).mean(axis=0), kind="stable")[:MOST_ROWS].tolist()
    heights = [1.1 + 0.28 * len(order), 2.7]
    figure.set_figheight(sum(heights))
    upper, lower = figure.subfigures(2, height_ratios=heights)
    room, unit = min(figure.get_figwidth() * 0.42, 2.6), f"SHAP value ({KINDS[classifier].unit})"

    axes = upper.subplots()
    upper.suptitle(f"{title(levels[level_index])}, {KINDS[classifier].title}", fontweight="bold", fontsize=10)
    _beeswarm(axes, [columns[index] for index in order], values[:, order, level_index].T)
    axes.set_yticks(range(len(order)), [labels.fitted(names[index], room) for index in order], fontsize=8)
    axes.set_xlabel(unit)
    (left, right), shades = axes.get_xlim(), [(0.5, 0.5, 0.5, 0.16 * (index == attribute)) for index in order]
    rows = axes.barh(range(len(order)), right - left, 1, left=left, color=shades, zorder=0)
    axes.set(xlim=(left, right), ylim=(len(order) - 0.5, -0.5))

    axes = lower.subplots()
    lower.suptitle(labels.fitted(names[attribute], figure.get_figwidth() * 0.75), fontweight="bold", fontsize=10)
    if columns[attribute].dtype == object:
        _by_category(axes, columns[attribute], values[:, attribute], levels, room)
        axes.set_xlabel("Mean SHAP value")
    else:
        _by_number(axes, columns[attribute], values[:, attribute], levels)
        axes.set_ylabel("SHAP value")
    across = max(1, int(figure.get_figwidth() / 0.8))
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=across, fontsize=8, **level_charts.TIGHT_LEGEND)
    return dict(zip(order, rows))


def _beeswarm(axes: Any, columns: Sequence[np.ndarray], values: np.ndarray) -> None:
    step = max(np.ptp(values), 1e-9) / 80
    for row, (column, effects) in enumerate(zip(columns, values)):
        axes.scatter(effects, row + _spread(effects, step), 5, _LOW_TO_HIGH(_ranks(column)), linewidths=0)
    axes.axvline(0, color=palette.NO_VALUE, linewidth=0.8, zorder=0.5)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    key = axes.figure.colorbar(
        ScalarMappable(cmap=_LOW_TO_HIGH), axes.inset_axes((0.1, 1.02, 0.8, 0.02)), orientation="horizontal"
    )
    key.set_ticks([0, 1], labels=["low value", "high"], fontsize=8)
    key.ax.tick_params(length=0, labeltop=True, labelbottom=False)
    key.outline.set_visible(False)


def _spread(effects: np.ndarray, step: float) -> np.ndarray:
    """Offsets across a row, wider where more retailers have about the same effect."""
    _, bins, counts = np.unique(np.round(effects / step), return_inverse=True, return_counts=True)
    return np.random.default_rng(0).uniform(-0.4, 0.4, len(effects)) * np.sqrt((counts[bins] - 1) / counts.max())


def _ranks(column: np.ndarray) -> np.ndarray:
    """From 0 for the lowest number to 1 for the highest, so that outliers do not take the colours. Else NaN."""
    if column.dtype == object or np.isnan(column).all():
        return np.full(len(column), np.nan)
    known = np.sort(column[~np.isnan(column)])
    middles = np.searchsorted(known, column) + np.searchsorted(known, column, "right")
    ranks = np.where(np.isnan(column), np.nan, middles)
    return (ranks - np.nanmin(ranks)) / max(np.nanmax(ranks) - np.nanmin(ranks), 1)


def _by_category(axes: Any, column: np.ndarray, values: np.ndarray, levels: Sequence[Level], room: float) -> None:
    found = Names.of([cell or "(empty)" for cell in column], fold=str.casefold)
    common = found.commonest(found.codes, _MOST_CATEGORIES)
    means = np.array([values[found.codes == code].mean(axis=0) for code in common])
    order, thickness = np.argsort(-means[:, -1], kind="stable"), 0.8 / len(levels)
    for level_index, level in enumerate(levels):
        rows = np.arange(len(common)) - 0.4 + thickness * (level_index + 0.5)
        axes.barh(rows, means[order, level_index], thickness, **_level_style(level))
    names = [labels.fitted(found.labels[common[row]], room, 1) for row in order]
    axes.set_yticks(range(len(common)), names, fontsize=8)
    axes.axvline(0, color=palette.NO_VALUE, linewidth=0.8)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.set_ylim(len(common) - 0.5, -0.5)
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)


def _by_number(axes: Any, column: np.ndarray, values: np.ndarray, levels: Sequence[Level]) -> None:
    """A dot for each retailer and level, and a line through the means of groups of like values."""
    known = ~np.isnan(column)
    x, values = column[known], values[known]
    distinct = np.unique(x)
    edges = distinct if len(distinct) <= len(_GROUPS) else np.quantile(x, _GROUPS)
    groups = np.searchsorted(edges, x, "right")
    members = [groups == group for group in np.unique(groups)]
    for level, effects in zip(levels, values.T):
        axes.scatter(x, effects, 5, palette.level_colour(level["number"]), alpha=0.3, linewidths=0)
        means = [effects[rows].mean() for rows in members]
        axes.plot([np.median(x[rows]) for rows in members], means, marker="o", markersize=3, **_level_style(level))
    axes.axhline(0, color=palette.NO_VALUE, linewidth=0.8, zorder=0)
    notes, positive = [], x[x > 0]
    if len(positive) and x.min() >= 0 and positive.max() > 12 * np.median(positive):
        axes.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(positive.min())), linscale=0.4)
        axes.xaxis.get_major_locator().set_params(numticks=5)
        axes.set_xlim(x.min() * 0.9, x.max() * 1.1)
        notes.append("log scale")
    elif len(distinct) <= 2:
        axes.set_xticks(distinct)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: words.number(value)))
    if not known.all():
        notes.append(f"{(~known).sum():,} empty")
    axes.set_xlabel(f"Value ({', '.join(notes)})" if notes else "Value")


def _level_style(level: Level) -> dict[str, str]:
    return {"color": palette.level_colour(level["number"]), "label": title(level)}
