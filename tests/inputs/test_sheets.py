import csv
import locale
import zipfile

import numpy as np
import pytest
from osgeo import ogr
from qgis.core import (
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsVectorDataProvider,
    QgsVectorLayer,
)

from foodhierarchy_plugin.core.errors import InputError
from tests.inputs.echo import columns, copy, read
from tests.support import layer

SAVED = {
    "plain.csv": "id,name,walk\n1,Café,2.5\n2,老王,\n3,x,10\n",
    "bom and crlf.csv": "\ufeffid,name,walk\r\n1,Café,2.5\r\n2,老王,n/a\r\n3,x,10",
    "semicolons.csv": "id;name;walk\n1;Café;2,5\n2;老王;-\n3;x;10\n",
    "comma in a header.csv": "id;name;Walk, (min)\n1;Café;2,5\n2;老王;\n3;x;10,0\n",
    "tabs.tsv": "ID\tName\tWalk (min)\n1\tCafé\t2,5\n2\t老王\n3\tx\t10\n",
    "title.csv": "Survey, spring 2024\n\nid;name;walk\n1;Café;2,5\n2;老王;\n3;x;10\n",
    "padded titles.csv": "Survey,,\nDate:,2024-05-01,\n,,\nid,name,walk\n1,Café,2.5\n,,\n2,老王,\n3,x,10\n,,\n",
    "separator hint.csv": "sep=;\nid;name;walk\n1;Café;2,5\n2;老王;\n3;x;10\n",
    "spaces.csv": 'id, name , walk \n1, "Café", 2.5\n2, 老王, \n3, x, 10\n',
    "empty margin.csv": "\n,id,name,walk,\n,1,Café,2.5,\n,2,老王,,\n,3,x,10,\n",
    "markdown.csv": "```csv\nid,name,walk\n1,Café,2.5\n2,老王,\n3,x,10\n```\n",
    "dashes.csv": "id,name,walk\n-,,-\n1,Café,2.5\n2,老王,\n3,x,10\n",
    "units.csv": "id,name,walk\n-,,[min]\n1,Café,2.5\n2,老王,\n3,x,10\n",
    "joined files.csv": "id,name,walk\n1,Café,2.5\nid,name,walk\n2,老王,\n3,x,10\n",
}
TITLED = [["Survey"], [], ["id", "name", "walk"], [1, "Café", 2.5], [], [2, "老王", "n/a"], [3, "x", 10]]


def saved(folder, name, content=None, encoding="utf-8"):
    (folder / name).write_bytes((content or SAVED[name]).encode(encoding))
    return folder / name


def workbook(path, rows):
    book = ogr.GetDriverByName(path.suffix[1:].upper()).CreateDataSource(str(path))
    sheet = book.CreateLayer("answers")
    for number in (1, 2, 3):  # GDAL writes no header row for these names
        sheet.CreateField(ogr.FieldDefn(f"Field{number}"))
    for row in rows:
        feature = ogr.Feature(sheet.GetLayerDefn())
        for index, cell in enumerate(row):
            feature.SetField(index, str(cell))
        sheet.CreateFeature(feature)
    return path


def assert_is_the_survey(table):
    assert len(table.field_names) == 3
    assert table.texts("id").tolist() == ["1", "2", "3"]
    assert table.texts("name").tolist() == ["Café", "老王", "x"]
    np.testing.assert_equal(table.numbers("walk"), [2.5, np.nan, 10])


@pytest.mark.parametrize("name", SAVED)
def test_delimited_text_as_people_save_it(tmp_path, name):
    assert_is_the_survey(read(saved(tmp_path, name)))


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
@pytest.mark.parametrize("start", [0, 1, 2])
def test_spreadsheets_with_titles_and_empty_rows(tmp_path, suffix, start):
    assert_is_the_survey(read(workbook(tmp_path / f"survey.{suffix}", TITLED[start:])))


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_row_of_units_scales_its_columns(tmp_path, suffix):
    rows = [["id", "name", "radius"], ["", "", "km"], [1, "a", 2.5], [2, "b", 10]]
    text = "\n".join(",".join(map(str, row)) for row in rows)
    table = read(saved(tmp_path, "r.csv", text) if suffix == "csv" else workbook(tmp_path / "r.xlsx", rows))
    assert table.metres("radius" if suffix == "csv" else "Field3").tolist() == [2500, 10_000]


def test_a_first_row_that_only_looks_like_a_unit_is_kept(tmp_path):
    assert read(saved(tmp_path, "people.csv", "age,sex\n,m\n30,f\n")).texts("sex").tolist() == ["m", "f"]


def test_the_name_that_the_dialog_shows_for_a_column_finds_it(tmp_path):
    assert read(workbook(tmp_path / "survey.xlsx", TITLED)).name_of("Field3") == "walk"


def test_a_header_that_leaves_a_column_unnamed_is_still_the_header(tmp_path):
    table = read(saved(tmp_path, "t.csv", ",name,type\na,Joe,cafe\nb,Ann,bar\n"))
    assert columns(table) == {"field_1": ["a", "b"], "name": ["Joe", "Ann"], "type": ["cafe", "bar"]}


