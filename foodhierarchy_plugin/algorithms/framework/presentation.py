"""Styles, aliases and the order of the outputs that open in the project."""

from __future__ import annotations

from collections.abc import Mapping

from qgis.core import (
    Qgis,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsVectorLayer,
)
from qgis.PyQt import sip

from foodhierarchy_plugin.algorithms.framework import suggestions
from foodhierarchy_plugin.layers.output import Output, Style

# Above tables come polygons, then lines, then points, so that none hides another.
_HEIGHTS = {Qgis.GeometryType.Polygon: 1, Qgis.GeometryType.Line: 2, Qgis.GeometryType.Point: 3}
# QGIS keeps only the C++ half of a post-processor, and does nothing if Python has dropped the other.
_alive: set[_Presenter] = set()


class _Presenter(QgsProcessingLayerPostProcessorInterface):
    """It keeps nothing of an output's rows."""

    def __init__(self, style: Style | None, hidden: bool, aliases: Mapping[str, str], origin: tuple[str, str]) -> None:
        super().__init__()
        self._style, self._hidden = style, hidden
        self._aliases = aliases
        self._origin = origin

    def copy(self) -> _Presenter:
        return _Presenter(self._style, self._hidden, self._aliases, self._origin)

    def postProcessLayer(
        self, layer: QgsVectorLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        _set_aliases(layer, self._aliases)
        suggestions.mark(layer, *self._origin)
        if self._style and layer.isSpatial():
            self._style(layer)
            layer.triggerRepaint()
        if self._hidden and layer.project() and (node := layer.project().layerTreeRoot().findLayer(layer)):
            node.setItemVisibilityChecked(False)
            node.setExpanded(False)


def present(context: QgsProcessingContext, identifier: str, output: Output, origin: tuple[str, str]) -> None:
    """`origin` names the algorithm and its output."""
    aliases = {field.name(): field.alias() for field in output.fields(None)[0]}
    # A scratch layer that never opens may still be the next step's input.
    if scratch := context.temporaryLayerStore().mapLayer(identifier):
        _set_aliases(scratch, aliases)
    if context.willLoadLayerOnCompletion(identifier):
        details = context.layerToLoadOnCompletionDetails(identifier)
        _attach(details, _Presenter(output.style, output.hidden, aliases, origin))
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
        _attach(moved, presenter.copy())
    context.setLayersToLoadOnCompletion({**layers, new: moved})


def _attach(details: QgsProcessingContext.LayerDetails, presenter: _Presenter) -> None:
    # A context deletes its post-processors when it ends, whether or not they ran.
    _alive.difference_update([old for old in _alive.copy() if sip.isdeleted(old)])
    _alive.add(presenter)
    details.setPostProcessor(presenter)


def _set_aliases(layer: QgsVectorLayer, aliases: Mapping[str, str]) -> None:
    for name, alias in aliases.items():
        layer.setFieldAlias(layer.fields().lookupField(name), alias)
