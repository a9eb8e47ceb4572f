import pytest

from tests.classify.town import Town


@pytest.fixture(scope="package")
def town():
    return Town()


@pytest.fixture(scope="package")
def classified(town, tmp_path_factory):
    folder = tmp_path_factory.mktemp("classified")
    return town.classify(CLASSIFIER=folder / "分类 器.fhc", REPORT=folder / "report.html")
