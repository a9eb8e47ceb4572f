"""The dock's three tabs: their choices, and the view that those ask for."""

from __future__ import annotations

import functools
import html
from typing import TYPE_CHECKING, Any, Callable

import numpy as np
from qgis.core import QgsVectorLayer
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QComboBox, QGridLayout, QStackedWidget, QVBoxLayout, QWidget

from foodhierarchy_plugin.core.classify import kinds
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.gui import views, widgets
from foodhierarchy_plugin.gui.background import Task
from foodhierarchy_plugin.gui.chart_view import ChartView
from foodhierarchy_plugin.gui.subject import Subject
from foodhierarchy_plugin.reports import words
from foodhierarchy_plugin.translation import tr

if TYPE_CHECKING:
    from foodhierarchy_plugin.reports.picture import Picture, Spot

Request = Callable[[Task], views.View]


class Tab(QWidget):
    changed = pyqtSignal()
    map_wanted = pyqtSignal(str, int, int)
    """With a classifier, an attribute and the place of a level."""
    subject: Subject

    def __init__(self, clickable: bool) -> None:
        super().__init__()
        self.view: views.View | None = None
        self.controls = QGridLayout()
        self.headline, self.note = widgets.label(bold=True), widgets.label()
        self.chart = ChartView(lambda spot: f"<qt>{html.escape(self.describe(spot))}</qt>", clickable)
        self.chart.outdated.connect(self.changed)
        self.notice = widgets.Notice()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.chart)
        self._pages.addWidget(self.notice)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 6, 4, 4)
        layout.addLayout(self.controls)
        layout.addWidget(self.headline)
        layout.addWidget(self._pages, 1)
        layout.addWidget(self.note)

    def offer(self, subject: Subject) -> None:
        """Fill the choices."""
        self.subject = subject

    def request(self, layer: QgsVectorLayer | None) -> Request:
        """Raises InputError to say what the user has to do first."""
        raise NotImplementedError

    def describe(self, spot: Spot) -> str:
        raise NotImplementedError

    def present(self, view: views.View, picture: Picture, look: dict[str, Any]) -> None:
        self._set_words(view.headline, "\n".join([*(f"⚠ {warning}" for warning in view.warnings[:2]), view.note]))
        self.view = view
        self.chart.show_picture(picture, look)
        self._pages.setCurrentWidget(self.chart)

    def say(self, text: str) -> None:
        """In place of the chart."""
        self._set_words("", "")
        self.view = None
        self.chart.clear()
        self.notice.label.setText(text)
        # The chart's page has its size only once it has been the current one.
        self.chart.resize(self._pages.size())
        self._pages.setCurrentWidget(self.notice)

    def _set_words(self, headline: str, note: str) -> None:
        for label, text in [(self.headline, headline), (self.note, note)]:
            label.setText(text)
            label.setVisible(bool(text))

    def _choice(self, purpose: str, *cell: int) -> QComboBox:
        combo = widgets.combo(purpose)
        combo.activated.connect(self.changed)
        self.controls.addWidget(combo, *cell)
        return combo

    def _classifiers(self) -> list[tuple[str, object]]:
        return [(tr(kinds.title(kind)), kind) for kind in self.subject.header["classifiers"]]

    def _levels(self) -> list[tuple[str, object]]:
        levels = enumerate(self.subject.header["levels"])
        return [(tr("Level {}").format(level["number"]), place) for place, level in levels]


class ImportanceTab(Tab):
    def __init__(self) -> None:
        super().__init__(clickable=True)
        self.classifier = self._choice(tr("Classifier"), 0, 0)
        self.chart.clicked.connect(self._map)

    def offer(self, subject: Subject) -> None:
        super().offer(subject)
        widgets.refill(self.classifier, [(tr(kinds.title(kinds.MEAN)), kinds.MEAN), *self._classifiers()])

    def request(self, layer: QgsVectorLayer | None) -> Request:
        return functools.partial(views.importance, self.subject, kind=self.classifier.currentData())

    def describe(self, spot: Spot) -> str:
        attribute, place = spot["key"]
        return f"{self.subject.names[attribute]}, {self._levels()[place][0]}: {words.percent(spot['length'])}"

    def _map(self, key: tuple[int, int]) -> None:
        (attribute, place), kind = key, self.classifier.currentData()
        if kind == kinds.MEAN:
            # Their units differ, so SHAP values have no mean. Take the classifier that uses this attribute most.
            shares = self.subject.header["importance"]
            kind = max(self.subject.header["classifiers"], key=lambda kind: shares[kind][attribute][place])
        self.map_wanted.emit(kind, attribute, place)


