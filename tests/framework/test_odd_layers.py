"""Layers that QGIS's own classes handle otherwise than one would assume."""

import json
import os
from pathlib import Path

import pytest
from osgeo import gdal, ogr
from qgis.core import QgsGeometry, QgsProcessingContext, QgsProcessingException, QgsVectorLayerUtils

from tests.inputs.echo import copy, read
from tests.network.by_hand import STREET, access, field, local, nearest
from tests.support import column, layer, opened, run

RULES = ["*", 1, 500]


def square(x, y, side=1000):
    return f"(({x} {y},{x + side} {y},{x + side} {y + side},{x} {y + side},{x} {y}))"


@pytest.mark.parametrize("form", ["CompoundCurve(({}))", "MultiCurve(CompoundCurve(({})))"])
def test_a_straight_road_of_a_curved_type_is_travelled(form):
    assert nearest([form.format("0 0,1000 0")], [(0, 0)], [(900, 0)]) == [900]


def test_people_are_spread_over_a_straight_polygon_of_a_curved_type():
    tract = local(["CurvePolygon(CompoundCurve((0 -50,2000 -50,2000 50,0 50,0 -50)))"], people=[100])
    shop = local([(0, 0)], radius_m=[1000.0])
    found = run("fooddeserts", NETWORK=local([STREET]), RETAILERS=shop, LOCATIONS=tract, POPULATION_FIELD="people")
    assert found["OUT_OF_REACH"] == pytest.approx(50)


def test_one_road_vertex_beyond_its_crs_is_refused():
    roads = [[(500_000 + step, 4e6), (500_001 + step, 4e6)] for step in range(1000)]
    roads.insert(1, [(500_000, 4e6), (5e7, 4e6)])
    with pytest.raises(QgsProcessingException, match="do not fit its CRS"):
        run("accessibility", NETWORK=layer(roads), RETAILERS=layer([(500_000, 4e6)], radius_m=[500.0]))


def test_districts_collected_into_one_shape_leave_no_hole():
    parts = ",".join(square(x, y) for x in (-1000, 0, 1000) for y in (-1000, 0, 1000))
    area = local([f"MultiPolygon({parts})"])
    assert field(access([STREET], [(0, 0)], [(500, 100), (1500, 100)], STUDY_AREA=area)) == [1, 0]


@pytest.mark.parametrize("suffix", ["csv", "shp"])
def test_text_is_written_as_utf_8_whatever_the_system_s_code_page(tmp_path, suffix):
    context, target = QgsProcessingContext(), tmp_path / f"out.{suffix}"
    context.setDefaultEncoding("windows-1252")
    shops = layer([(0, 0)] * 2, type=["café", "武汉"])
    run("assignlevels", INPUT=shops, RULES=RULES, OUTPUT=target, context=context)
    assert read(target).cells("type") == ["café", "武汉"]


@pytest.mark.parametrize("source", ["GeoJSON", "GPKG"])
@pytest.mark.parametrize("output", ["memory:", "out.shp", "out.gpkg"])
def test_points_among_polygons_are_all_written_as_points(tmp_path, source, output):
    shapes = [f"Polygon{square(10, 10, 2)}", "Point(12 13)"]
    features = [{"type": "Feature", "geometry": json.loads(QgsGeometry.fromWkt(wkt).asJson())} for wkt in shapes]
    path = tmp_path / "shops.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    if source == "GPKG":
        path = path.with_suffix(".gpkg")
        gdal.VectorTranslate(str(path), str(path.with_suffix(".geojson")))
    written = opened(copy(path, output if ":" in output else tmp_path / output))
    assert [feature.geometry().asWkt() for feature in written.getFeatures()] == ["Point (11 11)", "Point (12 13)"]


