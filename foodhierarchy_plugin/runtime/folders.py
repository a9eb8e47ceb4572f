"""The plugin's folders in the user's QGIS profile. The plugin's own folder may be read-only."""

from __future__ import annotations

import os
from pathlib import Path

from qgis.core import QgsApplication


def profile_folder() -> Path:
    return Path(QgsApplication.qgisSettingsDirPath()) / "foodhierarchy"


def cache_folder() -> Path:
    """Compiled kernels and road graphs. Safe to delete."""
    return Path(os.environ.get("FOODHIERARCHY_CACHE") or profile_folder() / "cache")
