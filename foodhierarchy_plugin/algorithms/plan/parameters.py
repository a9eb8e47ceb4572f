"""The parameters that the planning algorithms have in common."""

from __future__ import annotations

from typing import Any

from foodhierarchy_plugin.algorithms.framework import declare


def healthy() -> list[Any]:
    return [
        declare.field(
            "CATEGORY_FIELD",
            "Category",
            "Each retailer's type. Without it every retailer counts as healthy.",
            "RETAILERS",
            optional=True,
        ),
        declare.text(
            "HEALTHY",
            "Healthy categories",
            "The categories that count, separated by commas, as in: supermarket, greengrocer",
            optional=True,
        ),
    ]


def population(optional: bool = True) -> Any:
    help = "The people at each location." + (
        " Without it, locations are counted, or the people of a “People” layer." if optional else ""
    )
    return declare.field("POPULATION_FIELD", "Population", help, "LOCATIONS", declare.NUMERIC, optional=optional)


def spacing() -> Any:
    help = "An area's people are spread over points this far apart, or over 100 by 100 points if it is very large."
    return declare.number("CELL_SIZE", "Spacing of the people (m)", help, 100, least=1)
