"""Past a limit, a run is refused before it takes the memory."""

import re
import subprocess
import sys
import zipfile

import psutil
import pytest
from qgis.core import QgsProcessingException

from foodhierarchy_plugin import about
from foodhierarchy_plugin.layers import reader
from foodhierarchy_plugin.runtime import worker
from tests.faults import village
from tests.inputs.echo import columns, read
from tests.support import layer, run

_ROOM = 600_000_000
_STATED = {
    "Rows in a layer or file": ("layers.table.MOST_FEATURES", 1),
    "CSV file": ("layers.reader.MOST_TEXT_BYTES", 10**9),
    "Cells of a generated grid": ("layers.grid.MOST_CELLS", 1),
    "Surveyed retailers": ("core.survey.levels.MOST_RETAILERS", 1),
    "Attributes to classify by": ("core.classify.encoding.MOST_ATTRIBUTES", 1),
    "Levels to classify into": ("core.classify.labels.MOST_LEVELS", 1),
    "Classifier file, unpacked": ("core.classify.storage.MOST_BYTES", 10**6),
    "Levels in accessibility": ("algorithms.network.places.MOST_LEVELS", 1),
    "Categories in accessibility": ("algorithms.network.measures.MOST_CATEGORIES", 1),
    "Vertices of service areas": ("core.network.service_areas.MOST_VERTICES", 1),
    "Points that people are spread over": ("core.plan.samples.MOST_SAMPLES", 1),
    "Candidate sites × locations in reach": ("core.plan.sites.MOST_PAIRS", 1),
    "Businesses": ("core.recommend.businesses.MOST_BUSINESSES", 1),
    "Outlets": ("algorithms.recommend.case.MOST_OUTLETS", 1),
    "Sites × businesses": ("algorithms.recommend.case.MOST_PAIRS", 1),
    "Sets of businesses in an evaluation": ("core.recommend.evaluation.MOST_SETS", 1),
}


@pytest.fixture
def capped(layers):
    """QGIS and its worker may each take 600 MB more than they have."""
    if sys.platform != "linux":
        pytest.skip("the cap is set with Linux's prlimit")
    with worker.borrow() as idle:
        for module in ("core.classify.training", "core.network.store", "core.recommend.evaluation"):
            idle.warm_up(module)
        idle.call("core.names.fold", {"name": ""})
        processes = [psutil.Process(), psutil.Process(idle.process.pid)]
    usual = processes[0].rlimit(psutil.RLIMIT_DATA)
    for process in processes:
        process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + _ROOM, usual[1]))
    yield
    for process in filter(psutil.Process.is_running, processes):
        process.rlimit(psutil.RLIMIT_DATA, usual)


def with_columns(source, **more):
    table = read(source)
    return layer([shape.asWkt() for shape in table.geometries()], table.crs.authid(), **{**columns(table), **more})


def test_the_manual_states_the_real_limits():
    manual = (about.ROOT / "docs" / "inputs.md").read_text(encoding="utf-8")
    script = "".join(
        f"from foodhierarchy_plugin.{path.replace('.MOST', ' import MOST')} as most; print(f'{{most // {unit}:,}}')\n"
        for path, unit in _STATED.values()
    )
    # In a process of its own, since some of these modules import numba.
    printed = subprocess.run([sys.executable, "-c", script], cwd=about.ROOT, capture_output=True, text=True, check=True)
    stated = [re.search(rf"\| {label} \| ([\d,]+)", manual)[1] for label in _STATED]
    assert stated == printed.stdout.split()


def test_too_many_cells(capped, steps, layers):
    for algorithm, given in [("accessibility", "LOCATIONS"), ("siteprofiles", "SITES")]:
        unused = {"POPULATION_FIELD": None} if given == "LOCATIONS" else {}
        said = village.attempt(steps[algorithm], layers, CELL_SIZE=1, **{given: None}, **unused)[1]
        assert "the limit is 2,000,000" in said, algorithm


def test_too_many_rows(capped, tmp_path, monkeypatch):
    (tmp_path / "long.csv").write_text("id,n\n" + "1,2\n" * 5_001_000)
    (tmp_path / "short.csv").write_text("id,n\n1,2\n")
    (tmp_path / "long.vrt").write_text(
        '<OGRVRTDataSource><OGRVRTLayer name="short"><SrcDataSource relativeToVRT="1">short.csv</SrcDataSource>'
        "<FeatureCount>90000000</FeatureCount></OGRVRTLayer></OGRVRTDataSource>"
    )
    for file in ("long.csv", "long.vrt"):
        with pytest.raises(QgsProcessingException, match=r"“long”.*5,000,000"):
            read(tmp_path / file)
    monkeypatch.setattr(reader, "MOST_TEXT_BYTES", 5)
    with pytest.raises(QgsProcessingException, match="“short” is larger than"):
        read(tmp_path / "short.csv")


def test_a_classifier_file_that_unpacks_to_a_gigabyte(capped, steps, layers, tmp_path):
    bomb = tmp_path / "bomb.fhc"
    with (
        zipfile.ZipFile(layers["classifier"]) as real,
        zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(real.namelist()[0], "w") as member,
    ):
        for _ in range(100):
            member.write(bytes(10**7))
    assert "a classifier file at most 50" in village.attempt(steps["applyclassifier"], layers, CLASSIFIER=bomb)[1]


def test_a_whole_country_of_openstreetmap(capped, tmp_path):
    with (tmp_path / "country.osm.pbf").open("wb") as file:
        file.truncate(4 * 10**9)
    with pytest.raises(QgsProcessingException, match="the limit is 500 MB"):
        run("importosm", INPUT=tmp_path / "country.osm.pbf", NETWORK="TEMPORARY_OUTPUT")


def test_too_many_attributes_levels_categories_and_businesses(capped, steps, layers):
    count = len(layers["described"])
    wide = {f"a{number}": range(number, number + count) for number in range(201)}
    outlets = layer([(680_000, 300_000)] * 50_001, "EPSG:32631", business=["a", "b", "c"] * 16_667)
    for algorithm, changes, expected in [
        (
            "classifyretailers",
            {"INPUT": with_columns(layers["described"], **wide), "FIELDS": list(wide)},
            "limit is 200",
        ),
        ("classifyretailers", {"LEVEL_FIELD": "id"}, "limit is 15"),
        ("accessibility", {"LEVEL_FIELD": "id"}, "at most 20 levels"),
        ("accessibility", {"CATEGORY_FIELD": "id"}, "limit is 50"),
        ("recommendbusiness", {"OUTLETS": layers["RETAILERS"], "BUSINESS_FIELD": "id"}, "limit is 200"),
        ("recommendbusiness", {"OUTLETS": outlets}, "limit is 50,000"),
    ]:
        assert expected in village.attempt(steps[algorithm], layers, **changes)[1]
