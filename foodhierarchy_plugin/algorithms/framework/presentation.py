"""Outputs in the project: their styles, aliases and order."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from qgis.core import (
    Qgis,
    QgsLayerTreeLayer,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsVectorLayer,
)
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QThread

from foodhierarchy_plugin.algorithms.framework import suggestions
from foodhierarchy_plugin.algorithms.framework.claims import Place, place_of_layer
from foodhierarchy_plugin.layers.output import Output, Style

# Above tables come polygons, then lines, then points, so that none hides another.
_HEIGHTS = {Qgis.GeometryType.Polygon: 1, Qgis.GeometryType.Line: 2, Qgis.GeometryType.Point: 3}
# QGIS keeps only the C++ half of a post-processor, and does nothing if Python has dropped the other.
_alive: set[_Presenter] = set()


class _Look(NamedTuple):
    """An output without its rows."""

    style: Style | None
    link: Style | None
    hidden: bool
    aliases: Mapping[str, str]
    origin: tuple[str, str]


class _Presenter(QgsProcessingLayerPostProcessorInterface):
    def __init__(self, look: _Look) -> None:
        super().__init__()
        self.look = look

    def postProcessLayer(
        self, layer: QgsVectorLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        _set_aliases(layer, self.look.aliases)
        suggestions.mark(layer, *self.look.origin)
        if self.look.link:
            self.look.link(layer)
        if self.look.style and layer.isSpatial():
            self.look.style(layer)
            layer.triggerRepaint()
        node = layer.project() and layer.project().layerTreeRoot().findLayer(layer)
        if node and self.look.hidden:
            node.setItemVisibilityChecked(False)
            node.setExpanded(False)
        elif node and layer.isSpatial() and Qgis.versionInt() < 34400:
            _lift(node)


def present(context: QgsProcessingContext, identifier: str, output: Output, origin: tuple[str, str]) -> None:
    """`origin` names the algorithm and its output."""
    aliases = {field.name(): field.alias() for field in output.fields(None)[0]}
    # A scratch layer that never opens may still be the next step's input.
    if scratch := context.temporaryLayerStore().mapLayer(identifier):
        _set_aliases(scratch, aliases)
    if context.willLoadLayerOnCompletion(identifier):
        details = context.layerToLoadOnCompletionDetails(identifier)
        _attach(details, _Look(output.style, output.link, output.hidden, aliases, origin))
        details.layerSortKey = 2 * _HEIGHTS.get(output.rows.geometry_type, 0) + (not output.hidden)


def move(context: QgsProcessingContext, old: str, new: str) -> None:
    """A layer that is to open has been moved."""
    layers = context.layersToLoadOnCompletion()
    if old not in layers or old == new:
        return
    details = layers.pop(old)
    moved = QgsProcessingContext.LayerDetails(details.name, details.project, details.outputName, details.layerTypeHint)
    moved.groupName, moved.layerSortKey = details.groupName, details.layerSortKey
    # QGIS deletes the post-processor of a layer that leaves the list.
    if isinstance(presenter := details.postProcessor(), _Presenter):
        _attach(moved, presenter.look)
    context.setLayersToLoadOnCompletion({**layers, new: moved})


def reload(context: QgsProcessingContext, replaced: Sequence[Place]) -> None:
    """A layer in the project would go on reading a replaced file by its old fields, and so show the wrong columns."""
    project = context.project()
    if not (replaced and project and project.thread() == QThread.currentThread()):
        return
    for layer in project.mapLayers().values():
        is_vector = isinstance(layer, QgsVectorLayer) and not layer.isEditable()
        if is_vector and any(place.overwrites(place_of_layer(layer)) for place in replaced):
            layer.reload()
            layer.triggerRepaint()


def _attach(details: QgsProcessingContext.LayerDetails, look: _Look) -> None:
    presenter = _Presenter(look)
    # A context deletes its post-processors when it ends, whether or not they ran.
    _alive.difference_update([old for old in _alive.copy() if sip.isdeleted(old)])
    _alive.add(presenter)
    details.setPostProcessor(presenter)


def _lift(node: QgsLayerTreeLayer) -> None:
    """QGIS 3.40 puts results in reverse order above the active layer, which after a run is the lowest."""
    group, height = node.parent(), _HEIGHTS.get(node.layer().geometryType(), 0)
    for place, other in enumerate(group.children()):
        layer = other.layer() if isinstance(other, QgsLayerTreeLayer) else None
        if other is node:
            return
        if not isinstance(layer, QgsVectorLayer) or _HEIGHTS.get(layer.geometryType(), 0) <= height:
            group.insertChildNode(place, node.clone())
            group.removeChildNode(node)
            return


def _set_aliases(layer: QgsVectorLayer, aliases: Mapping[str, str]) -> None:
    for name, alias in aliases.items():
        layer.setFieldAlias(layer.fields().lookupField(name), alias)
