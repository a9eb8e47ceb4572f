"""Styles and aliases for the outputs that open in the project."""

from __future__ import annotations

from collections.abc import Mapping

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsVectorLayer,
)
from qgis.PyQt import sip

from foodhierarchy_plugin.layers.output import Output, Style

# QGIS keeps only the C++ half of a post-processor, and does nothing if Python has dropped the other.
_alive: set[_Presenter] = set()


class _Presenter(QgsProcessingLayerPostProcessorInterface):
    def __init__(self, aliases: Mapping[str, str], style: Style | None) -> None:
        super().__init__()
        self._aliases = aliases
        self._style = style

    def postProcessLayer(
        self, layer: QgsVectorLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        _set_aliases(layer, self._aliases)
        if self._style and layer.isSpatial():
            self._style(layer)
            layer.triggerRepaint()


def present(context: QgsProcessingContext, identifier: str, output: Output) -> None:
    kept = {field.name(): field.alias() for field in output.rows.fields if field.name() not in output.columns}
    aliases = {**kept, **output.aliases}
    # A scratch layer that never opens may still be the next step's input.
    if scratch := context.temporaryLayerStore().mapLayer(identifier):
        _set_aliases(scratch, aliases)
    if context.willLoadLayerOnCompletion(identifier):
        # A context deletes its post-processors when it ends, whether or not they ran.
        _alive.difference_update([old for old in _alive.copy() if sip.isdeleted(old)])
        presenter = _Presenter(aliases, output.style)
        _alive.add(presenter)
        context.layerToLoadOnCompletionDetails(identifier).setPostProcessor(presenter)


def _set_aliases(layer: QgsVectorLayer, aliases: Mapping[str, str]) -> None:
    for name, alias in aliases.items():
        layer.setFieldAlias(layer.fields().lookupField(name), alias)
