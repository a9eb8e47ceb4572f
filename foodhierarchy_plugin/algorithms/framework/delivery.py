"""The one writer. Files are made in a hidden folder beside their place, and moved there only when all are whole."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsFeatureSink,
    QgsField,
    QgsFields,
    QgsFileUtils,
    QgsProcessing,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProperty,
    QgsProviderRegistry,
)

from foodhierarchy_plugin.algorithms.framework import presentation
from foodhierarchy_plugin.algorithms.framework.arguments import Arguments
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
        self._drafts: dict[Path, Path] = {}

    def deliver(self, progress: Progress) -> dict[str, Any]:
        results = {}
        wanted = [name for name in self.layers if self._arguments.given(name)]
        try:
            for name in filter(self._arguments.given, self.files):
                results[name] = self._algorithm.parameterAsFileOutput(self._arguments.parameters, name, self._context)
                self._draft_of(Path(results[name])).write_bytes(self.files[name])
            for done, name in enumerate(wanted):
                results[name] = self._write(name, part(progress, done / len(wanted), (done + 1) / len(wanted)))
            progress(1)
            for target, draft in self._drafts.items():
                for stale in QgsFileUtils.sidecarFilesForPath(str(target)):
                    Path(stale).unlink()
                for file in draft.parent.iterdir():
                    file.replace(target.with_name(file.name))
        except OSError as error:
            raise InputError(f"A result could not be written ({error}). {_REMEDY}") from None
        for name in wanted:
            presentation.present(self._context, results[name], self.layers[name])
        return results

    def clean_up(self) -> None:
        for draft in self._drafts.values():
            shutil.rmtree(draft.parent, ignore_errors=True)

    def _write(self, name: str, progress: Progress) -> str:
        output, parameters = self.layers[name], self._arguments.parameters
        target = self._file_for(name)
        suffix = target.suffix.lower() if target else ""
        output = keeping_places(output, suffix, self._context.transformContext())
        fields, renamed = output.fields(SHAPEFILE_NAME_LENGTH if suffix == ".shp" else None)
        for old, new in renamed.items():
            self._feedback.pushInfo(f"The input's field “{old}” is kept as “{new}”, since a result takes its name.")
        given = parameters[name]
        definition = QgsProcessingOutputLayerDefinition(
            given if isinstance(given, QgsProcessingOutputLayerDefinition) else self._arguments.text(name)
        )
        if target:
            definition.sink = QgsProperty.fromValue(str(self._draft_of(target)))
            definition.destinationProject = None
        in_geopackage = suffix == ".gpkg" or (not target and ".gpkg" in self._arguments.text(name).lower())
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
            del sink  # closes the file
        if target and suffix == ".shp" and not self._drafts[target].exists():
            return str(target.with_suffix(".dbf"))  # all that a table without geometry has
        return str(target or identifier)

    def _file_for(self, name: str) -> Path | None:
        """The file that a sink is to become; None for a scratch layer or a table in a database."""
        destination = self._arguments.parameters[name]
        if isinstance(destination, QgsProcessingOutputLayerDefinition):
            if destination.useRemapping():
                return None
            destination = destination.sink.valueAsString(self._context.expressionContext())[0]
        else:
            destination = self._arguments.text(name)
        provider = destination.partition(":")[0]
        if destination == QgsProcessing.TEMPORARY_OUTPUT or provider in {
            "postgis",
            *QgsProviderRegistry.instance().providerList(),
        }:
            return None
        # This also notes that the layer is to be opened afterwards, and adds a missing extension.
        return Path(self._algorithm.parameterAsOutputLayer(self._arguments.parameters, name, self._context))

    def _draft_of(self, target: Path) -> Path:
        if target in self._drafts:
            raise InputError(f"Two outputs are both to be written to {target}. Give each a file of its own.")
        target.parent.mkdir(parents=True, exist_ok=True)
        self._drafts[target] = Path(tempfile.mkdtemp(prefix=".unfinished-", dir=target.parent)) / target.name
        return self._drafts[target]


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
