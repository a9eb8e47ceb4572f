"""The one reader: a layer's rows held in memory, with its columns as arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFeatureRequest,
    QgsFields,
    QgsGeometry,
    QgsProcessingFeatureSource,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QDate, QDateTime, Qt, QTime

from foodhierarchy_plugin.core import values
from foodhierarchy_plugin.core.errors import InputError, examples
from foodhierarchy_plugin.core.progress import Progress

MOST_FEATURES = 5_000_000
_PLAIN_TYPES = {int, float, str, bool, type(None)}


@dataclass
class Table:
    name: str
    fields: QgsFields
    features: list[QgsFeature]
    crs: QgsCoordinateReferenceSystem
    wkb_type: Qgis.WkbType
    why_no_geometry: str = ""

    def __len__(self) -> int:
        return len(self.features)

    @property
    def field_names(self) -> list[str]:
        return self.fields.names()

    @property
    def geometry_type(self) -> Qgis.GeometryType:
        return QgsWkbTypes.geometryType(self.wkb_type)

    def label(self, field: str) -> str:
        """How messages name a field."""
        return f"Field “{field}” of “{self.name}”"

    def has(self, field: str) -> bool:
        return self.fields.lookupField(field) >= 0

    def index(self, field: str) -> int:
        index = self.fields.lookupField(field)
        if index < 0:
            raise InputError(f"“{self.name}” has no field “{field}”. Choose one of {examples(self.field_names, 20)}.")
        return index

    def cells(self, field: str) -> list[Any]:
        """A column as Python values, with None for NULL."""
        index = self.index(field)
        raw = [feature.attribute(index) for feature in self.features]
        return [value if type(value) in _PLAIN_TYPES else _plain(value) for value in raw]

    def numbers(self, field: str) -> np.ndarray:
        return values.numbers(self.cells(field), self.label(field))

    def texts(self, field: str) -> np.ndarray:
        return values.texts(self.cells(field))

    def categories(self, field: str) -> np.ndarray:
        return values.categories(self.cells(field))

    def inferred(self, field: str) -> np.ndarray:
        return values.inferred(self.cells(field), self.label(field))

    def geometries(self) -> list[QgsGeometry]:
        return [feature.geometry() for feature in self.features]

    def take(self, rows: Sequence[int] | np.ndarray) -> Table:
        return replace(self, features=[self.features[row] for row in rows])


def read(source: QgsProcessingFeatureSource, only: Sequence[str] | None, progress: Progress) -> Table:
    """Every row of a source. With `only`, other fields may not be fetched and then read as NULL."""
    table = Table(source.sourceName(), source.fields(), [], source.sourceCrs(), source.wkbType())
    count = source.featureCount()
    if count > MOST_FEATURES:
        raise InputError(
            f"“{table.name}” has {count:,} features, and the limit is {MOST_FEATURES:,}. Clip it to the study region."
        )
    request = QgsFeatureRequest()
    if only is not None and table.wkb_type != Qgis.WkbType.NoGeometry:
        request.setSubsetOfAttributes([table.fields.lookupField(field) for field in only if table.has(field)])
    # Invalid polygons are repaired where they are used, so that no row is dropped.
    for feature in source.getFeatures(request, Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks):
        table.features.append(feature)
        if not len(table.features) & 0x1FFF:
            progress(len(table.features) / max(count, len(table.features)))
    return table


def _plain(value: Any) -> Any:
    # NULL is a QVariant on Qt 5.
    if hasattr(value, "isNull") and value.isNull():
        return None
    if isinstance(value, (QDate, QDateTime, QTime)):
        return value.toString(Qt.DateFormat.ISODate)
    return str(value)
