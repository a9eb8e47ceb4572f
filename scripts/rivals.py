"""Other people's tools, for comparison. They bring their own PROJ and GEOS, so they live in a separate environment."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

from foodhierarchy_plugin import about

HOME = Path(os.environ.get("FOODHIERARCHY_HOME", about.ROOT / ".cache"))
_REQUIREMENTS = about.ROOT / "scripts" / "environments" / "rivals.txt"
_FOLDER = HOME / "rivals"


def run(script: Path, *arguments: object) -> str:
    """Run a script in the rivals' environment and return what it prints."""
    prepare()
    return _call(_FOLDER / "bin" / "python", script, *arguments)


def prepare() -> None:
    """Install the rivals unless they are there. Call this before timing one."""
    stamp, wanted = _FOLDER / "installed.txt", _REQUIREMENTS.read_text()
    if not stamp.exists() or stamp.read_text() != wanted:
        _call(sys.executable, "-m", "venv", _FOLDER)
        _call(_FOLDER / "bin" / "python", "-m", "pip", "install", "--quiet", "-r", _REQUIREMENTS)
        stamp.write_text(wanted)


def _call(*command: object) -> str:
    apart = {key: value for key, value in os.environ.items() if not key.startswith(("PYTHONPATH", "PROJ_", "GDAL_"))}
    return subprocess.run(list(map(str, command)), env=apart, check=True, stdout=subprocess.PIPE, text=True).stdout
