"""How to start the Python that QGIS embeds as a process of its own."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from foodhierarchy_plugin import about
from foodhierarchy_plugin.core.errors import InputError


def executable() -> Path:
    """Inside QGIS, `sys.executable` may be QGIS itself, so look under the interpreter's prefix."""
    versioned = f"python{sys.version_info.major}.{sys.version_info.minor}"
    prefix, program_folder = Path(sys.prefix), Path(sys.executable).parent
    candidates = [
        prefix / "bin" / versioned,
        prefix / "python.exe",
        prefix / "Scripts" / "python.exe",
        program_folder / "bin" / versioned,
        program_folder / versioned,
    ]
    for candidate in candidates:
        if candidate.is_file():
            return candidate
    raise InputError(f"QGIS's Python program was not found under {prefix}. Reinstall QGIS with Python support.")


def environment() -> dict[str, str]:
    """Variables under which the child imports exactly what this process would."""
    search_path = [*filter(None, sys.path), str(about.PACKAGE.parent)]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(search_path)}
