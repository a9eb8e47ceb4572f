"""The layers and extents of the document's maps. They are copies on the run's plane, so no input is touched."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from qgis.core import Qgis, QgsGeometry, QgsMemoryProviderUtils, QgsRectangle, QgsVectorLayer

from foodhierarchy_plugin.algorithms.assess import appearance
from foodhierarchy_plugin.algorithms.assess.appearance import fill, line, marker
from foodhierarchy_plugin.algorithms.assess.inputs import Inputs
from foodhierarchy_plugin.algorithms.plan import place_names
from foodhierarchy_plugin.algorithms.plan.appearance import shares_out_of_reach
from foodhierarchy_plugin.core import words
from foodhierarchy_plugin.core.assess import ranking
from foodhierarchy_plugin.core.assess.study import AREA_PAGES, OVERALL, SLOW
from foodhierarchy_plugin.layers import shapes
from foodhierarchy_plugin.layers.layout.maps import MapData
from foodhierarchy_plugin.layers.layout.sheet import GREY, INK, Type
from foodhierarchy_plugin.layers.output import Output
from foodhierarchy_plugin.layers.road_fields import RoadTags
from foodhierarchy_plugin.layers.rows import new_rows
from foodhierarchy_plugin.reports import palette
from foodhierarchy_plugin.reports.assess.facts import WAYS, Facts
from foodhierarchy_plugin.reports.plan import legends

_POINT, _LINE, _POLYGON = Qgis.WkbType.Point, Qgis.WkbType.MultiLineString, Qgis.WkbType.MultiPolygon
_MAIN_ROADS = ("motorway", "trunk", "primary", "secondary")
_PATHS = ("footway", "path", "steps", "cycleway", "service", "track")
_MOST_ROADS = 5000
# More shapes than this are printed as a picture, which keeps the PDF small and quick to open.
_MOST_VECTORS = 3000
_MOST_NAMES = 60
_AROUND_METRES = 700
_LAND, _SITE = "#ebe9e3", palette.CATEGORIES[7]
_OUT = (legends.OUT_OF_REACH, "{} out of reach")
_DOTS = {
    OVERALL: ("Out of reach", [_OUT]),
    SLOW: ("Out of reach at an older pace", [_OUT, (palette.LOWERS, "Only at an older pace")]),
    "one_shop": ("With one shop", [(palette.LOWERS, "{} with one shop")]),
    "sites": (
        "In need of a shop",
        [(legends.OUT_OF_REACH, "{} still with none"), (legends.REACHED, "Served by a site")],
    ),
}
"""Each layer's name, and the colour and legend of each kind of its dots."""


def map_data(given: Inputs, facts: Facts) -> MapData:
    maker = _Maker(given, facts)
    maker.areas()
    maker.roads()
    maker.shops()
    maker.proposals()
    maker.dots()
    for key in ("land", "shares", "shops"):
        maker.layers[key].renderer().setForceRasterRender(maker.layers[key].featureCount() > _MOST_VECTORS)
    return MapData(maker.layers, maker.extents, given.plane.crs)


