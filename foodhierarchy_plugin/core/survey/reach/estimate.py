"""From trips, attributes and places to joint draws of every retailer's reach."""

from __future__ import annotations

from typing import TypedDict

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import ndtr
from threadpoolctl import threadpool_limits

from foodhierarchy_plugin.core import threads
from foodhierarchy_plugin.core.access import draws
from foodhierarchy_plugin.core.classify import encoding
from foodhierarchy_plugin.core.classify.kinds import PUBLISHED_KINDS
from foodhierarchy_plugin.core.constants import RADIUS_PERCENTILE
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.progress import Progress, silent
from foodhierarchy_plugin.core.survey import levels, mixture
from foodhierarchy_plugin.core.survey.reach import features, measurement
from foodhierarchy_plugin.core.survey.reach.findings import LARGER_SURVEYS, Findings
from foodhierarchy_plugin.core.survey.reach.membership import Design, Membership
from foodhierarchy_plugin.core.survey.reach.model import HeldOut, Model, Shared, held_out
from foodhierarchy_plugin.core.survey.reach.regression import SPREAD_DRAWS

_ROWS_AT_ONCE = 4000
_PROBE_GRID = 10
_FEW_RETAILERS = 20
_UNLIKELY = 0.05
_CLASSIFIED_ROWS = 15_000


class Reaches(TypedDict):
    radius: np.ndarray
    low: np.ndarray
    high: np.ndarray
    texts: np.ndarray
    findings: Findings
    warnings: list[str]


@threadpool_limits.wrap(1, "blas")  # the matrices are small, and BLAS's threads would only get in the way of ours
def estimate(
    columns: encoding.Columns,
    xy: np.ndarray,
    retailer: np.ndarray,
    metres: np.ndarray,
    percentile: float = RADIUS_PERCENTILE,
    shares: np.ndarray | None = None,
    follow_up: np.ndarray | None = None,
    progress: Progress = silent,
) -> Reaches:
    """`retailer` is each trip's row. `xy` is NaN for a retailer without a place, and `follow_up` lists rows."""
    far = levels.far_trips(retailer, metres, least_trips=1)
    order = np.lexsort((metres, retailer))
    kept = order[~far[order]]
    (rows, retailer), metres = np.unique(retailer[kept], return_inverse=True), metres[kept]
    attributes, warnings = encoding.describe(columns, np.isin(np.arange(len(xy)), rows))
    if len(rows) < _FEW_RETAILERS:
        warnings.append(f"Only {len(rows)} retailers have trips, so the reaches are rough. Survey 30 or more.")
    x, measured = features.build(attributes, columns, xy), measurement.measure(retailer, metres, percentile)
    progress(0.2)

    models = {"smooth": Model(x, rows, measured, np.zeros(len(rows), int), None)}
    level, distinct = _levels(retailer, metres, measured, shares)
    membership = None
    if level.max():
        is_sample = len(rows) < len(xy) / 2
        design = Design(distinct and is_sample, np.isin(rows, [] if follow_up is None else follow_up), shares)
        membership = Membership(x, rows, level, design)
        if membership.by_level > _UNLIKELY and shares is None:
            membership.second_opinion = _classifier_shares(encoding.encode(attributes, columns), rows, level, design)
        models["levels"] = Model(x, rows, measured, level, membership)
    one_radius = max(float(np.percentile(metres, percentile)), 1.0)
    scores = {"one radius": _one_radius(measured, one_radius), **{key: one.held_out() for key, one in models.items()}}
    by_level = membership.by_level if membership else 0.0
    reliance = 0.0 if not membership else 1.0 if shares is not None else _reliance(scores, by_level)
    with_levels = round(reliance * draws.DRAWS / SPREAD_DRAWS) * SPREAD_DRAWS
    counts = zip(models.values(), (draws.DRAWS - with_levels, with_levels))
    used = [(model, count) for model, count in counts if count]
    scores["used"] = _blend(scores["smooth"], scores.get("levels", scores["smooth"]), with_levels / draws.DRAWS)
    progress(0.4)

    parts = [(model, model.shared(count)) for model, count in used]
    blocks = threads.in_threads(
        lambda some: _summary(parts, np.arange(some.start, some.stop)), threads.slices(len(xy), _ROWS_AT_ONCE)
    )
    radius, low, high, texts = map(np.concatenate, zip(*blocks))
    progress(0.8)
    shared = parts[-1][1]
    findings = Findings(
        trips=len(metres),
        far_trips=int(far.sum()),
        one_radius_m=one_radius,
        measured_m=np.exp(measured.log_reach),
        held_out_m={name: np.exp(score.log_reach) for name, score in scores.items()},
        gain={key: float((one.log_density - scores["one radius"].log_density).mean()) for key, one in scores.items()},
        reliance=with_levels / draws.DRAWS,
        by_level=by_level,
        shares_given=shares is not None,
        level_radii=np.exp(np.bincount(level, measured.log_reach) / np.bincount(level)),
        level_shares=np.vstack([shared.shares.mean(axis=0), np.quantile(shared.shares, [0.025, 0.975], axis=0)]),
        widths=_widths(used, xy),
    )
    return Reaches(radius=radius, low=low, high=high, texts=texts, findings=findings, warnings=warnings)


