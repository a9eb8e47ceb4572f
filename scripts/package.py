"""Builds the plugin ZIP in dist/, from the wheel, so that both hold the same files."""

from __future__ import annotations

import tempfile
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from foodhierarchy_plugin import about


def build_zip(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / f"{about.PACKAGE.name}-{about.version()}.zip"
    with tempfile.TemporaryDirectory() as scratch:
        (wheel_path,) = WheelBuilder(str(about.ROOT)).build(directory=scratch, versions=["standard"])
        with zipfile.ZipFile(wheel_path) as wheel, zipfile.ZipFile(target, "w") as plugin:
            for entry in wheel.infolist():
                if entry.filename.startswith(f"{about.PACKAGE.name}/"):
                    plugin.writestr(entry, wheel.read(entry))
    return target


if __name__ == "__main__":
    for old in (about.ROOT / "dist").glob("*.zip"):
        old.unlink()
    print(build_zip(about.ROOT / "dist"))
