"""The installer, with the real pip on wheels made here."""

import importlib
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from foodhierarchy_plugin.runtime import folders, interpreter, libraries
from tests.support import Log, run


@pytest.fixture
def offer(tmp_path, monkeypatch):
    """The plugin needs only `pantry`, and pip sees only the wheels that a test offers."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(folders, "profile_folder", lambda: tmp_path / "profile é")
    monkeypatch.setattr(libraries, "requirements", lambda: ["numpy>=1.26", "pantry>=1"])
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))

    def wheel(name, version, needs="", code=""):
        with zipfile.ZipFile(tmp_path / f"{name}-{version}-py3-none-any.whl", "w") as archive:
            info, requires = f"{name}-{version}.dist-info", f"Requires-Dist: {needs}\n" if needs else ""
            archive.writestr(f"{name}.py", code)
            archive.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires}")
            archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            archive.writestr(f"{info}/RECORD", "")

    return wheel


def test_what_is_missing_goes_into_the_profile_and_qgis_keeps_its_numpy(offer):
    offer("pantry", "1", "numpy")
    offer("pantry", "2", "numpy>=99")
    offer("numpy", "99")
    assert libraries.missing() == ["pantry"]
    assert run("installlibraries")["INSTALLED"] == "pantry==1"
    assert libraries.missing() == []
    (folder,) = libraries.home().iterdir()
    assert sys.path[-1] == str(folder)
    assert not list(folder.glob("numpy*"))
    assert importlib.util.find_spec("numpy").origin == np.__file__
    assert run("installlibraries")["INSTALLED"] == ""


def test_a_failed_or_cancelled_install_leaves_the_last_one_working(offer):
    offer("pantry", "1")
    run("installlibraries")
    working = libraries.installs()
    offer("pantry", "2", code="raise OSError('Library not loaded: libomp.dylib')")
    with pytest.raises(QgsProcessingException, match=r"nothing was changed.*brew install libomp"):
        run("installlibraries", REINSTALL=True)
    log = Log()
    log.progressChanged.connect(lambda percent: percent > 30 and log.cancel())
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("installlibraries", REINSTALL=True, feedback=log)
    assert list(libraries.home().iterdir()) == working
    assert libraries.missing() == []


@pytest.mark.parametrize(
    ("prefix", "program"),
    [
        ("usr", f"usr/bin/python3.{sys.version_info.minor}"),
        ("OSGeo4W/apps/Python312", "OSGeo4W/apps/Python312/python.exe"),
        ("QGIS-LTR.app/Contents/MacOS", f"QGIS-LTR.app/Contents/MacOS/bin/python3.{sys.version_info.minor}"),
        ("QGIS.app/Contents/Frameworks", "QGIS.app/Contents/MacOS/python"),
    ],
)
def test_the_interpreter_is_found_in_each_layout(tmp_path, monkeypatch, prefix, program):
    (tmp_path / program).parent.mkdir(parents=True)
    (tmp_path / program).touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path / prefix))
    assert interpreter.executable() == tmp_path / program


def test_without_its_libraries_the_plugin_loads_and_says_what_to_do(headless, monkeypatch, tmp_path):
    if not Path(importlib.util.find_spec("scipy").origin).is_relative_to(sys.prefix):
        pytest.skip("this QGIS ships SciPy")
    for variable in ("PATH", "PYTHONPATH"):
        entries = headless.environment[variable].split(":")
        monkeypatch.setitem(
            headless.environment, variable, ":".join(e for e in entries if not e.startswith(sys.prefix))
        )
    with pytest.raises(RuntimeError, match=r"is missing\. Run “Install libraries”"):
        headless.run("sampledata", RETAILERS=tmp_path / "retailers.gpkg")
