"""How right the map from a survey is, and how often its interval holds the truth. Counted in straight lines."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from foodhierarchy_plugin.core.access import draws, level_doubt
from foodhierarchy_plugin.core.classify.training import classify
from foodhierarchy_plugin.core.levels import numbered
from foodhierarchy_plugin.core.survey.levels import find_levels
from foodhierarchy_plugin.core.survey.reach.estimate import estimate
from scripts.bench import customers, markets
from scripts.bench.customers import City
from scripts.bench.figures import print_table
from scripts.bench.harness import Bench

SEEDS = int(os.environ.get("SEEDS", "20"))
SURVEYED, FEW, RETAILERS = 88, 30, 3000
HEADINGS = ["City", "Survey", "One radius", "`corrected`", "`auto`", "`auto` holds", "Its width", "`corrected` holds"]

Survey = tuple[City, np.ndarray, np.ndarray]


class Scores(NamedTuple):
    one_radius: float
    corrected: float
    auto: float
    holds: float
    width: float
    corrected_holds: float


def run(bench: Bench) -> None:
    print(f"Means of {SEEDS} surveys of {customers.TRIPS} trips a retailer. Errors are mean |log ratio| by cell.\n")
    found = {(name, design): means(surveys) for name, design, surveys in cases()}
    print_table(HEADINGS, [[*case, *cells(own)] for case, own in found.items()])


def cases() -> Iterator[tuple[str, str, list[Survey]]]:
    real = {"Phoenix reviews": customers.reviews, "Phoenix stores": customers.stores}
    for name, read in real.items() if customers.FOLDER.is_dir() else []:
        city = read()
        for count in (SURVEYED, FEW):
            surveys = [(city, *city.survey(city.by_type(random, count), random)) for random in _generators()]
            yield name, f"{count} by type", surveys
    for name, generator in markets.GENERATORS.items():
        by_type, by_level = [], []
        for random in _generators():
            market = generator(random, RETAILERS)
            city = customers.simulated(market)
            by_type.append((city, *city.survey(city.by_type(random, SURVEYED), random)))
            by_level.append((city, *city.survey(market.purposive_survey(random), random)))
        yield f"Simulated {name}", f"{SURVEYED} by type", by_type
        yield f"Simulated {name}", f"{sum(market.surveyed)} by level", by_level


def means(surveys: list[Survey]) -> Scores:
    return Scores(*np.mean([scores(*survey) for survey in surveys], axis=0))


def cells(own: Scores) -> list[str]:
    return [f"{value:.0%}" if name.endswith("holds") else f"{value:.2f}" for name, value in own._asdict().items()]


def scores(city: City, retailer: np.ndarray, metres: np.ndarray) -> list[float]:
    truth = city.counts(city.reach[:, None])[:, 0]

    def error(reaches: np.ndarray) -> float:
        return float(np.abs(np.log((city.counts(reaches).mean(axis=1) + 1) / (truth + 1))).mean())

    def interval(reaches: np.ndarray) -> tuple[Any, Any]:
        low, high = draws.interval(city.counts(reaches))
        return np.mean((low <= truth) & (truth <= high)), np.median((high - low) / np.maximum(truth, 1))

    own = draws.from_texts(estimate(city.columns, city.xy, retailer, metres)["texts"].tolist(), "")[0]
    radii, drawn = _corrected(city, retailer, metres)
    one = np.full((len(radii), 1), np.percentile(metres, 85))
    return [error(one), error(radii[:, None]), error(own), *interval(own), interval(drawn)[0]]


def _generators() -> list[np.random.Generator]:
    return [np.random.default_rng(seed) for seed in range(SEEDS)]


def _corrected(city: City, retailer: np.ndarray, metres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each retailer's radius by its level, and the draws that UNCERTAINTY counts."""
    found, known = find_levels(retailer, metres), np.full(len(city.xy), -1)
    known[found["rows"]] = found["level"] - 1
    radii = np.array([level["radius_m"] for level in found["levels"]])
    doubts = [
        level_doubt.of_radius(level["radius_m"], level["low_m"], level["high_m"], level["typical_m"], level["spread"])
        for level in found["levels"]
    ]
    levels = numbered({str(number): radius for number, radius in enumerate(radii, 1)})
    result = classify(city.columns, known, levels, radius_doubts=doubts)
    doubts = [level_doubt.Doubt(*own) for own in result["header"]["doubts"]]
    return radii[result["prediction"]["level"]], level_doubt.draw(radii, result["prediction"]["probabilities"], doubts)
