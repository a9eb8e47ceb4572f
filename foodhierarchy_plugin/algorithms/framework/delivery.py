"""The one writer. Outputs take their place only when all of them are whole."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from osgeo import gdal
from qgis.core import (
    QgsFeatureSink,
    QgsField,
    QgsFields,
    QgsProcessing,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProperty,
    QgsProviderRegistry,
    QgsVectorLayer,
)

from foodhierarchy_plugin.algorithms.framework import presentation
from foodhierarchy_plugin.algorithms.framework.arguments import Arguments
from foodhierarchy_plugin.algorithms.framework.destinations import (
    DatabaseTable,
    Draft,
    Place,
    place_of_file,
    place_of_layer,
)
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.progress import Progress, part
from foodhierarchy_plugin.layers.coordinates import keeping_places
from foodhierarchy_plugin.layers.output import SHAPEFILE_NAME_LENGTH, FormulaGuard, Output, free_name

_REMEDY = "Check that the folder can be written to, that the disk has room and that no program has the file open."


class Delivery:
    def __init__(self, arguments: Arguments, feedback: QgsProcessingFeedback) -> None:
        self.layers: dict[str, Output] = {}
        self.files: dict[str, bytes] = {}
        self._arguments = arguments
        self._algorithm = arguments.algorithm
        self._context = arguments.context
        self._feedback = feedback
        self._taken: dict[Place, str] = {}
        self._drafts: list[Draft] = []
        self._unfinished_tables: list[DatabaseTable] = []

    def protect(self, layer: QgsVectorLayer) -> None:
        """No output may replace this input."""
        self._taken[place_of_layer(layer)] = f"the input “{layer.name()}”"

    def deliver(self, progress: Progress) -> dict[str, Any]:
        results = {}
        try:
            for name in filter(self._arguments.given, self.files):
                results[name] = self._algorithm.parameterAsFileOutput(self._arguments.parameters, name, self._context)
                self._draft(name, results[name]).path.write_bytes(self.files[name])
            wanted = {name: self._destination(name) for name in filter(self._arguments.given, self.layers)}
            # Tables come last, since writing one removes the table that was there.
            for done, name in enumerate(sorted(wanted, key=lambda name: isinstance(wanted[name], DatabaseTable))):
                results[name] = self._write(
                    name, wanted[name], part(progress, done / len(wanted), (done + 1) / len(wanted))
                )
            progress(1)
            for draft in self._drafts:
                draft.publish()
            self._unfinished_tables.clear()
        except OSError as error:
            raise InputError(f"A result could not be written ({error}). {_REMEDY}") from None
        for name in wanted:
            presentation.present(self._context, results[name], self.layers[name], (self._algorithm.name(), name))
        return results

    def clean_up(self) -> None:
        for draft in self._drafts:
            draft.discard()
        for table in self._unfinished_tables:
            table.discard()

    def _write(self, name: str, destination: Draft | DatabaseTable | None, progress: Progress) -> str:
        output, parameters = self.layers[name], self._arguments.parameters
        draft = destination if isinstance(destination, Draft) else None
        suffix = draft.path.suffix.lower() if draft else ""
        output = keeping_places(output, suffix, self._context.transformContext())
        fields, renamed = output.fields(SHAPEFILE_NAME_LENGTH if suffix == ".shp" else None)
        for old, new in renamed.items():
            self._feedback.pushInfo(f"The input's field “{old}” is kept as “{new}”, since a result takes its name.")
        given = parameters[name]
        definition = QgsProcessingOutputLayerDefinition(
            given if isinstance(given, QgsProcessingOutputLayerDefinition) else self._arguments.text(name)
        )
        if draft:
            definition.sink = QgsProperty.fromValue(str(draft.path))
            definition.destinationProject = None
        in_geopackage = suffix == ".gpkg" or (not draft and ".gpkg" in self._arguments.text(name).lower())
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
            raise InputError(self._algorithm.invalidSinkError(parameters, name))
        if isinstance(destination, DatabaseTable):
            self._unfinished_tables.append(destination)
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
        if gdal.GetLastErrorType() >= gdal.CE_Failure:
            raise OSError(gdal.GetLastErrorMsg())
        if draft is None:
            return identifier
        draft.check_whole()
        # A .dbf is all that a Shapefile without geometry has.
        return str(draft.target.with_suffix(".dbf") if suffix == ".shp" and not draft.path.exists() else draft.target)

    def _destination(self, name: str) -> Draft | DatabaseTable | None:
        """None for a scratch layer, or one that is appended to."""
        destination = self._arguments.parameters[name]
        if isinstance(destination, QgsProcessingOutputLayerDefinition):
            if destination.useRemapping():
                return None
            destination = destination.sink.valueAsString(self._context.expressionContext())[0]
        else:
            destination = self._arguments.text(name)
        provider = destination.partition(":")[0]
        if destination == QgsProcessing.TEMPORARY_OUTPUT or provider == "memory":
            return None
        if provider in {"postgis", *QgsProviderRegistry.instance().providerList()}:
            table = DatabaseTable(destination)
            self._claim(name, table.place)
            return table
        # This also notes that the layer is to be opened afterwards, and adds a missing extension.
        return self._draft(
            name, self._algorithm.parameterAsOutputLayer(self._arguments.parameters, name, self._context)
        )

    def _draft(self, name: str, path: str) -> Draft:
        self._claim(name, place_of_file(path))
        self._drafts.append(Draft(Path(path)))
        return self._drafts[-1]

    def _claim(self, name: str, place: Place) -> None:
        for taken, owner in self._taken.items():
            if place.overwrites(taken) or taken.overwrites(place):
                raise InputError(f"{name} would overwrite {owner}. Give it a file of its own, or another table name.")
        self._taken[place] = f"the output {name}"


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
