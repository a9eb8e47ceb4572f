"""Where an output goes, and how to make sure that it is either whole or not there."""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from qgis.core import QgsDataSourceUri, QgsProviderConnectionException, QgsProviderRegistry, QgsVectorLayer

_PROBE = bytes(1 << 16)


@dataclass(frozen=True)
class Place:
    """A file, or a table in a file or database."""

    container: str
    schema: str = ""
    table: str = ""

    def overwrites(self, other: Place) -> bool:
        return self.container == other.container and (not self.table or self == other)


def place_of_file(path: str | Path, table: str = "") -> Place:
    return Place(os.path.normcase(Path(path).resolve()), "", table.casefold())


def place_of_layer(layer: QgsVectorLayer) -> Place:
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    if parts.get("path"):
        return place_of_file(parts["path"], parts.get("layerName") or Path(parts["path"]).stem)
    return _place_in_database(QgsDataSourceUri(layer.source()))


class Draft:
    """A file made in a hidden folder beside its target."""

    def __init__(self, target: Path) -> None:
        self.target = target
        target.parent.mkdir(parents=True, exist_ok=True)
        self.path = Path(tempfile.mkdtemp(prefix=".unfinished-", dir=target.parent)) / target.name

    def check_whole(self) -> None:
        """GDAL does not report a write that fails as it closes a file. A file that cannot grow was cut short."""
        for file in self.path.parent.iterdir():
            size = file.stat().st_size
            with file.open("ab") as stream:
                stream.write(_PROBE)
            os.truncate(file, size)

    def publish(self) -> None:
        if self.target.exists():
            # An old index or journal would corrupt the new file.
            sidecars = QgsProviderRegistry.instance().providerMetadata("ogr").sidecarFilesForUri(str(self.target))
            for stale in [*sidecars, f"{self.target}-wal", f"{self.target}-shm"]:
                Path(stale).unlink(missing_ok=True)
        for file in self.path.parent.iterdir():
            file.replace(self.target.with_name(file.name))

    def discard(self) -> None:
        shutil.rmtree(self.path.parent, ignore_errors=True)


class DatabaseTable:
    """A destination such as `ogr:dbname='city.gpkg' table="access"` or `postgres://dbname=…`."""

    def __init__(self, destination: str) -> None:
        provider, _, uri = destination.partition(":")
        self.provider = "postgres" if provider == "postgis" else provider
        self.uri = QgsDataSourceUri(uri.removeprefix("//"))
        self.place = (
            place_of_file(self.uri.database(), self.uri.table())
            if self.provider in ("ogr", "spatialite")
            else _place_in_database(self.uri)
        )

    def discard(self) -> None:
        metadata = QgsProviderRegistry.instance().providerMetadata(self.provider)
        with contextlib.suppress(QgsProviderConnectionException):
            connection = metadata.createConnection(
                self.uri.database() if self.provider == "ogr" else self.uri.uri(), {}
            )
            connection.dropVectorTable(self.place.schema, self.uri.table())


def _place_in_database(uri: QgsDataSourceUri) -> Place:
    return Place(f"{uri.service()} {uri.host()} {uri.database()}", uri.schema() or "public", uri.table())
