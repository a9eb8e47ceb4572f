"""`make bench` runs every section; `make bench ONLY="network levels"` runs those named."""

from __future__ import annotations

import importlib
import pkgutil
import sys
import tempfile
from pathlib import Path

from scripts.bench import sections
from scripts.bench.harness import Bench

names = [module.name for module in pkgutil.iter_modules(sections.__path__)]
if unknown := set(sys.argv[1:]) - set(names):
    sys.exit(f"No section {', '.join(unknown)}. There are: {', '.join(names)}")
with tempfile.TemporaryDirectory(prefix="foodhierarchy-bench-") as folder:
    bench = Bench(Path(folder))
    for name in sys.argv[1:] or names:
        print(f"\n## {name}\n", flush=True)
        importlib.import_module(f"{sections.__name__}.{name}").run(bench)