@pytest.mark.parametrize("name", ["plain.csv", "title.csv", "padded titles.csv", "t.xlsx"])
@pytest.mark.parametrize("narrowed_by", ["selection", "filter", "expression"])
def test_selections_and_filters_are_honoured(tmp_path, name, narrowed_by):
    path = saved(tmp_path, name) if name in SAVED else workbook(tmp_path / name, TITLED)
    project, opened = QgsProject(), QgsVectorLayer(str(path))
    project.addMapLayer(opened)
    condition = " OR ".join(f"\"{field}\" LIKE '%老王%'" for field in opened.fields().names())
    source = QgsProcessingFeatureSourceDefinition(opened.id(), narrowed_by == "selection")
    if narrowed_by == "selection":
        opened.selectByExpression(condition)
    elif narrowed_by == "filter":
        assert opened.setSubsetString(condition)
    else:
        source.filterExpression = condition
    assert read(source, project=project).cells("id") == ["2"]


@pytest.mark.parametrize(("encoding", "name"), [("windows-1252", "Café"), ("GBK", "老王"), ("UTF-16", "Café")])
def test_an_encoding_is_never_guessed_but_is_honoured(tmp_path, encoding, name):
    path = saved(tmp_path, "t.csv", f"id,name\n1,{name}\n", encoding)
    as_text_layer = f"delimitedtext://{path.as_uri()}?geomType=none&encoding="
    for source in (path, as_text_layer + "UTF-8")[: 1 if encoding == "UTF-16" else 2]:
        with pytest.raises(QgsProcessingException, match="choose its encoding"):
            read(source)
    opened = QgsVectorLayer(str(path))
    opened.setProviderEncoding(encoding)
    assert read(opened).cells("name") == read(as_text_layer + encoding).cells("name") == [name]


@pytest.mark.parametrize(("chosen", "codec", "name"), [("System", "cp1251", "Цапля"), ("windows-949", "cp949", "백로")])
def test_the_encodings_in_which_excel_saves(tmp_path, monkeypatch, chosen, codec, name):
    # Qt offers “System” only on Windows.
    monkeypatch.setattr(QgsVectorDataProvider, "encoding", lambda provider: chosen)
    monkeypatch.setattr(locale, "getencoding", lambda: "cp1251", raising=False)
    monkeypatch.setattr(locale, "getdefaultlocale", lambda: ("ru_RU", "cp1251"), raising=False)
    assert read(saved(tmp_path, "t.csv", f"id,name\n1,{name}\n", codec)).cells("name") == [name]


def test_a_shapefile_in_another_encoding_than_it_claims(tmp_path):
    read(layer([(0, 0)], name=["Cafe"]), tmp_path / "t.shp")
    (tmp_path / "t.dbf").write_bytes((tmp_path / "t.dbf").read_bytes().replace(b"Cafe", b"Caf\xe9"))
    with pytest.raises(QgsProcessingException, match=r"“Caf\?”.*choose its encoding"):
        read(tmp_path / "t.shp")


@pytest.mark.parametrize(
    ("content", "message"),
    [("id,walk\n1,2\n2,2,5\n3,4\n", r"more cells than its header: 2 \| 2 \| 5"), ('id,name\n1,"a\n2,b\n', "quotation")],
)
def test_a_damaged_row_is_named(tmp_path, content, message):
    with pytest.raises(QgsProcessingException, match=message):
        read(saved(tmp_path, "t.csv", content))


@pytest.mark.parametrize("content", ["level;radius\n1;800\n2;7.500\n", 'level,radius\n1,800\n2,"7,500"\n'])
def test_a_mark_that_may_group_thousands_is_not_guessed(tmp_path, content):
    with pytest.raises(InputError, match=r"“radius”.*“7[.,]500”.*decimals or thousands"):
        read(saved(tmp_path, "t.csv", content)).numbers("radius")


def test_a_heading_in_another_unit_is_not_taken_for_metres():
    table = read(layer(**{"Radius (km)": [2]}))
    assert not table.has("radius")
    assert table.metres("radius km").tolist() == [2000]


RISKY = ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", "\t=1", "'=1+1", "of:=1+1", "-12.5", 'O\'Brien "x"', "'tis", "a\nb"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "ods"])
def test_formulas_stay_text_and_are_read_back(tmp_path, suffix):
    data, path = {"id": list(map(str, range(len(RISKY)))), "=name": RISKY}, tmp_path / f"out.{suffix}"
    read(layer(**data), path)
    assert columns(read(path)) == data
    if suffix == "csv":
        cells = [row[1] for row in csv.reader(path.read_text("utf-8").splitlines(keepends=True))]
        assert [cell for cell in cells if cell[0] in "=+-@\t"] == ["-12.5"]
    else:
        with zipfile.ZipFile(path) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
        assert b"<f>" not in content
        assert b"table:formula" not in content


@pytest.mark.parametrize(
    ("first", "last", "kept"),
    [
        (["1", "2", "3"], [["Total", "60"]], 3),
        (["a", "b", "c"], [["TOTAL:", "60"], ["Average", "20"]], 3),
        (["a", "b", "c"], [["合计", "60"]], 3),
        (["Shell", "Esso", "BP"], [["Total", "25"]], 4),
    ],
)
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_totals_are_skipped_but_not_a_shop_of_that_name(tmp_path, suffix, first, last, kept):
    names, minutes = zip(*zip(first, ["10", "20", "30"]), *last)
    assert len(read(copy(layer(shop=names, walk=list(map(int, minutes))), tmp_path / f"t.{suffix}"))) == kept


@pytest.mark.parametrize(("first", "kept"), [(["1", "2", "3"], 3), (["a", "b", "c"], 4)])
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_note_under_the_ids_is_skipped_but_not_a_name_under_names(tmp_path, suffix, first, kept):
    table = layer(shop=[*first, "Source: our own count"], walk=[10, 20, 30, None])
    assert len(read(copy(table, tmp_path / f"t.{suffix}"))) == kept
