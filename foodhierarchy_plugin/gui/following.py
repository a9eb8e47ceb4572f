"""Which layer and classifier the dock shows, as layers come, change and go."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import QgsMapLayer, QgsProject, QgsVectorLayer
from qgis.PyQt.QtCore import QObject, pyqtSignal

from foodhierarchy_plugin.core.classify import storage
from foodhierarchy_plugin.layers import classifier_link


class Following(QObject):
    """Signals are connected to methods only, so that Qt cuts them when the plugin is unloaded."""

    switched = pyqtSignal()
    """To another layer or classifier."""
    edited = pyqtSignal()
    selected = pyqtSignal()
    listed = pyqtSignal()
    """The layers on offer have changed."""

    def __init__(self, iface: Any, parent: QObject) -> None:
        super().__init__(parent)
        self.layer: QgsVectorLayer | None = None
        self.path: Path | None = None
        self._opened: Path | None = None
        self._opened_fields: list[str] = []
        self._iface, self._project = iface, QgsProject.instance()
        self._watch(list(self._project.mapLayers().values()))
        self._project.layersAdded.connect(self._watch)
        self._project.layersRemoved.connect(self._after_removal)
        self._project.layerWillBeRemoved[str].connect(self._before_removal)
        self._project.cleared.connect(self._close_file)
        iface.currentLayerChanged.connect(self.follow)
        self.follow(iface.activeLayer())

    def layers(self) -> list[QgsVectorLayer]:
        return [layer for layer in self._project.mapLayers().values() if self._is_offered(layer)]

    def follow(self, layer: QgsMapLayer | None) -> None:
        """Any other kind of layer leaves the dock as it is, so that it can be read beside the accessibility map."""
        if layer is not self.layer and self._is_offered(layer):
            self._switch(layer, classifier_link.classifier_of(layer) or (self._opened if self._fits(layer) else None))

    def open_file(self, path: Path) -> None:
        """For the layer in view if it has the fields, or else for another that has, or for none."""
        self._opened_fields = [attribute["name"] for attribute in storage.read_header(str(path))["attributes"]]
        self._opened = classifier_link.keep_classifier(path.read_bytes())
        layer = next(filter(self._fits, [self._iface.activeLayer(), self.layer, *self.layers()]), None)
        self._switch(layer, self._opened)
        if layer and classifier_link.is_classified(layer) and not classifier_link.classifier_of(layer):
            classifier_link.link_classifier(layer, path.read_bytes())
            self._project.setDirty()

    def _is_offered(self, layer: QgsMapLayer | None) -> bool:
        return isinstance(layer, QgsVectorLayer) and (classifier_link.is_classified(layer) or self._fits(layer))

    def _fits(self, layer: Any) -> bool:
        return (
            bool(self._opened)
            and isinstance(layer, QgsVectorLayer)
            and all(layer.fields().lookupField(name) >= 0 for name in self._opened_fields)
        )

    def _switch(self, layer: QgsVectorLayer | None, path: Path | None) -> None:
        for signal, slot in self._links():
            signal.disconnect(slot)
        self.layer, self.path = layer, path
        for signal, slot in self._links():
            signal.connect(slot)
        self.listed.emit()
        self.switched.emit()

    def _links(self) -> list[tuple[Any, Any]]:
        if self.layer is None:
            return []
        layer = self.layer
        changes = (layer.dataChanged, layer.layerModified, layer.editingStopped, layer.updatedFields)
        return [
            (layer.selectionChanged, self.selected),
            *((signal, self.edited) for signal in (*changes, layer.subsetStringChanged)),
        ]

    def _watch(self, layers: list[QgsMapLayer]) -> None:
        for layer in layers:
            # A run links its classifier to the layer only after adding that to the project.
            layer.customPropertyChanged.connect(self._property_changed)
            layer.nameChanged.connect(self.listed)
        self.listed.emit()
        if self.layer is None:
            self.follow(next(filter(self._is_offered, layers), None))

    def _property_changed(self, key: str) -> None:
        if key == classifier_link.CLASSIFIER_PROPERTY and self._is_offered(self.sender()):
            self._switch(self.sender(), classifier_link.classifier_of(self.sender()))

    def _before_removal(self, layer_id: str) -> None:
        if self.layer is not None and self.layer.id() == layer_id:
            self._switch(None, self._opened)

    def _after_removal(self) -> None:
        self.listed.emit()
        if self.layer is None:
            self.follow(next(iter(self.layers()), None))

    def _close_file(self) -> None:
        self._opened = None
        self._switch(None, None)
