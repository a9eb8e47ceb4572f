import configparser
import json
import subprocess
import sys
import zipfile
from pathlib import Path

from foodhierarchy_plugin import about
from scripts.package import build_zip


def test_the_zip_meets_the_rules_of_the_plugin_repository(tmp_path):
    path = build_zip(tmp_path)
    with zipfile.ZipFile(path) as archive:
        files = [Path(name) for name in archive.namelist()]
        metadata = configparser.ConfigParser(interpolation=None)
        metadata.read_string(archive.read("foodhierarchy_plugin/metadata.txt").decode())
        executable = [entry.filename for entry in archive.infolist() if entry.external_attr >> 16 & 0o111]
    inside = {file.relative_to("foodhierarchy_plugin").as_posix() for file in files}
    assert {"__init__.py", "LICENSE", "README.md", metadata["general"]["icon"]} <= inside
    assert all(
        metadata["general"][key] for key in ("name", "qgisMinimumVersion", "description", "about", "version", "author")
    )
    assert {file.suffix for file in files} <= {"", ".py", ".txt", ".md", ".svg", ".html", ".model3", ".ini", ".qm"}
    assert not [part for file in files for part in file.parts if part.startswith(".") or part == "__pycache__"]
    assert not executable
    assert path.stat().st_size < 25e6


def test_pip_installs_a_plugin_that_qgis_loads(tmp_path, headless):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", tmp_path / "packages", about.ROOT], check=True)
    profile = {"QGIS_PLUGINPATH": str(tmp_path / "packages"), "QGIS_CUSTOM_CONFIG_PATH": str(tmp_path)}
    options = {"env": {**headless.environment, **profile}, "cwd": tmp_path, "check": True, "capture_output": True}
    subprocess.run(["qgis_process", "plugins", "enable", "foodhierarchy_plugin"], **options)
    listed = json.loads(subprocess.run(["qgis_process", "--json", "list"], **options).stdout)
    assert {"foodhierarchy:accessibility", "foodhierarchy:surveytomap"} <= listed["providers"]["foodhierarchy"][
        "algorithms"
    ].keys()
