"""On real points of interest: a chain's ranking of sites, the choice among chains, and both with shuffled names."""

from __future__ import annotations

import csv
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from foodhierarchy_plugin.core.recommend.fields import PUBLISHED
from foodhierarchy_plugin.core.tables.names import fold
from scripts import in_process
from scripts.bench import site_ranking
from scripts.bench.figures import print_table
from scripts.bench.harness import SHARED_DATA, Bench

_SHUFFLES = 8
_VANCOUVER = {
    "POIS": SHARED_DATA / "vancouver_metro_amenities_osm.csv",
    "CATEGORY_FIELD": "amenity",
    "BUSINESSES": "Starbucks, Subway, Tim Hortons, McDonald's, A&W",
    "ALIASES": "Starbucks Coffee=Starbucks",
    "AREAS": [str(SHARED_DATA / "vancouver_census_tracts_2016.geojson")],
}
_TORONTO = {
    "POIS": SHARED_DATA / "toronto_dinesafe_2020_21.csv",
    "CATEGORY_FIELD": "type",
    "BUSINESSES": "Tim Hortons, Subway, Starbucks, Pizza Pizza, McDonald's",
    "ALIASES": "Starbucks Coffee=Starbucks",
}
_RANKED = {
    "Vancouver": ["Starbucks", "Subway", "Tim Hortons", "McDonald's", "A&W", "Shoppers Drug Mart"],
    "Toronto": ["Tim Hortons", "Subway", "Starbucks", "Pizza Pizza", "McDonald's", "A&W"],
    "Las Palmas": ["Caixabank", "Spar", "BBVA", "Banco Santander", "Mercadona"],
}
_IN_2015 = _RANKED["Vancouver"][:4]


def run(bench: Bench) -> None:
    if not SHARED_DATA.is_dir():
        print("Skipped: the real data sets in ../shared/data are not here.")
        return
    pois = bench.folder / "las-palmas.gpkg"
    in_process.run("importosm", INPUT=SHARED_DATA / "las_palmas_2023.osm.pbf", POIS=pois)
    las_palmas = {
        "POIS": pois,
        "CATEGORY_FIELD": "category",
        "BUSINESSES": "Caixabank, Spar, BBVA, Banco Santander, Mercadona",
    }
    cities = {"Vancouver": _VANCOUVER, "Toronto": _TORONTO, "Las Palmas": las_palmas}
    _rankings(bench, cities)
    _choices(bench, cities)


def _rankings(bench: Bench, cities: dict[str, Any]) -> None:
    """With real and with shuffled names, and forward in time."""
    places = {city: site_ranking.read(inputs["POIS"], inputs["CATEGORY_FIELD"]) for city, inputs in cities.items()}
    real = {city: site_ranking.hidden(places[city], _RANKED[city], bench.folder) for city in cities}
    shuffled = {
        city: site_ranking.hidden(site_ranking.shuffled(places[city], 0), _RANKED[city], bench.folder)
        for city in ("Vancouver", "Toronto")
    }
    earlier = bench.folder / "vancouver-2015.gpkg"
    in_process.run("importosm", INPUT=SHARED_DATA / "vancouver_2015.osm.pbf", POIS=earlier)
    new = site_ranking.forward(site_ranking.read(earlier, "category"), places["Vancouver"], _IN_2015, bench.folder)
    forward = new.mul(new["outlets"], axis=0).sum() / new["outlets"].sum()
    means = {
        **{city: scores.mean() for city, scores in real.items()},
        "Vancouver and Toronto, shuffled names": pd.concat(list(shuffled.values())).mean(),
        f"Vancouver, {new['outlets'].sum()} outlets new by 2020": forward,
    }
    rows = [[test, *(f"{mean[measure]:.3f}" for measure in site_ranking.MEASURES)] for test, mean in means.items()]
    print("Means over chains. Each outlet is hidden once, and ranked among 300 other shops.\n")
    print_table(["Test", "AUC", "Top tenth", "AUC of furthest", "Top 30 within 200 m", "AUC that the run states"], rows)


def _choices(bench: Bench, cities: dict[str, Any]) -> None:
    """The balanced accuracy of auto in each city, with real and with shuffled names."""
    rows, gains = [], []
    for city, inputs in cities.items():
        scores = _evaluate(inputs)
        scores["auto, no spacing"] = _evaluate({**inputs, "SPACING": False})["auto"]
        rows += [[city, method, *(f"{value:.3f}" for value in score)] for method, score in scores.items()]
        auto, published = scores["auto"], np.mean([scores[method] for method in PUBLISHED], axis=0)
        # The published methods get a guess for each abstention, and auto does not.
        figures = [auto[1] - 1 / 3, published[3] - 1 / 3, auto[0], published[0]]
        gains.append([city, *(f"{value:.3f}" for value in figures)])
    print("Means over all sets of three among five chains, ten 80/20 splits each. Chance is 0.333.\n")
    print_table(["City", "Method", "Accuracy", "Balanced", "No answer", "Balanced, guessing those"], rows)
    print_table(["City", "Gain of auto", "Gain of the published", "Accuracy of auto", "Of the published"], gains)

    rows = []
    for city, inputs in {"Vancouver": _VANCOUVER, "Toronto": _TORONTO}.items():
        runs = [_shuffled_scores(inputs, bench.folder / f"{city}-{seed}.csv", seed) for seed in range(_SHUFFLES)]
        rows.append([city, *(f"{value:.3f}" for value in np.mean(runs, axis=0))])
    print(f"Balanced accuracy with the chains' names shuffled among their outlets, mean of {_SHUFFLES} shuffles.\n")
    print_table(["City", "auto", *PUBLISHED, "majority", "recommendbusiness, 5 chains (chance 0.2)"], rows)


def _evaluate(inputs: dict[str, Any]) -> dict[str, list[float]]:
    table = in_process.run("evaluaterecommendation", SET_SIZE=3, **inputs)["OUTPUT"]
    measures = ("accuracy", "balanced", "abstained", "guessing")
    return {row["method"]: [row[measure] for measure in measures] for row in table.getFeatures()}


def _shuffled_scores(inputs: dict[str, Any], path: Path, seed: int) -> list[float]:
    with inputs["POIS"].open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    chains = {*map(fold, inputs["BUSINESSES"].split(",")), fold("Starbucks Coffee")}
    outlets = [row for row in rows if fold(row["name"]) in chains]
    signs = [{field: row[field] for field in ("name", "brand") if field in row} for row in outlets]
    for row, other in zip(outlets, np.random.default_rng(seed).permutation(len(outlets))):
        row.update(signs[other])
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    shuffled = {**inputs, "POIS": path}
    profiles = in_process.run("siteprofiles", **shuffled)["OUTPUT_OUTLETS"]
    own_score = in_process.run("recommendbusiness", INPUT=profiles, OUTLETS=profiles)["BALANCED_ACCURACY"]
    return [*(score[1] for score in _evaluate(shuffled).values()), own_score]