@pytest.mark.parametrize("output", ["memory:", "out.gpkg", "out.csv"])
def test_a_feature_that_is_not_yet_saved_is_written(tmp_path, output):
    shops = opened(copy(layer([(0, 0)], type=["old"]), tmp_path / "shops.gpkg"))
    shops.startEditing()
    shops.addFeature(QgsVectorLayerUtils.createFeature(shops, QgsGeometry.fromWkt("Point(1 1)"), {1: "new"}))
    written = copy(shops, output if ":" in output else tmp_path / output)
    shops.rollBack()
    assert sorted(column(written, "type")) == ["new", "old"]


@pytest.mark.parametrize("damaged", ["shops.dbf", "shops.shp", "shops.gpkg"])
def test_a_damaged_file_is_not_read_in_part(tmp_path, damaged):
    file = tmp_path / damaged
    path = copy(layer([(row, 0) for row in range(5000)], type=["x" * 40] * 5000), str(file).replace(".dbf", ".shp"))
    if file.suffix == ".gpkg":
        content = bytearray(file.read_bytes())
        page = content.rindex(b"x" * 40) // 4096 * 4096
        content[page : page + 4096] = bytes(4096)
        file.write_bytes(content)
    else:
        os.truncate(file, file.stat().st_size * 3 // 4)
    with pytest.raises(QgsProcessingException, match="“shops” cannot be read to its end"):
        read(path)


def test_a_geopackage_takes_any_field_names(tmp_path):
    source = layer([(0, 0)] * 2, fid=[-1, 0], geom=["a", "b"], name=["c", "d"], Name=["e", "f"])
    written = copy(source, tmp_path / "out.gpkg")
    found = [column(written, name) for name in ("fid", "geom", "name", "old_Name")]
    assert found == [[-1, 0], ["a", "b"], ["c", "d"], ["e", "f"]]


def test_text_longer_than_its_field_reaches_a_scratch_layer(tmp_path):
    dataset = ogr.GetDriverByName("GPKG").CreateDataSource(str(tmp_path / "t.gpkg"))
    dataset.CreateLayer("t", geom_type=ogr.wkbNone)
    dataset.ExecuteSQL("ALTER TABLE t ADD COLUMN type TEXT(3)")
    dataset.ExecuteSQL("INSERT INTO t (type) VALUES ('bakery')")
    del dataset
    assert column(copy(tmp_path / "t.gpkg", "memory:"), "type") == ["bakery"]


def test_a_file_geodatabase_is_written_and_replaced(tmp_path):
    for name in ("old", "new"):
        written = copy(layer([(0, 0)], type=[name]), tmp_path / "out.gdb")
    assert column(written, "type") == ["new"]
    assert [file.name for file in tmp_path.iterdir()] == ["out.gdb"]


def test_a_name_that_qgis_would_change_is_refused(tmp_path):
    (tmp_path / "out.mif").write_text("earlier")
    with pytest.raises(QgsProcessingException, match=r"cannot write a layer as “out\.mif”"):
        copy(layer([(0, 0)], type=["a"]), tmp_path / "out.mif")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_a_geopackage_table_is_replaced_whatever_its_case(tmp_path):
    for name in ("Access", "access"):
        written = copy(layer([(0, 0)], type=[name]), f"ogr:dbname='{tmp_path / 'city.gpkg'}' table=\"{name}\" (geom)")
    assert column(written, "type") == ["access"]


def test_no_output_is_replaced_while_one_is_open_elsewhere(tmp_path, monkeypatch):
    outputs = {"OUTPUT": tmp_path / "shops.csv", "LEVEL_TABLE": tmp_path / "levels.csv"}
    for file in outputs.values():
        file.write_text("earlier")

    def as_on_windows(source, target):
        if Path(target).name == "levels.csv":
            raise PermissionError("in use")
        os.replace(source, target)  # noqa: PTH105

    monkeypatch.setattr(Path, "rename", as_on_windows)
    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(QgsProcessingException, match="no program has the file open"):
        run("assignlevels", INPUT=layer(type=["a"]), RULES=RULES, **outputs)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"] * 2
