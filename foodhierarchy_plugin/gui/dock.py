"""The SHAP dock. It is empty until first shown, so that QGIS starts no slower."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from qgis.gui import QgsDockWidget
from qgis.PyQt.QtCore import QEvent, pyqtSignal

from foodhierarchy_plugin.gui import widgets
from foodhierarchy_plugin.runtime import libraries
from foodhierarchy_plugin.translation import tr

if TYPE_CHECKING:
    from foodhierarchy_plugin.gui.panel import Panel


def missing_text() -> str:
    return tr("Needs about 1 GB of libraries: {}.").format(", ".join(libraries.missing()))


class Dock(QgsDockWidget):
    install_wanted = pyqtSignal()

    def __init__(self, iface: Any) -> None:
        super().__init__(tr("Explain Levels (SHAP)"), iface.mainWindow())
        self.setObjectName("FoodHierarchyDock")
        self.panel: Panel | None = None
        self._iface = iface
        self.setWidget(widgets.Notice())

    def showEvent(self, event: QEvent) -> None:
        self.fill()
        super().showEvent(event)

    def fill(self) -> None:
        if self.panel:
            return
        self.widget().deleteLater()
        if libraries.missing():
            content = widgets.Notice(missing_text())
            content.add_button(tr("Install libraries")).clicked.connect(self.install_wanted)
        else:
            from foodhierarchy_plugin.gui.panel import Panel

            content = self.panel = Panel(self._iface)
        self.setWidget(content)
        content.show()
