"""The plugin's folders in the user's QGIS profile. The plugin's own folder may be read-only."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

from qgis.core import QgsApplication, QgsProcessingUtils


def profile_folder() -> Path:
    return Path(QgsApplication.qgisSettingsDirPath()) / "foodhierarchy"


def cache_folder() -> Path:
    """Compiled kernels and road graphs. Safe to delete."""
    return Path(os.environ.get("FOODHIERARCHY_CACHE") or profile_folder() / "cache")


def kernel_folder() -> Path:
    """numba fails without a folder that it can write to, so a read-only cache gives way to a temporary one."""
    folder = cache_folder() / "kernels"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return Path(QgsProcessingUtils.tempFolder()) / "kernels"
    return folder
