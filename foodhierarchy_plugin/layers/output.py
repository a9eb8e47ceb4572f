"""What an output layer holds: an input's rows, or new ones, with columns added."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Callable

import numpy as np
from qgis.core import QgsFeature, QgsField, QgsFields, QgsGeometry, QgsRasterLayer, QgsVectorLayer
from qgis.PyQt.QtCore import QMetaType

from foodhierarchy_plugin.core import earlier_results
from foodhierarchy_plugin.core.progress import Progress, silent
from foodhierarchy_plugin.layers.rows import blank_rows
from foodhierarchy_plugin.layers.table import Table

SHAPEFILE_NAME_LENGTH = 10
_BATCH = 4096
_TYPES = {
    "b": QMetaType.Type.Int,
    "i": QMetaType.Type.LongLong,
    "u": QMetaType.Type.LongLong,
    "f": QMetaType.Type.Double,
}

Style = Callable[[QgsVectorLayer], None]
RasterStyle = Callable[[QgsRasterLayer], None]


@dataclass
class Output:
    """Columns are arrays. NULL is NaN, None, or a masked cell of a `numpy.ma` array. Yes/no is written as 1/0."""

    rows: Table
    columns: Mapping[str, Any]
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Only those of `columns` are used."""
    style: Style | None = None
    hidden: bool = False
    """Whether it opens switched off, as a layer that only serves later steps."""
    link: Style | None = None
    """Applied on opening like the style, but to a table too."""
    shapes: Iterator[list[QgsGeometry]] | None = None
    """The rows' shapes, a few at a time, if all are too large to hold. They can be read once."""
    on_top: bool = False
    """Whether it opens above the run's other layers of its kind, as a few markers must among many dots."""

    def fields(self, name_length: int | None) -> tuple[QgsFields, dict[str, str]]:
        """The fields to write, and the new name of each input field that is stale or has a namesake."""
        added = {name.casefold() for name in self.columns}
        taken = added | {name[:name_length].casefold() for name in self.rows.field_names}
        fields, renamed, seen = QgsFields(), {}, set()
        stale = earlier_results.stale(self.rows.field_names, added)
        for kept in map(QgsField, self.rows.fields):
            if kept.name()[:name_length].casefold() in added or kept.name().casefold() in seen or kept.name() in stale:
                kept.setAlias(f"{kept.displayName()} (in the input)")
                renamed[kept.name()] = free_name(f"old_{kept.name()}", taken)
                kept.setName(renamed[kept.name()])
            seen.add(kept.name().casefold())
            fields.append(kept)
        for name, column in self.columns.items():
            new = QgsField(name, _TYPES.get(np.asanyarray(column).dtype.kind, QMetaType.Type.QString))
            new.setAlias(self.aliases.get(name, ""))
            fields.append(new)
        return fields, renamed

    def batches(self, progress: Progress = silent) -> Iterator[list[QgsFeature]]:
        arrays = [np.asanyarray(column) for column in self.columns.values()]
        if any(len(array) != len(self.rows) for array in arrays):
            raise ValueError("Every column needs one value for each row")
        kept = self.rows.fields.count()
        start = 0
        for shapes in self.shapes or ([] for _ in range(0, len(self.rows), _BATCH)):
            stop = start + (len(shapes) or _BATCH)
            features = list(map(QgsFeature, self.rows.features[start:stop]))
            for feature, shape in zip(features, shapes):
                feature.setGeometry(shape)
            _append(features, kept, [_cells(array[start:stop]) for array in arrays])
            start = stop
            yield features
            progress(min(stop / len(self.rows), 1))


def plain_table(columns: Mapping[str, Any], aliases: Mapping[str, str]) -> Output:
    """A table without geometry."""
    arrays = {name: np.asanyarray(column) for name, column in columns.items()}
    return Output(blank_rows(len(next(iter(arrays.values())))), arrays, aliases)


def as_integers(column: np.ndarray) -> np.ndarray:
    """Floats as a column of integers, with NULL for NaN."""
    return np.ma.masked_array(np.nan_to_num(column).round().astype(np.int64), np.isnan(column))


def free_name(wanted: str, taken: set[str]) -> str:
    """A short field name like `wanted`, which is then added to the case-folded names in `taken`."""
    suffixes = itertools.chain([""], map(str, itertools.count(2)))
    names = (wanted[: SHAPEFILE_NAME_LENGTH - len(suffix)] + suffix for suffix in suffixes)
    name = next(name for name in names if name.casefold() not in taken)
    taken.add(name.casefold())
    return name


def _append(features: list[QgsFeature], kept: int, columns: list[list[Any]]) -> None:
    if not kept:  # a whole row at once is four times as fast
        for feature, row in zip(features, zip(*columns)):
            feature.setAttributes(list(row))
        return
    for feature in features:
        feature.resizeAttributes(kept + len(columns))
    for index, column in enumerate(columns, kept):
        for feature, value in zip(features, column):
            if value is not None:
                feature.setAttribute(index, value)


def _cells(array: np.ndarray) -> list[Any]:
    if array.dtype.kind == "f":
        array = np.ma.masked_invalid(array)
    elif array.dtype.kind == "O":
        return [value if value == value else None for value in array.tolist()]
    return (array.astype(np.int8) if array.dtype.kind == "b" else array).tolist()
