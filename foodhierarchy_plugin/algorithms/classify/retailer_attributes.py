"""The attributes of retailers that follow from their names and their surroundings."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from foodhierarchy_plugin.algorithms.data.appearance import ATTRIBUTE_ALIASES, OWN_ALIASES, SYMBOLS
from foodhierarchy_plugin.algorithms.framework import declare
from foodhierarchy_plugin.algorithms.framework.algorithm import Algorithm, Group
from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.shops import read_shops
from foodhierarchy_plugin.algorithms.travel.columns import statistics
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.tables.shop_words import identifying
from foodhierarchy_plugin.layers import styles
from foodhierarchy_plugin.layers.output import Output, as_integers
from foodhierarchy_plugin.layers.table import Table

if TYPE_CHECKING:
    from foodhierarchy_plugin.layers.surroundings import Surroundings

_CONTEXT = {
    "PARKING": ("n_parking", "Parking lots", "Counted within 200 m, to a polygon's edge."),
    "METRO": ("n_metro", "Metro stations", "Counted within 500 m, to a polygon's edge."),
    "BUS": ("n_bus", "Bus stops", "Counted within 200 m, to a polygon's edge."),
    "CENTRES": ("in_centre", "Shopping centres", "A retailer is in one if inside its polygon, or near its point."),
    "BUILDINGS": ("size_m2", "Buildings", "Gives the area of the smallest polygon that holds the retailer."),
    "HOUSING": ("housing", "Housing prices", "The price of the polygon around the retailer, or of the nearest point."),
}
_FAR_PRICE_M = 5_000


class RetailerAttributes(Algorithm):
    identifier = "retailerattributes"
    title = "Retailer attributes"
    section = Group.CLASSIFY
    keywords = ("nearby", "count", "chain", "parking", "transit", "features")
    description = (
        "Adds what can be told about each retailer from the map, for “Classify retailers” to learn from: the other "
        "retailers within 500 m, those of its type, parking, metro stations and bus stops nearby, whether it is "
        "part of a chain or inside a shopping centre, the area of its building, and the housing price.\n\n"
        "Give the fields and layers that you have; an attribute without its input is left out. Distances are "
        "straight lines in metres, whatever the CRS."
    )

    def declare(self) -> list[Any]:
        return [
            declare.source("INPUT", "Retailers", "All food retailers. A polygon counts as a point at its middle."),
            declare.field(
                "NAME_FIELD",
                "Name",
                "Three or more shops with one name, or one value in a field called brand, are a chain. Branch "
                "numbers and places are ignored. If left empty, a field such as name or store_name is used.",
                "INPUT",
                declare.TEXT,
                optional=True,
            ),
            declare.field(
                "TYPE_FIELD",
                "Type",
                "To count the retailers of the same type. If left empty, a field called type is used.",
                "INPUT",
                optional=True,
            ),
            *(
                declare.source(
                    name, label, help, declare.POLYGONS if name == "BUILDINGS" else declare.PLACES, optional=True
                )
                for name, (_, label, help) in _CONTEXT.items()
            ),
            declare.field(
                "HOUSING_FIELD",
                "Housing price field",
                "Needed with that layer.",
                "HOUSING",
                declare.NUMERIC,
                optional=True,
            ),
            *declare.advanced(
                declare.number(
                    "CENTRE_RADIUS",
                    "Radius of a shopping centre given as a point (m)",
                    "Not used for polygons.",
                    100,
                )
            ),
            declare.sink("OUTPUT", "Retailers with attributes", "The retailers, with a field for each attribute."),
            declare.text_output("ATTRIBUTES", "The output's fields that hold the paper's attributes, separated by ;"),
        ]

    def execute(self, job: Job) -> dict[str, Any]:
        from foodhierarchy_plugin.core.classify import attributes
        from foodhierarchy_plugin.layers.surroundings import Surroundings

        if job.given("HOUSING") and not job.given("HOUSING_FIELD"):
            raise InputError("Choose the field that holds the housing price (HOUSING_FIELD), or leave that layer out.")
        job.stage("Counting the retailers nearby", 25)
        retailers = job.table("INPUT")
        plane = job.plane(retailers)
        xy = plane.points(retailers)
        if np.isnan(xy).any():
            unplaced = np.isnan(xy[:, 0]).sum()
            job.warn(f"{unplaced:,} of “{retailers.name}” have no geometry, so their surroundings are NULL.")
        known_as = identifying(retailers.field_names)
        type_field = job.field("TYPE_FIELD", retailers, "type")
        name_field = job.text("NAME_FIELD") or known_as.get("name") or known_as.get("brand", "")
        shops = read_shops(job, retailers, xy, name_field)
        once = np.where(shops.repeated[:, None], np.nan, xy)
        found = {"n_nearby": attributes.count_nearby(once)[shops.row]}
        for field in filter(None, (type_field, name_field)):
            if not any(retailers.texts(field)):
                job.warn(f"{retailers.label(field)} is empty, so what follows from it says nothing.")
        if type_field:
            found["n_similar"] = attributes.count_similar(xy, retailers.texts(type_field).tolist(), shops.row)
        if name_field:
            found["is_chain"] = attributes.is_chain(np.where(shops.repeated, -1, shops.chains.codes))[shops.row] * 1.0

        around, given = Surroundings(plane, xy), [name for name in _CONTEXT if job.given(name)]
        for done, name in enumerate(given, 1):
            field, label, _ = _CONTEXT[name]
            job.stage(label, 25 + 65 * done / len(given))
            layer = job.table(name, [job.text("HOUSING_FIELD")] if name == "HOUSING" else [], may_be_empty=True)
            found[field] = _measure(job, field, layer, around)
            if len(layer) and not np.nan_to_num(found[field]).any():
                job.warn(f"No retailer is at or near a feature of “{layer.name}”. Check its CRS and what it covers.")
        columns = {
            field: found[field] if field in ("size_m2", "housing") else as_integers(found[field])
            for field in ATTRIBUTE_ALIASES
            if field in found
        }
        job.write("OUTPUT", Output(retailers, columns, ATTRIBUTE_ALIASES, styles.plain(*SYMBOLS["RETAILERS"])))
        known = [field for field in (*OWN_ALIASES, *ATTRIBUTE_ALIASES) if field in found or retailers.has(field)]
        return {"ATTRIBUTES": ";".join(filter(None, [type_field, *known]))}


def _measure(job: Job, field: str, layer: Table, around: Surroundings) -> np.ndarray:
    from foodhierarchy_plugin.core.classify.attributes import REACH_M

    if field in REACH_M:
        return around.count(layer, REACH_M[field])
    if field == "in_centre":
        points, polygons = (layer.take(np.flatnonzero(layer.are_points() == wanted)) for wanted in (True, False))
        return (around.count(points, job.number("CENTRE_RADIUS")) + around.count(polygons, 0)).clip(max=1)
    if field == "housing":
        return _housing(job, layer, around)
    return around.smallest_around(layer)[1].round(1)


def _housing(job: Job, layer: Table, around: Surroundings) -> np.ndarray:
    if not len(layer):
        return around.nearest(layer)[0]
    # A capped price is not known, and a cheaper neighbour's must not stand in for it.
    prices, ranked, *_ = statistics(job, layer, job.text("HOUSING_FIELD"))
    (points, of_points), (polygons, of_polygons) = (
        _once_each(layer, np.flatnonzero(~np.isnan(ranked) & (layer.are_points() == wanted)), prices, ranked)
        for wanted in (True, False)
    )

    def price_at(rows: np.ndarray, among: np.ndarray) -> np.ndarray:
        return np.append(among, np.nan)[np.nan_to_num(rows, nan=-1).astype(int)]

    inside = around.smallest_around(polygons)[0]
    rows, distances = around.nearest(points)
    far = np.isnan(inside) & (distances > _FAR_PRICE_M)
    if far.any():
        job.info(f"{far.sum():,} retailers have no housing price within {_FAR_PRICE_M:,} m, and get NULL.")
    return np.where(np.isnan(inside) & ~far, price_at(rows, of_points), price_at(inside, of_polygons))


def _once_each(layer: Table, rows: np.ndarray, prices: np.ndarray, ranked: np.ndarray) -> tuple[Table, np.ndarray]:
    """Each shape of these rows with its median price, since the flats of one building share theirs."""
    _, shape, counts = np.unique(np.array(layer.wkb, dtype=object)[rows], return_inverse=True, return_counts=True)
    rows, first = rows[np.lexsort((ranked[rows], shape))], counts.cumsum() - counts
    return layer.take(rows[first]), (prices[rows[first + (counts - 1) // 2]] + prices[rows[first + counts // 2]]) / 2
