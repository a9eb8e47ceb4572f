import pytest
from qgis.core import QgsProject

from foodhierarchy_plugin.gui.desktop import Desktop
from scripts.window import Window, run_and_open, wait
from tests.classify.town import FIELDS, Town


@pytest.fixture(autouse=True)
def project(monkeypatch):
    # pytest-qgis gives Processing a mock window, which QGIS refuses when it opens results.
    monkeypatch.setattr("processing.gui.Postprocessing.iface", None)
    yield QgsProject.instance()
    QgsProject.instance().clear()


@pytest.fixture
def window():
    window = Window()
    yield window
    window.close()


@pytest.fixture
def desktop(window, plugin):
    desktop = Desktop(window, plugin.provider)
    yield desktop
    desktop.unload()


@pytest.fixture
def panel(desktop):
    desktop.dock_action.trigger()
    wait(lambda: desktop.dock.panel and not desktop.dock.panel.busy)
    return desktop.dock.panel


@pytest.fixture(scope="package")
def town():
    return Town(count=300)


@pytest.fixture
def classify(town):
    """Runs “Classify retailers” as from the toolbox."""

    def classify(**changed):
        given = {"INPUT": town.retailers(), "FIELDS": FIELDS, "TRAINING": town.labels(), "RADII": town.radii}
        return run_and_open("classifyretailers", **{**given, "OUTPUT": "TEMPORARY_OUTPUT", **changed})

    return classify
