"""Where an output goes, and how to make sure that it is either whole or not there."""

from __future__ import annotations

import contextlib
import os
import secrets
import shutil
import tempfile
from pathlib import Path
from typing import Any

from qgis.core import QgsDataSourceUri, QgsProviderConnectionException, QgsProviderRegistry

from foodhierarchy_plugin.algorithms.framework.claims import place_in_database, place_of_file

_PROBE = bytes(1 << 16)


class Draft:
    """A file made in a hidden folder beside its target."""

    def __init__(self, target: Path) -> None:
        if target.is_dir():
            raise IsADirectoryError(f"{target} is a folder")
        self.target = target
        target.parent.mkdir(parents=True, exist_ok=True)
        self.path = Path(tempfile.mkdtemp(prefix=".unfinished-", dir=target.parent)) / target.name
        self.sink = str(self.path)

    def check_whole(self) -> None:
        """GDAL does not report a write that fails as it closes a file. A file that cannot grow was cut short."""
        for file in self.path.parent.iterdir():
            size = file.stat().st_size
            with file.open("ab") as stream:
                stream.write(_PROBE)
            os.truncate(file, size)

    def published_as(self, identifier: str) -> str:
        """What opens the output once it is in place, given what opens the draft."""
        # A .dbf is all that a Shapefile without geometry has.
        only_table = self.path.suffix.lower() == ".shp" and not self.path.exists()
        return str(self.target.with_suffix(".dbf") if only_table else self.target)

    def publish(self) -> None:
        if self.target.exists():
            # An old index or journal would corrupt the new file.
            sidecars = QgsProviderRegistry.instance().providerMetadata("ogr").sidecarFilesForUri(str(self.target))
            for stale in [*sidecars, f"{self.target}-wal", f"{self.target}-shm"]:
                Path(stale).unlink(missing_ok=True)
            if not self.path.exists():
                self.target.unlink()
        for file in self.path.parent.iterdir():
            file.replace(self.target.with_name(file.name))

    def discard(self) -> None:
        shutil.rmtree(self.path.parent, ignore_errors=True)


class DatabaseTable:
    """A destination such as `ogr:dbname='city.gpkg' table="access"` or `postgres://dbname=…`.

    In PostGIS and GeoPackage it is written under another name, so the table that is there lasts until it is whole.
    """

    def __init__(self, destination: str) -> None:
        provider, _, uri = destination.partition(":")
        self._provider = "postgres" if provider == "postgis" else provider
        self._uri = QgsDataSourceUri(uri.removeprefix("//"))
        self._table = self._draft = self._uri.table()
        in_file = self._provider in ("ogr", "spatialite")
        self.place = place_of_file(self._uri.database(), self._table) if in_file else place_in_database(self._uri)
        self.in_geopackage = self._provider == "ogr" and self._uri.database().lower().endswith(".gpkg")
        self._destination = destination
        if self._table and (self.in_geopackage or self._provider == "postgres"):
            self._draft = f"unfinished_{secrets.token_hex(4)}"
        self.has_geometry = True
        self.is_begun = self._draft != self._table
        """Whether what lies under the draft's name is this run's to remove."""

    @property
    def sink(self) -> str:
        if self._draft == self._table:
            return self._destination
        draft = QgsDataSourceUri(self._uri)
        draft.setTable(self._draft)
        # QGIS fails on a geometry column that is not there, and loses one that is not named.
        draft.setGeometryColumn((draft.geometryColumn() or "geom") if self.has_geometry else "")
        return f"{'ogr:' if self.in_geopackage else 'postgres://'}{draft.uri(False)}"

    def published_as(self, identifier: str) -> str:
        if self.in_geopackage:
            return identifier.replace(self._draft, self._table)
        return identifier.replace(self._draft, self._table.replace("\\", "\\\\").replace('"', '\\"'))

    def publish(self) -> None:
        if self._draft != self._table:
            try:
                connection, schema = self._connection(), self.place.schema
                if connection.tableExists(schema, self._table):
                    connection.dropVectorTable(schema, self._table)
                connection.renameVectorTable(schema, self._draft, self._table)
            except QgsProviderConnectionException as error:
                raise OSError(str(error)) from None
        self.is_begun = False

    def discard(self) -> None:
        if self.is_begun:
            with contextlib.suppress(QgsProviderConnectionException):
                self._connection().dropVectorTable(self.place.schema, self._draft)

    def _connection(self) -> Any:
        metadata = QgsProviderRegistry.instance().providerMetadata(self._provider)
        return metadata.createConnection(self._uri.database() if self._provider == "ogr" else self._uri.uri(False), {})
