"""The one writer. Outputs replace their targets only when all of them are complete."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from osgeo import gdal
from qgis.core import Qgis, QgsFeature, QgsFeatureSink, QgsField, QgsFields, QgsProcessingFeedback
from qgis.PyQt.QtCore import QMetaType

from foodhierarchy_plugin.algorithms.framework import presentation
from foodhierarchy_plugin.algorithms.framework.arguments import Arguments
from foodhierarchy_plugin.algorithms.framework.destinations import DatabaseTable, Draft
from foodhierarchy_plugin.algorithms.framework.outbox import Outbox
from foodhierarchy_plugin.core import threads
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.progress import Progress, part
from foodhierarchy_plugin.layers.coordinates import keeping_places
from foodhierarchy_plugin.layers.formula_guard import FormulaGuard
from foodhierarchy_plugin.layers.output import SHAPEFILE_NAME_LENGTH, Output, RasterStyle, free_name
from foodhierarchy_plugin.layers.rows import as_points, of_one_type
from foodhierarchy_plugin.layers.table import Table


class Delivery:
    def __init__(self, arguments: Arguments, feedback: QgsProcessingFeedback) -> None:
        self.layers: dict[str, Output] = {}
        self.files: dict[str, bytes] = {}
        self.raster_styles: dict[str, RasterStyle] = {}
        self._arguments = arguments
        self._algorithm = arguments.algorithm
        self._context = arguments.context
        self._feedback = feedback
        self._outbox = Outbox(arguments)

    def deliver(self, progress: Progress) -> dict[str, Any]:
        results = {}
        for name in filter(self._arguments.given, self.files):
            draft = self._outbox.open_file(name)
            draft.path.write_bytes(self.files[name])
            results[name] = str(draft.target)
        wanted = {name: self._outbox.open_layer(name) for name in filter(self._arguments.given, self.layers)}
        for done, (name, destination) in enumerate(wanted.items()):
            written = self._write(name, destination, part(progress, done / len(wanted), (done + 1) / len(wanted)))
            results[name] = destination.published_as(written) if destination else written
        progress(1)
        self._outbox.publish()
        for name, destination in wanted.items():
            if destination:
                self._outbox.open_afterwards(name, results[name])
            presentation.present(self._context, results[name], self.layers[name], (self._algorithm.name(), name))
        for name, style in self.raster_styles.items():
            self._outbox.open_afterwards(name, results[name])
            presentation.present_raster(self._context, results[name], style)
        return results

    def clean_up(self) -> None:
        self._outbox.discard()

    def _write(self, name: str, destination: Draft | DatabaseTable | None, progress: Progress) -> str:
        suffix = destination.path.suffix.lower() if isinstance(destination, Draft) else ""
        output = keeping_places(self.layers[name], suffix, self._context.transformContext(), self._feedback.pushWarning)
        if output.rows.wkb_type == Qgis.WkbType.Unknown:
            self._feedback.pushInfo(f"“{output.rows.name}” mixes kinds of shape, so each is written as its middle.")
            output = replace(output, rows=as_points(output.rows))
        if isinstance(destination, DatabaseTable):
            destination.has_geometry = output.rows.wkb_type != Qgis.WkbType.NoGeometry
            output = replace(output, rows=of_one_type(output.rows))
        fields, renamed = output.fields(SHAPEFILE_NAME_LENGTH if suffix == ".shp" else None)
        for old, new in renamed.items():
            self._feedback.pushInfo(
                f"The input's field “{old}” is kept as “{new}”, since a new result replaces it or takes its name."
            )
        definition = self._outbox.definition(name, destination)
        in_geopackage = suffix == ".gpkg" or (isinstance(destination, DatabaseTable) and destination.in_geopackage)
        guard = FormulaGuard(fields, suffix)
        options = _geopackage_options(output.rows, fields) if in_geopackage else []
        if suffix == ".geojson":
            options = ["AUTODETECT_JSON_STRINGS=NO"]  # or text that looks like JSON comes back rewritten
        # A table added to an existing GeoPackage takes its options from here, and a new file from the argument.
        # Left to itself, QGIS on Windows writes text in a code page that loses most scripts.
        definition.createOptions = {**definition.createOptions, "layerOptions": options, "fileEncoding": "UTF-8"}
        sink, identifier = self._algorithm.parameterAsSink(
            {name: definition},
            name,
            self._context,
            _storable(guard.fields, keeps_aliases=in_geopackage, is_scratch=destination is None),
            output.rows.wkb_type,
            output.rows.crs,
            layerOptions=options,
        )
        if sink is None:
            raise InputError(self._algorithm.invalidSinkError(self._arguments.parameters, name))
        if isinstance(destination, DatabaseTable):
            destination.is_begun = True

        def add(batch: list[QgsFeature]) -> None:
            if not sink.addFeatures(guard.disarmed(batch), QgsFeatureSink.Flag.FastInsert):
                raise OSError(sink.lastError())

        try:
            # Other formats may convert coordinates as they write, and a CRS does not outlive the thread that used it.
            if suffix == ".gpkg":
                threads.in_background(add, output.batches(progress))
            else:
                for batch in output.batches(progress):
                    add(batch)
            if not sink.flushBuffer():
                raise OSError(sink.lastError())
        finally:
            gdal.ErrorReset()
            sink = None  # closes the file, which is when a GeoPackage commits
        # A database table is committed by then, and GDAL refuses the index that QGIS asks for if it has no geometry.
        is_plain_table = isinstance(destination, DatabaseTable) and not destination.has_geometry
        if gdal.GetLastErrorType() >= gdal.CE_Failure and not is_plain_table:
            raise OSError(gdal.GetLastErrorMsg())
        if isinstance(destination, Draft):
            destination.check_complete()
        return identifier


def _storable(fields: QgsFields, keeps_aliases: bool, is_scratch: bool) -> QgsFields:
    result = QgsFields()
    for field in map(QgsField, fields):
        # QGIS warns of each alias that a format cannot store. The layer gets them when it opens.
        if not keeps_aliases:
            field.setAlias("")
        # A GeoPackage holds text longer than its field's length, which a scratch layer would refuse.
        if is_scratch and field.type() == QMetaType.Type.QString:
            field.setLength(0)
        result.append(field)
    return result


def _geopackage_options(rows: Table, fields: QgsFields) -> list[str]:
    """Other names for its key and its geometry column, if fields have the usual ones."""
    taken = {name.casefold() for name in fields.names()}
    options = [f"GEOMETRY_NAME={free_name('shape', taken)}"] if "geom" in taken else []
    if "fid" in taken and not _is_key(rows, "fid"):
        options.append(f"FID={free_name('row_id', taken)}")
    return options


def _is_key(rows: Table, field: str) -> bool:
    """A key refuses repeats and orders the rows, and QGIS writes into the wrong columns unless it comes first."""
    ids = rows.cells(field)
    is_rising = all(type(value) is int for value in ids) and all(a < b for a, b in zip([-1, *ids], ids))
    return is_rising and rows.index(field) == 0
