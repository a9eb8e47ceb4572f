"""GDAL reports a damaged file to its log, and then ends as if the file were whole."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from osgeo import gdal


@contextlib.contextmanager
def collected() -> Iterator[list[str]]:
    """The failures on this thread meanwhile."""
    failures: list[str] = []

    def note(severity: int, number: int, message: str) -> None:
        if severity >= gdal.CE_Failure:
            failures.append(message)

    gdal.PushErrorHandler(note)
    try:
        yield failures
    finally:
        gdal.PopErrorHandler()
