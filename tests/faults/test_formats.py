"""The whole workflow in each format, every step reading what the one before wrote, against scratch layers."""

import pytest

from tests.faults import village
from tests.inputs.echo import copy
from tests.support import Log


def check_workflow(city, steps, baseline, place, extra=lambda step: {}, log=None, models=()):
    log = log or Log()
    stored = {name: copy(layer, place(name)) for name, layer in city.items()}
    chosen = [step for name, step in steps.items() if name in models or name not in village.MODELS]
    results = village.run_chain(chosen, stored, place, extra, log)[1]
    for step in chosen:
        for parameter in step.writes.keys() - {"CLASSIFIER"}:
            found, expected = (each[step.algorithm][parameter] for each in (results, baseline))
            too_long = step.algorithm == "serviceareas" and "too long for an XLSX cell" in log.text
            village.assert_same(found, expected, f"{step.algorithm}.{parameter}", places=not too_long)


# Models only hand their inputs to these algorithms, so each format tries one.
@pytest.mark.parametrize(
    ("suffix", "model"),
    [
        ("gpkg", ""),
        ("shp", "deserttobusiness"),
        ("geojson", ""),
        ("csv", "surveytomap"),
        ("xlsx", "poistorecommendation"),
    ],
)
def test_files(city, steps, baseline, tmp_path, suffix, model):
    check_workflow(city, steps, baseline, lambda name: tmp_path / "año 店" / f"{name} ü.{suffix}", models=[model])
    assert not list(tmp_path.rglob(".unfinished*"))


def test_postgis_and_its_password(city, steps, baseline, postgis, tmp_path):
    def reports(step):
        places = village.all_outputs(step, lambda name, suffix: tmp_path / f"{step.algorithm} {name}.{suffix}")
        return {name: path for name, path in places.items() if path.suffix == ".html"}

    log = Log()
    check_workflow(
        city, steps, baseline, lambda name: postgis.source(f"{name} ü"), reports, log, ["poistorecommendation"]
    )
    pages = [path.read_text() for path in tmp_path.glob("*.html")]
    assert len(pages) > 10
    assert "RETAILERS ü" in "".join(pages)
    # processing.run itself prints what it returns, and the next step needs the whole address.
    said = [line for line in f"{log.text}\n{log.textLog()}".splitlines() if not line.startswith("Results: ")]
    assert [text[:300] for text in [*pages, *said] if postgis.password in text] == []
    assert not [table for table in postgis.tables() if "unfinished" in table]
