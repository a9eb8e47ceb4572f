"""The chain from real visits to levels, on the UCI "Restaurant & consumer data" (Ponce Medellín and González Serna)."""

from __future__ import annotations

from typing import Any

from scripts.bench.harness import SHARED_DATA
from scripts.in_process import run

_RESTAURANTS: dict[str, Any] = {"INPUT": SHARED_DATA / "uci_restaurants.csv", "ID_FIELD": "placeID"}
_FIELDS = "alcohol smoking_area dress_code price Rambience franchise area rating_mean rating_count Rcuisine parking_lot"


def levels() -> dict[str, Any]:
    trips = run(
        "surveydistances",
        **_RESTAURANTS,
        SURVEY=SHARED_DATA / "uci_visits.csv",
        SURVEY_ID_FIELD="placeID",
        DISTANCE_FIELD="distance_km",
        DISTANCE_UNIT="km",
        TRIPS="TEMPORARY_OUTPUT",
    )
    return run("clusterhierarchy", INPUT=trips["OUTPUT"], ID_FIELD="placeID", TRIPS=trips["TRIPS"])


def classify(levels: dict[str, Any], **more: Any) -> dict[str, Any]:
    labels = {"TRAINING": levels["OUTPUT"], "TRAINING_ID_FIELD": "placeID", "RADII": levels["RADII"]}
    return run("classifyretailers", **_RESTAURANTS, FIELDS=_FIELDS.split(), **labels, **more)
