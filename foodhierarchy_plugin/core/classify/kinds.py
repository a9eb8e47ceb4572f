"""The names of the classifiers and of their file, for code that must not import their libraries."""

from __future__ import annotations

from typing import NamedTuple


class Kind(NamedTuple):
    title: str
    unit: str
    """Of its outputs and SHAP values."""
    member: str
    """Its model's name in a classifier file."""


KINDS = {
    "xgboost": Kind("XGBoost", "raw score", "xgboost.json"),
    "catboost": Kind("CatBoost", "raw score", "catboost.cbm"),
    "tree": Kind("Decision tree", "probability", "tree.json"),
    "forest": Kind("Random forest", "probability", "forest.json"),
    "extratrees": Kind("Extra trees", "probability", "extratrees.json"),
}
PUBLISHED_KINDS = ("xgboost", "catboost", "tree")
MEAN = "mean"
SUFFIX = ".fhc"
FILE_FILTER = f"Food Hierarchy classifiers (*{SUFFIX});;All files (*)"


def title(kind: str) -> str:
    return "Mean of the three" if kind == MEAN else KINDS[kind].title
