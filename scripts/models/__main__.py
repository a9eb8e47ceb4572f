"""`QGIS=3.40 scripts/with-qgis python -m scripts.models [id ...]` writes the models, in the oldest QGIS's format."""

from __future__ import annotations

import importlib
import pkgutil
import sys

from foodhierarchy_plugin import about
from scripts import in_process, models

in_process.start()
for entry in pkgutil.iter_modules(models.__path__):
    if entry.name not in ("__main__", "builder") and entry.name in (sys.argv[1:] or [entry.name]):
        model = importlib.import_module(f"{models.__name__}.{entry.name}").build()
        model.save(about.RESOURCES / "models" / f"{entry.name}.model3")
