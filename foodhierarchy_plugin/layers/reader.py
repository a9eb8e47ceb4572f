"""The one reader. QGIS supplies the rows, except that delimited text and spreadsheets are read as people save them."""

from __future__ import annotations

import locale
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from qgis.core import (
    QgsFeature,
    QgsFeatureRequest,
    QgsField,
    QgsFields,
    QgsProcessingFeatureSource,
    QgsProviderRegistry,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QMetaType

from foodhierarchy_plugin.core.errors import InputError, examples
from foodhierarchy_plugin.core.progress import Progress
from foodhierarchy_plugin.core.tables import formulas, sheets, values
from foodhierarchy_plugin.layers.coordinates import located
from foodhierarchy_plugin.layers.fetching import fetch
from foodhierarchy_plugin.layers.irregular import regular
from foodhierarchy_plugin.layers.sources import has_added_fields, name_of, ogr_parts
from foodhierarchy_plugin.layers.table import MOST_FEATURES, Table, plain

MOST_TEXT_BYTES = 1_000_000_000
_HEAD_ROWS = 200
_DELIMITED_TEXT = "Delimited text file"
_UNNAMED = re.compile(r"field_?\d+", re.IGNORECASE)
_SET_ENCODING = (
    "Save the file as UTF-8 (in Excel, “CSV UTF-8”), or add it to the project and choose its encoding under "
    "Layer Properties > Source, such as windows-1252 or GBK."
)


def read(
    source: QgsProcessingFeatureSource,
    layer: QgsVectorLayer,
    only: Sequence[str] | None,
    progress: Progress,
    is_part: bool = False,
) -> Table:
    """Every row of a source, which `is_part` of its layer if a selection or the like narrows it.

    With `only`, other fields may not be fetched and then read as NULL.
    """
    table = Table(name_of(layer), source.fields(), [], source.sourceCrs(), source.wkbType())
    storage = layer.storageType()
    if storage == "CSV" and not ogr_parts(layer).get("vsiPrefix") and _path(layer).is_file():
        rows = _delimited(table, source, layer, progress, is_part or bool(layer.subsetString()))
        return located(rows, is_text=not layer.isModified())
    if storage in ("XLSX", "ODS") and not layer.isModified():
        return located(_spreadsheet(table, source, layer, progress))
    table = regular(fetch(table, source, layer, only, progress), layer)
    if storage in ("ESRI Shapefile", "GeoJSON", "MapInfo File", "CSV", _DELIMITED_TEXT):
        _check_decoded(table)
    return located(_tidied(table, ".csv") if storage in ("CSV", _DELIMITED_TEXT) else table)


def _delimited(
    table: Table, source: QgsProcessingFeatureSource, layer: QgsVectorLayer, progress: Progress, is_part: bool
) -> Table:
    """GDAL takes the separator and the header from the first line, so a title or a comma there misleads it."""
    text = _decoded(_path(layer), layer.dataProvider().encoding(), table.name)
    # Counted before it is parsed, which takes far more memory.
    if text.count("\n") > MOST_FEATURES + _HEAD_ROWS:
        raise InputError(f"“{table.name}” has more than {MOST_FEATURES:,} rows. Keep those of the study region.")
    separator = sheets.separator(text)
    rows = sheets.records(text, separator, table.name)
    sheet = sheets.locate(rows)
    sheets.check_widths(rows, sheet, table.name)
    table.point_may_group = separator == ";"
    typed = table.text_fields != table.field_names
    if typed or layer.isSpatial() or layer.isModified() or has_added_fields(layer):
        return _tidied(fetch(table, source, layer, None, progress), ".csv")
    if is_part:
        # GDAL numbers the lines that are not blank from 1, after the first if it takes that for a header.
        first = len(rows) - _unfiltered(layer).featureCount()
        if first not in (0, 1):
            raise InputError(f"QGIS misreads “{table.name}”. Clear its selection and filter, or save it anew.")
        chosen = {feature.id() - 1 + first for feature in fetch(table, source, layer, None, progress).features}
        sheet = sheet._replace(body=[index for index in sheet.body if index in chosen])
    return _rebuilt(table, rows, sheet, ".csv", progress)


def _spreadsheet(table: Table, source: QgsProcessingFeatureSource, layer: QgsVectorLayer, progress: Progress) -> Table:
    """GDAL looks for a header only in the first row, and only if the row below holds a number."""
    suffix = f".{layer.storageType().lower()}"
    fetch(table, source, layer, None, progress)
    table.point_may_group = True
    if not ogr_parts(layer).get("layerName") and len(tabs := layer.dataProvider().subLayers()) > 1:
        table.name += f", first of its {len(tabs)} sheets"
    unfiltered = _unfiltered(layer)
    first_row = ["" if _UNNAMED.fullmatch(name) else name for name in unfiltered.fields().names()]

    def rows_of(features: Iterable[QgsFeature]) -> list[list[str]]:
        return [first_row, *map(_texts, features)]

    if sheets.locate(rows_of(unfiltered.getFeatures(QgsFeatureRequest().setLimit(_HEAD_ROWS)))).header == 0:
        return _tidied(table, suffix)
    features = list(unfiltered.getFeatures())
    rows = rows_of(features)
    sheet = sheets.locate(rows)
    chosen = {feature.id() for feature in table.features}
    sheet = sheet._replace(body=[index for index in sheet.body if features[index - 1].id() in chosen])
    return _rebuilt(table, rows, sheet, suffix, progress)


def _rebuilt(table: Table, rows: Sequence[sheets.Row], sheet: sheets.Sheet, suffix: str, progress: Progress) -> Table:
    """The table with the sheet's own columns, as text."""
    columns = [column for column, name in enumerate(sheet.names) if name]
    fields, features, padding = QgsFields(), [], [""] * len(sheet.names)
    for column in columns:
        fields.append(QgsField(formulas.restored(sheet.names[column], suffix), QMetaType.Type.QString))
    for number, index in enumerate(sheet.body):
        row, feature = [*rows[index], *padding], QgsFeature(fields, index)
        cells = [row[column] or None for column in columns]
        feature.setAttributes([formulas.restored(cell, suffix) for cell in cells] if "'" in "".join(row) else cells)
        features.append(feature)
        if not number & 0x1FFF:
            progress(number / len(sheet.body))
    same_columns = len(table.field_names) == len(sheet.names)
    shown_as = dict(zip(table.field_names, sheet.names)) if same_columns else {}
    return replace(table, fields=fields, features=features, shown_as=shown_as)


def _texts(row: QgsFeature) -> list[str]:
    return [cell if isinstance(cell, str) else values.text(plain(cell)) or "" for cell in row.attributes()]


def _tidied(table: Table, suffix: str) -> Table:
    """Without empty rows, and with text as it was before our writer guarded it."""
    guarded = table.text_fields if suffix in formulas.FORMATS else []
    for field in guarded:
        for feature, cell in zip(table.features, table.cells(field)):
            if (restored := formulas.restored(cell, suffix)) is not cell:
                feature.setAttribute(table.index(field), restored)
    filled = (row for row in table.features if row.hasGeometry() or not sheets.is_empty(_texts(row)))
    features = list(filled)
    footers = sheets.footers(features, _texts)
    return replace(table, features=features[: len(features) - footers])


def _decoded(path: Path, encoding: str, name: str) -> str:
    if path.stat().st_size > MOST_TEXT_BYTES:
        raise InputError(f"“{name}” is larger than {MOST_TEXT_BYTES // 10**9} GB. Keep the rows of the study region.")
    try:
        return path.read_text(_codec(encoding or "UTF-8")).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InputError(f"“{name}” is not text in the encoding {encoding} ({error}). {_SET_ENCODING}") from None


def _codec(encoding: str) -> str:
    """Python's name for an encoding that QGIS offers."""
    if encoding != "System":
        return encoding.replace("windows-", "cp").removeprefix("x-")
    # QGIS runs Python in UTF-8 mode, in which the default is no longer the system's.
    return locale.getencoding() if sys.version_info >= (3, 11) else locale.getdefaultlocale()[1] or "UTF-8"


def _check_decoded(table: Table) -> None:
    """QGIS puts the replacement character wherever bytes do not fit a layer's encoding."""
    for field in table.field_names:
        cells = [field, *(table.cells(field) if field in table.text_fields else [])]
        if damaged := [cell.replace("\ufffd", "?") for cell in cells if isinstance(cell, str) and "\ufffd" in cell]:
            raise InputError(
                f"“{table.name}” has text that does not fit its encoding: {examples(damaged)}. {_SET_ENCODING}"
            )


def _path(layer: QgsVectorLayer) -> Path:
    return Path(ogr_parts(layer)["path"])


def _unfiltered(layer: QgsVectorLayer) -> QgsVectorLayer:
    uri = QgsProviderRegistry.instance().encodeUri("ogr", {**ogr_parts(layer), "subset": ""})
    return QgsVectorLayer(uri, "", "ogr", QgsVectorLayer.LayerOptions(loadDefaultStyle=False))
