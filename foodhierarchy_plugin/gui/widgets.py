"""Small widgets that give way in a narrow dock, and show users' text as text."""

from __future__ import annotations

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QComboBox, QLabel, QPushButton, QSizePolicy, QToolButton, QVBoxLayout, QWidget


def label(text: str = "", bold: bool = False) -> QLabel:
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(True)
    widget.setMinimumWidth(1)
    if bold:
        widget.setStyleSheet("font-weight: bold")
    return widget


def combo(purpose: str) -> QComboBox:
    widget = QComboBox(toolTip=purpose, accessibleName=purpose)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    widget.setMinimumContentsLength(5)
    widget.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return widget


def refill(widget: QComboBox, entries: list[tuple[str, object]]) -> None:
    """Keeps the choice where it is still offered."""
    chosen = widget.currentData()
    widget.clear()
    for text, value in entries:
        widget.addItem(text, value)
    widget.setCurrentIndex(max(widget.findData(chosen), 0))


def tool(icon: str, purpose: str) -> QToolButton:
    return QToolButton(icon=QgsApplication.getThemeIcon(icon), toolTip=purpose, accessibleName=purpose, autoRaise=True)


class Notice(QWidget):
    """Takes the place of what cannot be shown yet, and says what to do next."""

    def __init__(self, text: str = "") -> None:
        super().__init__()
        self.label = label(text)
        self.label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._layout = QVBoxLayout(self)
        self._layout.setSpacing(12)
        self._layout.addStretch(1)
        self._layout.addWidget(self.label)
        self._layout.addStretch(2)

    def add_button(self, text: str) -> QPushButton:
        button = QPushButton(text)
        self._layout.insertWidget(self._layout.count() - 1, button, alignment=Qt.AlignmentFlag.AlignHCenter)
        return button
