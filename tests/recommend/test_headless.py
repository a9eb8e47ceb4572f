"""The three algorithms and their model through qgis_process, with no project."""

import pytest

from tests.recommend.towns import CHAINS, points, town_layer
from tests.support import column, run


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    path = tmp_path_factory.mktemp("town") / "points of interest.gpkg"
    run("native:savefeatures", INPUT=town_layer(0), OUTPUT=path)
    return {"POIS": path, "CATEGORY_FIELD": "kind", "BUSINESSES": ", ".join(CHAINS)}


def summary(result):
    return dict(zip(column(result["SUMMARY"], "key"), column(result["SUMMARY"], "value")))


def test_the_model_equals_its_steps(headless, inputs, tmp_path):
    files = {name: tmp_path / f"{name}.gpkg" for name in ("RECOMMENDATIONS", "OUTLET_PROFILES", "SUMMARY")}
    model = headless.run("poistorecommendation", **inputs, **files)
    outlets, sites, output = (tmp_path / name for name in ("outlets.shp", "sites.shp", "output.geojson"))
    profiles = headless.run("siteprofiles", **inputs, CELL_SIZE=250, OUTPUT_OUTLETS=outlets, OUTPUT_SITES=sites)
    steps = headless.run("recommendbusiness", INPUT=sites, OUTLETS=outlets, OUTPUT=output)
    assert column(model["RECOMMENDATIONS"], "business") == column(output, "business")
    assert set(column(output, "business")) >= set(CHAINS)
    assert summary(model) == pytest.approx({key: {**profiles, **steps}[key] for key in summary(model)})
    assert summary(model)["BALANCED_ACCURACY"] > 0.85


def test_the_model_with_sites_and_a_published_method(inputs):
    result = run("poistorecommendation", **inputs, SITES=points([(2000, 2000), (9000, 0)]), METHOD="one_min")
    assert (summary(result)["SITE_COUNT"], column(result["RECOMMENDATIONS"], "business")[1]) == (2, None)
    assert "ACCURACY" not in summary(result)


def test_evaluation(headless, inputs, tmp_path):
    result = headless.run("evaluaterecommendation", **inputs, REPEATS=2, OUTPUT=tmp_path / "scores.csv")
    assert float(column(result["OUTPUT"], "accuracy")[0]) == pytest.approx(result["ACCURACY"])
    assert result["ACCURACY"] > 0.85
