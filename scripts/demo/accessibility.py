"""The demo of the main job: from a survey to a map of accessibility."""

from __future__ import annotations

import numpy as np

from foodhierarchy_plugin.layers import styles
from scripts.demo import picture
from scripts.demo.cities import CONTEXT, City
from scripts.demo.showcase import Showcase, cells, print_summary

_INPUTS = ["RETAILERS", "NETWORK", "SURVEY", "LOCATIONS", "HOUSING", *CONTEXT]
_REPORTS = ["levels", "classification", "importance", "accessibility"]


def run(show: Showcase, city: City) -> None:
    result = show.run(
        "surveytomap",
        ["ACCESSIBILITY", "CLASSIFIED_RETAILERS", "LEVELS", "IMPORTANCE", "SUMMARY"],
        CLASSIFIER="TEMPORARY_OUTPUT",
        **{f"{name.upper()}_REPORT": show.file(f"{name}.html") for name in _REPORTS},
        **{name: city.layers[name] for name in _INPUTS if name in city.layers},
        **city.fields,
    )
    print_summary(f"Food accessibility in {city.name}. {city.caveat}", result["SUMMARY"])
    radii = dict(zip(cells(result["LEVELS"], "hier_level"), cells(result["LEVELS"], "radius_m")))
    access = np.array(cells(result["ACCESSIBILITY"], "access"), float)
    layers = {
        "Retailers and their reach": show.keep(result["CLASSIFIED_RETAILERS"], "retailers", styles.levels(radii)),
        "Roads": show.keep(city.layers["NETWORK"], "roads", styles.plain("#70404040", 0.1)),
        "Retailers in reach": show.keep(
            result["ACCESSIBILITY"], "accessibility", styles.graduated("access", access, "No road nearby")
        ),
    }
    show.keep(city.layers["SURVEY"], "simulated_survey")
    for name in ("LEVELS", "IMPORTANCE", "SUMMARY"):
        show.keep(result[name], name.lower())
    picture.draw(show.file("accessibility.png"), f"Food accessibility in {city.name}", city, layers)
