"""Enough of QGIS's window to hold the plugin's dock, for tests and benchmarks. The parts are QGIS's real widgets."""

from __future__ import annotations

import time
from typing import Any, Callable

from qgis.core import QgsMapLayer, QgsProcessingContext, QgsProject, QgsVectorLayer
from qgis.gui import QgsMessageBar
from qgis.PyQt.QtCore import QCoreApplication, QEventLoop, pyqtSignal
from qgis.PyQt.QtWidgets import QAction, QMainWindow, QMenu

from scripts import in_process


class Window(QMainWindow):
    """Stands for `iface`."""

    currentLayerChanged = pyqtSignal(QgsMapLayer)

    def __init__(self) -> None:
        super().__init__()
        self._active = ""
        self._plugins = self.menuBar().addMenu("Plugins")
        self._select = QAction(self, checkable=True)
        self.setCentralWidget(QgsMessageBar())
        self.resize(1200, 900)
        self.show()

    def mainWindow(self) -> QMainWindow:
        return self

    def pluginMenu(self) -> QMenu:
        return self._plugins

    def messageBar(self) -> QgsMessageBar:
        return self.centralWidget()

    def actionSelect(self) -> QAction:
        return self._select

    def activeLayer(self) -> QgsMapLayer | None:
        return QgsProject.instance().mapLayer(self._active)

    def setActiveLayer(self, layer: QgsMapLayer) -> None:
        self._active = layer.id()
        self.currentLayerChanged.emit(layer)


def wait(done: Callable[[], Any], seconds: float = 60) -> None:
    """Keep the window alive until `done()`."""
    deadline = time.monotonic() + seconds
    while True:
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.AllEvents)
        if done():
            return
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.002)


def run_and_open(algorithm: str, **parameters: Any) -> dict[str, Any]:
    """As from the toolbox. In the results, each output that opened is its layer in the project."""
    in_process.start()
    import processing

    project, context = QgsProject.instance(), QgsProcessingContext()
    context.setProject(project)
    given = {
        name: value if isinstance(value, (QgsVectorLayer, list)) else str(value) for name, value in parameters.items()
    }
    results = processing.runAndLoadResults(f"foodhierarchy:{algorithm}", given, context=context)
    layers = {key: layer for layer in project.mapLayers().values() for key in (layer.id(), layer.source())}
    return {name: layers.get(value, value) if isinstance(value, str) else value for name, value in results.items()}
