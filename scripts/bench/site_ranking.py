"""Tests of the site ranking on real places, from outside: outlets lose their names, and come back as sites."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from qgis.core import QgsVectorLayer
from scipy import stats
from scipy.spatial import cKDTree

from foodhierarchy_plugin.core.constants import METRES_A_DEGREE
from foodhierarchy_plugin.core.tables.names import fold
from scripts import in_process

MEASURES = ("auc", "top_tenth", "distance_auc", "next_door", "stated_auc")
_OTHER_SHOPS = 300
_FOLDS = 5
_SAME_OUTLET_M = 100
_MAPPED_M = 500
_ALIASES = {"starbuckscoffee": "Starbucks"}


def read(path: Path, category: str) -> pd.DataFrame:
    if path.suffix == ".csv":
        places = pd.read_csv(path, usecols=["name", category, "lon", "lat"], keep_default_na=False)
    else:
        features = QgsVectorLayer(str(path)).getFeatures()
        rows = [(row["name"] or "", row[category] or "", *row.geometry().centroid().asPoint()) for row in features]
        places = pd.DataFrame(rows, columns=["name", category, "lon", "lat"])
    places["name"] = [_ALIASES.get(fold(name), name) for name in places["name"]]
    return places.rename(columns={category: "category"})


def shuffled(places: pd.DataFrame, seed: int) -> pd.DataFrame:
    named, result = places["name"] != "", places.copy()
    result.loc[named, "name"] = np.random.default_rng(seed).permutation(places["name"][named])
    return result


def hidden(places: pd.DataFrame, chains: list[str], folder: Path) -> pd.DataFrame:
    """The `MEASURES` by chain, each outlet hidden once. The shops that it is ranked among lose their names too."""
    rng, chain = np.random.default_rng(0), _chain_of(places, chains)
    outlets = rng.permutation(np.flatnonzero(chain != ""))
    outlets = outlets[np.argsort(chain[outlets], kind="stable")]
    others = np.flatnonzero((chain == "") & (places["name"] != ""))
    scores = []
    for number in range(_FOLDS):
        rows = np.append(outlets[number::_FOLDS], rng.choice(others, _OTHER_SHOPS, replace=False))
        known = places.copy()
        known.loc[rows, "name"] = ""
        scores.append(_scores(known, places.iloc[rows], chain[rows], chains, folder))
    return pd.concat(scores).groupby(level=0, sort=False).mean()


def forward(earlier: pd.DataFrame, later: pd.DataFrame, chains: list[str], folder: Path) -> pd.DataFrame:
    """The same for the outlets that only the later map has, among its other shops, where the earlier map reaches."""
    chain, before = _chain_of(later, chains), _chain_of(earlier, chains)
    wanted = (later["name"] != "").to_numpy() & (_metres(later, earlier) < _MAPPED_M)
    for name in chains:
        wanted &= (chain != name) | (_metres(later, earlier[before == name]) > _SAME_OUTLET_M)
    return _scores(earlier, later[wanted], chain[wanted], chains, folder)


def _scores(pois: pd.DataFrame, sites: pd.DataFrame, truth: np.ndarray, chains: list[str], folder: Path) -> Any:
    pois.to_csv(folder / "pois.csv", index=False)
    sites[["lon", "lat"]].to_csv(folder / "sites.csv", index=False)
    layers = {"POIS": folder / "pois.csv", "SITES": folder / "sites.csv", "OUTPUT_SITES": "TEMPORARY_OUTPUT"}
    made = in_process.run("siteprofiles", BUSINESSES=",".join(chains), **layers)
    profiles = {"INPUT": made["OUTPUT_SITES"], "OUTLETS": made["OUTPUT_OUTLETS"]}
    result = in_process.run("recommendbusiness", RANKING="TEMPORARY_OUTPUT", **profiles)
    # A site that gets no rank comes last.
    ranks = {name: np.full(len(sites), np.inf) for name in chains}
    for row in result["RANKING"].getFeatures():
        ranks[row["business"]][row["site"] - 1] = row["site_rank"]
    rows, known = [], _chain_of(pois, chains)
    for name, rank in ranks.items():
        own, others, metres = truth == name, truth == "", _metres(sites, pois[known == name])
        above, further = (stats.percentileofscore(score[others], score[own], "mean") / 100 for score in (-rank, metres))
        best = np.argsort(np.where(own | others, rank, np.inf))[:30]
        measures = above.mean(), (above >= 0.9).mean(), further.mean(), (metres[best] < 200).mean()
        rows.append([*measures, result["RANKING_AUC"], own.sum()])
    return pd.DataFrame(rows, chains, [*MEASURES, "outlets"])


def _chain_of(places: pd.DataFrame, chains: list[str]) -> np.ndarray:
    by_key = {fold(name): name for name in chains}
    return np.array([by_key.get(fold(name), "") for name in places["name"]])


def _metres(places: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    per_degree = METRES_A_DEGREE * np.array([np.cos(np.radians(places["lat"].median())), 1])
    return cKDTree(others[["lon", "lat"]] * per_degree).query(places[["lon", "lat"]] * per_degree)[0]
