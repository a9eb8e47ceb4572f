"""The rows that QGIS supplies."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from osgeo import ogr
from qgis.core import (
    Qgis,
    QgsFeatureRequest,
    QgsProcessingFeatureSource,
    QgsProviderRegistry,
    QgsVectorLayer,
)

from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.progress import Progress
from foodhierarchy_plugin.layers import gdal_errors
from foodhierarchy_plugin.layers.table import MOST_FEATURES, Table

_SHAPES = {Qgis.GeometryType.Point, Qgis.GeometryType.Line, Qgis.GeometryType.Polygon}


def fetch(table: Table, source: QgsProcessingFeatureSource, only: Sequence[str] | None, progress: Progress) -> Table:
    """Fills an empty table."""
    count = source.featureCount()
    if count > MOST_FEATURES:
        raise InputError(
            f"“{table.name}” has {count:,} features, and the limit is {MOST_FEATURES:,}. Clip it to the study region."
        )
    request = QgsFeatureRequest()
    # A plain table may turn out to need its coordinate columns.
    if only is not None and table.wkb_type != Qgis.WkbType.NoGeometry:
        request.setSubsetOfAttributes([table.index(field) for field in only if table.has(field)])
    # Invalid polygons are repaired where they are used, so that no row is dropped.
    features = source.getFeatures(request, Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks)
    with gdal_errors.collected() as failures:
        for feature in features:
            table.features.append(feature)
            if not len(table.features) & 0x1FFF:
                progress(len(table.features) / max(count, len(table.features)))
    if failures:
        raise InputError(f"“{table.name}” cannot be read to its end ({failures[0]}). Copy or download the file again.")
    return table


def note_mixed_shapes(table: Table, layer: QgsVectorLayer) -> None:
    """A GeoJSON file, or a GeoPackage table for any shapes, goes by the type of its first."""
    if _may_mix(layer) and len({shape.type() for shape in table.geometries()} & _SHAPES) > 1:
        table.wkb_type = Qgis.WkbType.Unknown


def empty_unset_cells(table: Table, layer: QgsVectorLayer) -> None:
    """In a row not yet saved, the key holds a placeholder such as “Autogenerate”."""
    if not layer.isModified():
        return
    provider = layer.dataProvider()
    clauses = {index: provider.defaultValueClause(index) for index in range(provider.fields().count())}
    for feature in (feature for feature in table.features if feature.id() < 0):
        for index, cell in enumerate(feature.attributes()):
            clause = clauses.get(layer.fields().fieldOriginIndex(index))
            if type(cell).__name__ == "QgsUnsetAttributeValue" or (clause and isinstance(cell, str) and cell == clause):
                feature.setAttribute(index, None)


def ogr_parts(layer: QgsVectorLayer) -> dict[str, Any]:
    return QgsProviderRegistry.instance().decodeUri("ogr", layer.source())


def _may_mix(layer: QgsVectorLayer) -> bool:
    """Spares a look at each shape in the formats that large layers come in."""
    if layer.providerType() != "ogr" or not layer.isSpatial() or layer.storageType() == "ESRI Shapefile":
        return False
    parts = ogr_parts(layer)
    if layer.storageType() != "GPKG":
        return True
    dataset = ogr.Open(parts["path"])
    stored = dataset and dataset.GetLayer(parts.get("layerName") or parts.get("layerId") or 0)
    return stored is None or ogr.GT_Flatten(stored.GetGeomType()) == ogr.wkbUnknown