class EffectTab(Tab):
    def __init__(self) -> None:
        super().__init__(clickable=True)
        self.classifier = self._choice(tr("Classifier"), 0, 0)
        self.level = self._choice(tr("Level"), 0, 1, 1, 2)
        self.attribute = self._choice(tr("Attribute"), 1, 0, 1, 2)
        self.map_button = widgets.tool("/mActionAddMap.svg", tr("Map this attribute's SHAP values"))
        self.controls.addWidget(self.map_button, 1, 2)
        self.map_button.clicked.connect(self._map)
        self.chart.clicked.connect(self._choose)

    def offer(self, subject: Subject) -> None:
        super().offer(subject)
        is_new = not self.level.count()
        widgets.refill(self.classifier, self._classifiers())
        widgets.refill(self.level, self._levels())
        if is_new:
            self.level.setCurrentIndex(self.level.count() - 1)
        order = np.argsort(-np.sum(subject.header["importance"][kinds.MEAN], axis=1), kind="stable")
        widgets.refill(self.attribute, [(subject.names[index], subject.fields[index]) for index in order])

    def point_at(self, kind: str, attribute: int, place: int) -> None:
        self.classifier.setCurrentIndex(self.classifier.findData(kind))
        self.attribute.setCurrentIndex(self.attribute.findData(self.subject.fields[attribute]))
        self.level.setCurrentIndex(place)

    def request(self, layer: QgsVectorLayer | None) -> Request:
        _need(layer)
        kind, attribute, place = self._chosen()
        return functools.partial(views.effect, self.subject, kind=kind, place=place, attribute=attribute)

    def describe(self, spot: Spot) -> str:
        return self.subject.names[spot["key"]]

    def _chosen(self) -> tuple[str, int, int]:
        attribute = self.subject.fields.index(self.attribute.currentData())
        return self.classifier.currentData(), attribute, self.level.currentData()

    def _choose(self, attribute: int) -> None:
        self.attribute.setCurrentIndex(self.attribute.findData(self.subject.fields[attribute]))
        self.changed.emit()

    def _map(self) -> None:
        self.map_wanted.emit(*self._chosen())


class WhyTab(Tab):
    def __init__(self) -> None:
        super().__init__(clickable=False)
        self.level = self._choice(tr("The level to explain"), 0, 0)
        self.pick_button = widgets.tool("/mActionSelectRectangle.svg", tr("Select a retailer on the map"))
        self.controls.addWidget(self.pick_button, 0, 1)

    def offer(self, subject: Subject) -> None:
        super().offer(subject)
        widgets.refill(self.level, [(tr("Its own level"), -1), *self._levels()])

    def request(self, layer: QgsVectorLayer | None) -> Request:
        selected = _need(layer).selectedFeatureIds()
        if not selected:
            raise InputError(
                tr("Select a retailer on the map or in the attribute table. The button above starts the tool.")
            )
        subject, place = self.subject, self.level.currentData()

        def first_selected(task: Task) -> views.View:
            view = views.why(subject, task, min(selected), None if place < 0 else place)
            if len(selected) > 1:
                view.headline += " " + tr("(the first of {:,} selected)").format(len(selected))
            return view

        return first_selected

    def describe(self, spot: Spot) -> str:
        attribute = spot["key"][1]
        name = tr("The other attributes") if attribute is None else self.subject.names[attribute]
        return f"{name}: {spot['length']:+.3f}"


def _need(layer: QgsVectorLayer | None) -> QgsVectorLayer:
    if layer is None:
        raise InputError(tr("Add a layer of retailers with this classifier's fields, and choose it above."))
    return layer