def _levels(
    retailer: np.ndarray, metres: np.ndarray, measured: measurement.Measured, shares: np.ndarray | None
) -> tuple[np.ndarray, bool]:
    """Each surveyed retailer's level by rising reach, and whether the levels are distinct."""
    found = mixture.cluster(retailer, metres, None if shares is None else min(len(shares), retailer.max() + 1))
    labels = found["labels"]
    if shares is not None and labels.max() + 1 != len(shares):
        raise InputError(
            f"The surveyed retailers do not form the {len(shares)} levels of LEVEL_SHARES. Leave it empty."
        )
    ranks = np.argsort(np.argsort(np.bincount(labels, measured.log_reach) / np.bincount(labels)))
    return ranks[labels], shares is not None or bool(found["has_gaps"])


def _classifier_shares(x: np.ndarray, rows: np.ndarray, level: np.ndarray, design: Design) -> np.ndarray | None:
    """A sample by level shows the shares only through a model, and trees find rules that a linear one misses."""
    from foodhierarchy_plugin.core.classify import committee, tritraining  # the boosters are slow to import

    kept = np.union1d(rows, np.arange(0, len(x), -(-len(x) // _CLASSIFIED_ROWS)))
    known, at_random = np.full(len(x), committee.UNKNOWN), np.zeros(len(x), bool)
    known[rows], at_random[rows] = level, design.follow_up
    problem = committee.Problem(x[kept], known[kept], at_random[kept], PUBLISHED_KINDS, seed=0)
    try:
        found = tritraining.corrected(problem, None, most_refits=0).estimate
    except InputError:  # too few labels, or too alike
        return None
    return found.shares if found else None


def _one_radius(measured: measurement.Measured, radius: float) -> HeldOut:
    """It is given the scatter that suits it best, though its map would admit none."""
    means = np.full((1, len(measured.noise)), np.log(radius))
    scatter = max(np.mean((measured.log_reach - means) ** 2 - measured.noise), 0)
    return held_out(measured, means, scatter + measured.noise[None])


def _reliance(scores: dict[str, HeldOut], by_level: float) -> float:
    """The chance that levels predict better. A sample that was drawn by level misleads any model without them."""
    gains = scores["levels"].log_density - scores["smooth"].log_density
    return float(1 - ndtr(-gains.mean() * np.sqrt(len(gains)) / (gains.std() or 1)) * (1 - by_level))


def _blend(smooth: HeldOut, levels: HeldOut, reliance: float) -> HeldOut:
    weights = [1 - reliance, reliance]
    densities = np.exp([smooth.log_density, levels.log_density])
    return HeldOut(np.dot(weights, [smooth.log_reach, levels.log_reach]), np.log(np.dot(weights, densities)))


def _draw(parts: list[tuple[Model, Shared]], rows: np.ndarray) -> np.ndarray:
    return np.hstack([model.draw(shared, rows) for model, shared in parts])


def _summary(parts: list[tuple[Model, Shared]], rows: np.ndarray) -> tuple[np.ndarray, ...]:
    drawn = _draw(parts, rows)
    ordered = np.sort(drawn, axis=1)
    radius, low, high = np.round([ordered[:, draws.DRAWS // 2], *draws.interval(ordered)])
    return radius, low, high, np.array(draws.to_texts(drawn, radius), object)


def _widths(used: list[tuple[Model, int]], xy: np.ndarray) -> list[float]:
    """Counted in straight lines, at one retailer in each square of a grid."""
    placed = np.flatnonzero(np.isfinite(xy).all(axis=1))
    if not len(placed):
        return []
    rows = placed[:: -(-len(placed) // _ROWS_AT_ONCE)]
    low, high = np.quantile(xy[rows], [0.01, 0.99], axis=0)
    squares = ((xy[rows] - low) / np.maximum(high - low, 1) * _PROBE_GRID).clip(0, _PROBE_GRID - 1).astype(int)
    distances = cdist(xy[rows[np.unique(squares, axis=0, return_index=True)[1]]], xy[rows]).astype(np.float32)

    def width(more: tuple[int, int]) -> float:
        drawn = _draw([(model, model.shared(count, *more)) for model, count in used], rows)
        counts = np.array([(drawn >= metres[:, None]).sum(axis=0, dtype=np.uint16) for metres in distances])
        least, most = draws.interval(counts)
        return float(np.median((most - least) / counts.mean(axis=1)))

    return threads.in_threads(width, LARGER_SURVEYS)
