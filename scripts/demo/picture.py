"""A map with a title, a legend, a scale bar and a credit, as a PNG file."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsCoordinateTransform,
    QgsLayoutExporter,
    QgsLayoutItemLabel,
    QgsLayoutItemLegend,
    QgsLayoutItemMap,
    QgsLayoutItemScaleBar,
    QgsLayoutSize,
    QgsLegendStyle,
    QgsPrintLayout,
    QgsProject,
    QgsRenderContext,
    QgsTextFormat,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QRectF

from scripts.demo.cities import City, local_crs

_PAGE_MM = (297, 230)
_DPI = 150
# The styles are made for a screen, on which one zooms in.
_MARKER_SCALE = 0.65


def draw(path: Path, title: str, city: City, layers: dict[str, QgsVectorLayer]) -> None:
    """`layers` go by their heading in the legend, the top one first. The map shows all of the last."""
    project = QgsProject()
    copies = [layer.clone() for layer in layers.values()]
    for heading, copy in zip(layers, copies):
        copy.setName(heading)
        if copy.geometryType() == Qgis.GeometryType.Point:
            for symbol in copy.renderer().symbols(QgsRenderContext()):
                symbol.setSize(symbol.size() * _MARKER_SCALE)
    project.addMapLayers(copies)
    layout = QgsPrintLayout(project)
    layout.initializeDefaults()
    layout.pageCollection().page(0).setPageSize(QgsLayoutSize(*_PAGE_MM))

    def add(item: Any, *box: float) -> Any:
        item.attemptSetSceneRect(QRectF(*box))
        layout.addLayoutItem(item)
        return item

    view = add(QgsLayoutItemMap(layout), 8, 25, 222, 194)
    view.setCrs(local_crs(copies[-1]))
    view.setLayers(copies)
    extent = QgsCoordinateTransform(copies[-1].crs(), view.crs(), project).transformBoundingBox(copies[-1].extent())
    view.zoomToExtent(extent.buffered(0.02 * extent.width()))

    for text, size, top in [
        (title, 20, 7),
        (city.caveat, 11, 17),
        (f"{city.credit}. Food Hierarchy for QGIS.", 8, 221),
    ]:
        label = add(QgsLayoutItemLabel(layout), 8, top, 280, 9)
        label.setText(text.replace("[%", "[ %"))  # a label would evaluate [% … %]
        label.setTextFormat(_lettering(size))

    legend = add(QgsLayoutItemLegend(layout), 232, 25, 60, 160)
    legend.setLinkedMap(view)
    legend.setLegendFilterByMapEnabled(True)
    for part, size in [(QgsLegendStyle.Style.Subgroup, 11), (QgsLegendStyle.Style.SymbolLabel, 10)]:
        legend.rstyle(part).setTextFormat(_lettering(size))

    bar = add(QgsLayoutItemScaleBar(layout), 234, 205, 50, 12)
    bar.setLinkedMap(view)
    bar.setStyle("Line Ticks Up")
    bar.applyDefaultSize(Qgis.DistanceUnit.Kilometers)
    bar.setNumberOfSegmentsLeft(0)
    bar.setSegmentSizeMode(Qgis.ScaleBarSegmentSizeMode.FitWidth)
    bar.setMinimumBarWidth(20)
    bar.setMaximumBarWidth(48)
    bar.setHeight(1.5)
    bar.setTextFormat(_lettering(9))

    if not QgsLayoutExporter(layout).renderPageToImage(0, dpi=_DPI).save(str(path)):
        raise RuntimeError(f"{path} could not be written.")


def _lettering(points: float) -> QgsTextFormat:
    lettering = QgsTextFormat()
    lettering.setSize(points)
    return lettering
