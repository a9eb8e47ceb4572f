"""Layers from literals and back, for tests."""

import re
import subprocess

import numpy as np
from qgis.core import (
    QgsFeature,
    QgsField,
    QgsGeometry,
    QgsProcessingFeedback,
    QgsVariantUtils,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QMetaType

from foodhierarchy_plugin import about
from scripts.bench.harness import SHARED_DATA
from scripts.in_process import run

__all__ = ["SHARED_DATA", "Log", "column", "layer", "opened", "run"]

_TYPES = {
    bool: QMetaType.Type.Bool,
    int: QMetaType.Type.LongLong,
    float: QMetaType.Type.Double,
    str: QMetaType.Type.QString,
}


def layer(shapes=None, crs="EPSG:32610", title="test layer", **columns):
    """A scratch layer. A shape is (x, y), a list of them (a line), WKT or None. No shapes make a plain table."""
    geometries = [_geometry(shape) for shape in shapes] if shapes is not None else None
    kinds = [QgsWkbTypes.displayString(shape.wkbType()) for shape in geometries or [] if not shape.isNull()]
    kind = "None" if geometries is None else (kinds or ["Point"])[0]
    result = QgsVectorLayer(f"{kind}?crs={crs}", title, "memory")
    columns = {name: [_plain(value) for value in cells] for name, cells in columns.items()}
    for name, cells in columns.items():
        types = {type(value) for value in cells if value is not None} or {str}
        result.dataProvider().addAttributes([QgsField(name, _TYPES[float if float in types else types.pop()])])
    result.updateFields()
    features = []
    for row in range(len(geometries if geometries is not None else next(iter(columns.values())))):
        feature = QgsFeature(result.fields())
        feature.setAttributes([cells[row] for cells in columns.values()])
        if geometries is not None:
            feature.setGeometry(geometries[row])
        features.append(feature)
    assert result.dataProvider().addFeatures(features)[0]
    return result


def opened(source):
    return source if isinstance(source, QgsVectorLayer) else QgsVectorLayer(str(source))


def saved(folder, suffix="gpkg", **layers):
    """Each layer as a file, for a process of its own."""
    return {
        name: run("native:savefeatures", INPUT=rows, OUTPUT=folder / f"{name}.{suffix}")["OUTPUT"]
        for name, rows in layers.items()
    }


def column(source, name):
    """A field of a layer or file, with None for NULL."""
    source = opened(source)
    return [None if QgsVariantUtils.isNull(feature[name]) else feature[name] for feature in source.getFeatures()]


class Log(QgsProcessingFeedback):
    """Feedback that keeps what was said."""

    def __init__(self):
        super().__init__()
        self.infos, self.warnings = [], []

    def pushInfo(self, text):
        self.infos.append(text)

    def pushWarning(self, text):
        self.warnings.append(text)

    @property
    def text(self):
        return "\n".join(self.infos + self.warnings)


def _plain(value):
    return value.item() if isinstance(value, np.generic) else value


def _geometry(shape):
    if shape is None:
        return QgsGeometry()
    if isinstance(shape, str):
        return QgsGeometry.fromWkt(shape)
    coordinates = ", ".join(f"{x!r} {y!r}" for x, y in np.array(shape, dtype=float).reshape(-1, 2).tolist())
    return QgsGeometry.fromWkt(f"{'Point' if np.ndim(shape) == 1 else 'LineString'} ({coordinates})")


def code_blocks(page, language):
    """The code of a page under docs/, joined."""
    text = (about.ROOT / "docs" / page).read_text(encoding="utf-8")
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))


def run_commands(page, headless, folder):
    done = subprocess.run(
        ["sh", "-ec", code_blocks(page, "sh")], cwd=folder, env=headless.environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
