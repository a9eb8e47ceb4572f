"""The one writer. Outputs take their place only when all of them are whole."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from osgeo import gdal
from qgis.core import Qgis, QgsFeatureSink, QgsField, QgsFields, QgsProcessingFeedback

from foodhierarchy_plugin.algorithms.framework import presentation
from foodhierarchy_plugin.algorithms.framework.arguments import Arguments
from foodhierarchy_plugin.algorithms.framework.destinations import DatabaseTable, Draft
from foodhierarchy_plugin.algorithms.framework.outbox import Outbox
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.progress import Progress, part
from foodhierarchy_plugin.layers.coordinates import keeping_places
from foodhierarchy_plugin.layers.formula_guard import FormulaGuard
from foodhierarchy_plugin.layers.output import SHAPEFILE_NAME_LENGTH, Output, free_name
from foodhierarchy_plugin.layers.rows import of_one_type


class Delivery:
    def __init__(self, arguments: Arguments, feedback: QgsProcessingFeedback) -> None:
        self.layers: dict[str, Output] = {}
        self.files: dict[str, bytes] = {}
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
        return results

    def clean_up(self) -> None:
        self._outbox.discard()

    def _write(self, name: str, destination: Draft | DatabaseTable | None, progress: Progress) -> str:
        suffix = destination.path.suffix.lower() if isinstance(destination, Draft) else ""
        output = keeping_places(self.layers[name], suffix, self._context.transformContext(), self._feedback.pushWarning)
        if isinstance(destination, DatabaseTable):
            destination.has_geometry = output.rows.wkb_type != Qgis.WkbType.NoGeometry
            output = replace(output, rows=of_one_type(output.rows))
        fields, renamed = output.fields(SHAPEFILE_NAME_LENGTH if suffix == ".shp" else None)
        for old, new in renamed.items():
            self._feedback.pushInfo(f"The input's field “{old}” is kept as “{new}”, since a result takes its name.")
        definition = self._outbox.definition(name, destination)
        in_geopackage = suffix == ".gpkg" or (isinstance(destination, DatabaseTable) and destination.in_geopackage)
        guard = FormulaGuard(fields, suffix)
        options = _geopackage_options(output, fields) if in_geopackage else []
        # A table added to an existing GeoPackage takes its options from here, and a new file from the argument.
        definition.createOptions = {**definition.createOptions, "layerOptions": options}
        sink, identifier = self._algorithm.parameterAsSink(
            {name: definition},
            name,
            self._context,
            guard.fields if in_geopackage else _without_aliases(guard.fields),
            output.rows.wkb_type,
            output.rows.crs,
            layerOptions=options,
        )
        if sink is None:
            raise InputError(self._algorithm.invalidSinkError(self._arguments.parameters, name))
        if isinstance(destination, DatabaseTable):
            destination.is_begun = True
        try:
            written = 0
            for batch in output.batches():
                if not sink.addFeatures(guard.disarmed(batch), QgsFeatureSink.Flag.FastInsert):
                    raise OSError(sink.lastError())
                written += len(batch)
                progress(written / len(output.rows))
            if not sink.flushBuffer():
                raise OSError(sink.lastError())
        finally:
            gdal.ErrorReset()
            del sink  # closes the file, which is when a GeoPackage commits
        # QGIS asks for a spatial index even on a GeoPackage table that has no geometry.
        if gdal.GetLastErrorType() >= gdal.CE_Failure and gdal.GetLastErrorMsg() != "No geometry column":
            raise OSError(gdal.GetLastErrorMsg())
        if isinstance(destination, Draft):
            destination.check_whole()
        return identifier


def _without_aliases(fields: QgsFields) -> QgsFields:
    """QGIS warns of each alias that a format cannot store. The layer gets them when it opens."""
    bare = QgsFields()
    for field in map(QgsField, fields):
        field.setAlias("")
        bare.append(field)
    return bare


def _geopackage_options(output: Output, fields: QgsFields) -> list[str]:
    """A GeoPackage takes a field named fid as its key, which would refuse repeats and reorder the rows."""
    if not output.rows.has("fid"):
        return []
    ids = output.rows.cells("fid")
    rising = all(type(value) is int for value in ids) and all(a < b for a, b in zip(ids, ids[1:]))
    # QGIS writes values into the wrong columns if the key is not the first field.
    if rising and output.rows.index("fid") == 0:
        return []
    return [f"FID={free_name('row_id', {name.casefold() for name in fields.names()})}"]