class _Maker:
    def __init__(self, given: Inputs, facts: Facts) -> None:
        self._given, self._facts = given, facts
        self._are_polygons = given.areas.table.geometry_type == Qgis.GeometryType.Polygon
        self._places = given.outlines if self._are_polygons else shapes.point_geometries(given.areas.middles)
        self._worst = ranking.worst(facts.found)
        self.layers: dict[str, QgsVectorLayer] = {}
        self.extents = {"all": self._extent(np.flatnonzero(facts.headline.measured > 0), 0)}
        for rank, row in enumerate(self._worst[:AREA_PAGES], 1):
            self.extents[f"area_{rank}"] = self._extent([row], _AROUND_METRES)

    def areas(self) -> None:
        facts, kind, own = self._facts, _POLYGON if self._are_polygons else _POINT, self._given.areas.names
        # A code helps nobody to find a place, so only the worst areas show theirs.
        is_word = np.array([not any(map(str.isdigit, name or "")) or len(own) <= _MOST_NAMES for name in own])
        others = np.where(is_word & ~ranking.among_worst(facts.found), own, np.array(None))
        land = self._add("land", "Areas", kind, self._places, name=others)
        rim = "white" if len(own) <= _MOST_VECTORS / 3 else _LAND
        appearance.by_kind(land, [(fill(_LAND, rim, 0.3) if self._are_polygons else marker(_LAND, 2), "")])
        shares = self._add(
            "shares", "Share out of reach", kind, self._places, name=others, out_pct=facts.headline.percents
        )
        shares_out_of_reach(shares)
        for layer in (land, shares):
            label = appearance.names(layer, Type(6, GREY if layer is land else INK))
            label.fitInPolygonOnly = layer is land or len(own) > _MOST_NAMES
            label.autoWrapLength, label.priority = 14, 2
            appearance.labelled(layer, label)

        middles, names = self._given.areas.middles[self._worst], own[self._worst]
        worst = self._numbered("worst", "Worst-off areas", middles, INK, "white", name=names)
        label = appearance.names(worst, Type(7, INK, True))
        label.offsetType, label.dist, label.autoWrapLength = Qgis.LabelOffsetType.FromPoint, 2.6, 18
        appearance.labelled(worst, appearance.numbers("white"), label)
        for rank, row in enumerate(self._worst[:AREA_PAGES], 1):
            outline = self._add(f"outline_{rank}", f"Area {rank}", kind, [self._places[row]])
            appearance.by_kind(outline, [(fill("", INK, 0.5) if self._are_polygons else marker(INK, 3), "The area")])

    def roads(self) -> None:
        table, plane = self._given.network.table, self._given.plane
        classes = RoadTags(table).each(lambda tags: tags["highway"].removesuffix("_link"))
        grades = np.select([np.isin(classes, _MAIN_ROADS), np.isin(classes, _PATHS)], [0, 2], 1)
        geometries = table.geometries()
        rows = np.flatnonzero(grades == grades.min())
        rows = rows[np.argsort([-geometries[row].length() for row in rows], kind="stable")[:_MOST_ROADS]]
        roads = self._add("roads", "Main roads", _LINE, plane.geometries(table.take(rows)))
        appearance.by_kind(roads, [(line("#c4c4c4", 0.18), "")])

        near = [QgsGeometry.fromRect(box.scaled(1.7)) for name, box in self.extents.items() if name != "all"]
        boxes = [shape.boundingBox() for shape in plane.geometries_to(table.crs, near)]
        rows = np.flatnonzero([any(map(shape.boundingBox().intersects, boxes)) for shape in geometries])
        field = next(filter(table.has, place_names.STREET_FIELDS), "")
        names = table.take(rows).texts(field) if field else np.full(len(rows), None)
        lines = plane.geometries(table.take(rows))
        streets = self._add("streets", "Streets", _LINE, lines, kind=grades[rows], name=names)
        widths = [("#b0b0b0", 0.55), ("#c8c8c8", 0.22), ("#d8d8d8", 0.1)]
        appearance.by_kind(streets, [(line(*each), "") for each in widths])
        label = appearance.names(streets, Type(6, GREY), 'if("kind" < 2, "name", NULL)')
        label.lineSettings().setMergeLines(True)
        label.lineSettings().setPlacementFlags(Qgis.LabelLinePlacementFlag.OnLine)
        label.thinningSettings().setMinimumFeatureSize(45)
        label.priority = 1
        appearance.labelled(streets, label)

    def shops(self) -> None:
        facts, xy = self._facts, self._given.shops_xy
        points = shapes.point_geometries(xy[facts.shop_rows])
        title = "Food shop" if facts.is_any_food else "Shop with healthy food"
        size = 1.5 if len(points) < 500 else 1.1 if len(points) < _MOST_VECTORS else 0.4
        symbol = marker(legends.RETAILER, size, "square", "white" * (size > 1))
        appearance.by_kind(self._add("shops", "Shops", _POINT, points), [(symbol, title)])
        names = place_names.of_retailers(self._given.retailers)[facts.shop_rows]
        named = self._add("named_shops", "Shops by name", _POINT, points, name=names)
        appearance.by_kind(named, [(marker(legends.RETAILER, 2.4, "square", "white"), title)])
        label = appearance.names(named, Type(6.5, legends.RETAILER, True))
        label.dist, label.autoWrapLength = 1.5, 22
        appearance.labelled(named, label)
        self._numbered("key_shops", "Shops in the table", xy[facts.key_shops], legends.RETAILER, "white")
        self._numbered("new_sites", "Site for a new shop", facts.found.sites.xy, _SITE, INK)

    def proposals(self) -> None:
        ranked = [self._facts.study.proposals[row] for row in self._facts.proposal_order()]
        if not ranked:
            return
        stops = [xy for one in ranked for xy, _, _ in one.lines]
        vertices, counts = np.vstack([np.empty((0, 2)), *stops]), np.array(list(map(len, stops)), dtype=int)
        lines = self._add("lines", "Proposed bus lines", _LINE, shapes.line_geometries(vertices, counts))
        appearance.by_kind(lines, [(line(palette.LOWERS, 0.8), "Proposed bus line" * bool(stops))])
        places = [np.vstack([one.xy, *(xy[len(xy) // 2] for xy, _, _ in one.lines)]) for one in ranked]
        numbers = np.repeat(np.arange(len(ranked)) + 1, list(map(len, places)))
        self._numbered("proposals", "Proposal", np.vstack(places), palette.CATEGORIES[1], INK, number=numbers)

    def dots(self) -> None:
        facts = self._facts
        for key, dots in facts.found.dots.items():
            title, kinds = _DOTS.get(key) or (f"Out of reach {WAYS.get(key, 'in ' + key.replace('_', ' '))}", [_OUT])
            one_dot = f"One dot: {words.people(dots.people)} {facts.unit}"
            layer = self._add(key, title, _POINT, shapes.point_geometries(dots.xy), kind=dots.kind)
            size = 0.5 if key in WAYS and len(facts.study.minutes) > 1 else 1.0 if key.startswith("area") else 0.65
            appearance.by_kind(layer, [(marker(colour, size), label.format(one_dot)) for colour, label in kinds])

    def _numbered(self, key: str, title: str, xy: np.ndarray, colour: str, ink: str, **columns: Any) -> QgsVectorLayer:
        columns = {"number": np.arange(len(xy)) + 1, **columns}
        layer = self._add(key, title, _POINT, shapes.point_geometries(xy), **columns)
        appearance.by_kind(layer, [(marker(colour, 4.4, rim=ink), title * bool(len(xy)))])
        appearance.labelled(layer, appearance.numbers(ink))
        return layer

    def _add(
        self, key: str, title: str, wkb_type: Qgis.WkbType, geometries: list[QgsGeometry], **columns: Any
    ) -> QgsVectorLayer:
        crs = self._given.plane.crs
        output = Output(new_rows(geometries, wkb_type, crs), {"kind": np.zeros(len(geometries), int), **columns})
        layer = QgsMemoryProviderUtils.createMemoryLayer(title, output.fields(None)[0], wkb_type, crs, False)
        for batch in output.batches():
            layer.dataProvider().addFeatures(batch)
        self.layers[key] = layer
        return layer

    def _extent(self, rows: Sequence[int] | np.ndarray, around: float) -> QgsRectangle:
        box = QgsRectangle()
        for row in rows if len(rows) else range(len(self._places)):
            if not np.isnan(self._given.areas.middles[row, 0]):
                box.combineExtentWith(self._places[row].boundingBox())
        longest = max(box.width(), box.height())
        return box.buffered(around or max(0.03 * longest, 200))
