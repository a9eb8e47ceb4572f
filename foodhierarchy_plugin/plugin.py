"""The object that QGIS loads, with or without a window."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsApplication

from foodhierarchy_plugin.provider import Provider
from foodhierarchy_plugin.runtime import worker


class FoodHierarchyPlugin:
    def __init__(self, iface: Any) -> None:
        self.iface = iface
        self.provider: Provider | None = None

    def initProcessing(self) -> None:
        if self.provider is None:
            self.provider = Provider()
            QgsApplication.processingRegistry().addProvider(self.provider)
            self.provider.refreshAlgorithms()  # adds the models

    def initGui(self) -> None:
        self.initProcessing()

    def unload(self) -> None:
        if self.provider is not None:
            QgsApplication.processingRegistry().removeProvider(self.provider)
            self.provider = None
        worker.stop_all()
