"""Starts the Python that QGIS embeds as a process of its own."""

from __future__ import annotations

import os
import subprocess  # nosec B404
import sys
from pathlib import Path
from typing import Any

from foodhierarchy_plugin import about
from foodhierarchy_plugin.core.errors import InputError


def executable() -> Path:
    """Inside QGIS, `sys.executable` may be QGIS itself, so look under the interpreter's prefix."""
    prefix = Path(sys.prefix)
    candidates = [
        prefix / "bin" / f"python{sys.version_info.major}.{sys.version_info.minor}",  # Linux, conda
        prefix / "python.exe",  # OSGeo4W, conda on Windows
        prefix / "Scripts" / "python.exe",  # a virtual environment on Windows
        prefix.parent / "MacOS" / "python",  # newer macOS bundles: a wrapper that sets PYTHONHOME
    ]
    for candidate in candidates:
        if candidate.is_file():
            return candidate
    raise InputError(f"QGIS's Python program was not found under {prefix}. Reinstall QGIS with Python support.")


def start(arguments: list[str], path: list[str], variables: dict[str, str], **streams: Any) -> subprocess.Popen[bytes]:
    """A child that imports from `path`, in that order."""
    search_path = [os.path.abspath(entry) for entry in path if entry]  # noqa: PTH100
    return subprocess.Popen(  # nosec B603
        [str(executable()), *arguments],
        # `-m` imports from the working folder, where the user may keep a script named like a library.
        cwd=about.RESOURCES,
        env={**os.environ, **variables, "PYTHONPATH": os.pathsep.join(search_path)},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        **streams,
    )
