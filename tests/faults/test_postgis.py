import pytest
from qgis.core import QgsProcessingException, QgsVirtualLayerDefinition

from tests.framework.test_delivery import cancelling, double, many, shops
from tests.inputs.echo import read
from tests.support import Log, column, layer, run


def test_a_cancelled_write_leaves_no_table_and_keeps_the_earlier_one(postgis):
    double(shops(), OUTPUT=postgis.source("kept"))
    before = postgis.tables()
    for table in ("kept", "half"):
        with pytest.raises(QgsProcessingException, match="Cancelled"):
            double(many(), cancelling(), OUTPUT=postgis.source(table))
    assert postgis.tables() == before
    assert postgis.sql('SELECT "double" FROM kept ORDER BY 1') == ["2", "6", ""]
    double(many(), OUTPUT=postgis.source("kept"))
    assert postgis.sql("SELECT count(*) FROM kept") == ["9000"]


def test_an_input_table_is_never_replaced(postgis):
    source = double(shops(), OUTPUT=postgis.source("input"))["OUTPUT"]
    for same in (postgis.source("input"), postgis.source("input", host=f"{postgis.folder}/data/.")):
        with pytest.raises(QgsProcessingException, match="would overwrite the input “input”"):
            double(source, OUTPUT=same.replace('"public".', ""))
    assert postgis.sql('SELECT "double" FROM input ORDER BY 1') == ["2", "6", ""]


def test_a_table_behind_an_input_view_is_never_replaced(postgis):
    double(shops(id=[1, 2, 3]), OUTPUT=postgis.source("base"))
    postgis.sql("CREATE VIEW some_shops AS SELECT * FROM base WHERE size > 1")
    with pytest.raises(QgsProcessingException, match="depend"):
        double(postgis.source("some_shops").replace(" table=", " key='id' table="), OUTPUT=postgis.source("base"))
    assert postgis.sql("SELECT count(*) FROM base") == ["3"]


@pytest.mark.parametrize("ids", [[7, 7, 1], [3, 2, 1], ["b", None, "a"]])
def test_any_id_and_the_order_are_kept(postgis, ids):
    written = double(shops(id=ids), OUTPUT=postgis.source("ids"))["OUTPUT"]
    assert read(written).cells("id") == ids
    assert read(double(written, OUTPUT=postgis.source("ids again"))["OUTPUT"]).cells("id") == ids


def test_single_and_multiple_shapes_share_a_table(postgis):
    mixed = layer(["Polygon((0 0,1 0,1 1,0 0))", "MultiPolygon(((0 0,1 0,1 1,0 0)),((5 5,6 5,6 6,5 5)))"], size=[1, 2])
    double(mixed, OUTPUT=postgis.source("mixed"))
    assert postgis.sql("SELECT ST_NumGeometries(geom) FROM mixed") == ["1", "2"]


def test_no_password_reaches_an_error(postgis, steps, layers):
    wrong, log = f"not {postgis.password}", Log()
    model = steps["poistorecommendation"].inputs(layers)
    attempts = [
        lambda: double(postgis.source("no such table"), log),
        lambda: double(postgis.source("kept", wrong), log),
        lambda: double(shops(), log, OUTPUT=postgis.source("new", wrong)),
        lambda: double(shops(), log, OUTPUT=postgis.source("new").replace("public", "nowhere")),
        lambda: run("poistorecommendation", feedback=log, **{**model, "POIS": postgis.source("no such table")}),
        lambda: run("poistorecommendation", feedback=log, **model, SUMMARY=postgis.source("new", wrong)),
    ]
    for attempt in attempts:
        with pytest.raises(QgsProcessingException) as error:
            attempt()
        assert postgis.password not in str(error.value) + log.text + log.textLog()
        assert "unexpectedly" not in str(error.value)


def test_a_view_that_fails_part_way_is_not_read_in_part(postgis):
    postgis.sql(
        "CREATE VIEW failing AS SELECT id, (CASE id WHEN 4500 THEN 'n/a' ELSE '1' END)::float AS size, "
        "ST_Point(id, 0, 32610)::geometry(Point, 32610) AS geom FROM generate_series(1, 5000) AS id"
    )
    with pytest.raises(QgsProcessingException, match="“failing” cannot be read to its end"):
        double(postgis.source("failing").replace(" table=", " key='id' table="))


def test_json_and_a_second_geometry_are_written_as_text(postgis, tmp_path):
    postgis.sql(
        "CREATE TABLE odd AS SELECT 1 AS id, 1 AS size, '[1]'::json AS list, ST_Point(1, 2) AS door, "
        "ST_Point(1, 0, 32610)::geometry(Point, 32610) AS geom"
    )
    written = double(postgis.source("odd"), OUTPUT=tmp_path / "odd.gpkg")["OUTPUT"]
    assert [column(written, name) for name in ("list", "door")] == [["[1]"], ["Point (1 2)"]]


def test_no_password_reaches_a_report(postgis, tmp_path):
    double(layer([(0, 0)] * 2, id=[1, 2], size=[1, 2], hier_level=[1, 2]), OUTPUT=postgis.source("levels"))
    definition = QgsVirtualLayerDefinition()
    definition.addSource("levels", postgis.source("levels").removeprefix("postgres://"), "postgres")
    source = f"virtual://{definition.toString()}"
    run("validatelevels", INPUT=source, TRUTH=source, REPORT=tmp_path / "report.html")
    assert postgis.password not in (tmp_path / "report.html").read_text()
