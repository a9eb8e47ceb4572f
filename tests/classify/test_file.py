import json
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from foodhierarchy_plugin.core.classify import storage
from tests.classify.town import Town
from tests.support import Log, column, layer, run

FIXTURES = Path(__file__).parent / "fixtures"


def applied(retailers, file, **more):
    return run("applyclassifier", INPUT=retailers, CLASSIFIER=file, **more)["OUTPUT"]


def rewritten(file, target, name, change):
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return target


def header_with(**changed):
    return lambda content: json.dumps({**json.loads(content), **changed})


def test_unlabelled_retailers_get_the_same_levels_again_in_any_company(town, classified):
    output = applied(town.retailers(), classified["CLASSIFIER"])
    for name in ["hier_level", "radius_m", "p_1", "confidence"]:
        again, before = (np.delete(column(source, name), town.surveyed) for source in (output, classified["OUTPUT"]))
        np.testing.assert_allclose(again, before, atol=1e-12)
    alone = layer(**{name.upper(): cells[:3] for name, cells in town.columns.items()})
    assert column(applied(alone, classified["CLASSIFIER"]), "p_3") == pytest.approx(column(output, "p_3")[:3])


def test_a_file_of_format_1_gives_what_it_gave_when_it_was_written():
    """Never replace these fixtures: a new format gets new ones beside them."""
    stored = json.loads((FIXTURES / "format-1.json").read_text())
    given = {"INPUT": layer(**stored["retailers"]), "CLASSIFIER": FIXTURES / "format-1.fhc"}
    outputs = {
        "applied": run("applyclassifier", **given)["OUTPUT"],
        "explained": run("explainlevels", **given, VALUES="TEMPORARY_OUTPUT")["VALUES"],
    }
    for step, output in outputs.items():
        for name, expected in stored[step].items():
            assert column(output, name) == pytest.approx(expected, abs=1e-5)


def test_another_city_raises_no_warning_but_another_currency_does(classified):
    other, log = Town(seed=5), Log()
    applied(other.retailers(), classified["CLASSIFIER"], feedback=log)
    assert "unlike" not in log.text
    changed = other.retailers(size=other.columns["size"] / 7, type=["kiosk"] * 600, noise=[None] * 600)
    assert None not in column(applied(changed, classified["CLASSIFIER"], feedback=log), "hier_level")
    assert re.findall("“(.*?)” is unlike", log.text) == ["size", "type", "noise"]


def test_a_missing_or_mistyped_field(town, classified):
    with pytest.raises(QgsProcessingException, match="“retailers” lacks “size”, “chain”"):
        applied(town.retailers(size=None, chain=None), classified["CLASSIFIER"])
    with pytest.raises(QgsProcessingException, match="“size” of “retailers” must hold numbers, but has “big”"):
        applied(town.retailers(size=["big"] * 600), classified["CLASSIFIER"])


def circular(content):
    (tree,) = json.loads(content)
    return json.dumps([{**tree, "left": [0, *tree["left"][1:]]}])


@pytest.mark.parametrize(
    ("member", "change", "message"),
    [
        ("classifier.json", header_with(version=2), "has classifier format 2.*Update the plugin"),
        ("classifier.json", header_with(levels=[]), "is damaged"),
        ("classifier.json", header_with(classifiers=["svm"] * 3), "is damaged"),
        ("classifier.json", lambda content: b"[]", "is damaged"),
        ("xgboost.json", lambda content: content[:500], "is damaged"),
        ("catboost.cbm", lambda content: content[:500], "is damaged"),
        ("tree.json", circular, "is damaged"),
        ("tree.json", lambda content: bytes(storage.MOST_BYTES + 1), "a classifier file at most 50"),
    ],
)
def test_a_newer_or_altered_file(town, classified, tmp_path, member, change, message):
    with pytest.raises(QgsProcessingException, match=message):
        applied(town.retailers(), rewritten(classified["CLASSIFIER"], tmp_path / "bad.fhc", member, change))


def test_a_cut_or_corrupted_file(town, classified, tmp_path):
    content, file = Path(classified["CLASSIFIER"]).read_bytes(), tmp_path / "bad.fhc"
    for broken in [b"", b"id,level", content[:-100], content[:5000] + bytes(50) + content[5050:]]:
        file.write_bytes(broken)
        with pytest.raises(QgsProcessingException, match="is damaged or is not a classifier file"):
            applied(town.retailers(), file)
    with pytest.raises(QgsProcessingException, match="cannot be read"):
        applied(town.retailers(), tmp_path / "absent.fhc")
