"""The classifier file: a ZIP of JSON and the boosters' own formats. See docs/classifier-file.md.

Reading it imports none of the classifiers' libraries, so QGIS's own process can.
"""

from __future__ import annotations

import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np

from foodhierarchy_plugin.core.classify.encoding import Attribute
from foodhierarchy_plugin.core.classify.kinds import KINDS, MEAN, SUFFIX
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.levels import Level

if TYPE_CHECKING:
    from foodhierarchy_plugin.core.classify.decision import Decision

FORMAT = "foodhierarchy-classifier"
VERSION = 1
MOST_BYTES = 50_000_000
_HEADER = "classifier.json"


class Header(TypedDict):
    method: str
    seed: int
    classifiers: list[str]
    levels: list[Level]
    shares: list[float]
    attributes: list[Attribute]
    decision: Decision
    importance: dict[str, list[list[float]]]
    """For each classifier and for "mean": shares by attribute and level."""
    doubts: list[list[float]]
    """Each level's `level_doubt.Doubt`."""


def pack(header: Header, models: list[bytes]) -> bytes:
    members = {
        _HEADER: json.dumps({"format": FORMAT, "version": VERSION, **header}, indent=1, allow_nan=False).encode(),
        **{KINDS[kind].member: model for kind, model in zip(header["classifiers"], models)},
    }
    if sum(map(len, members.values())) > MOST_BYTES:
        raise InputError(f"The classifier would exceed {MOST_BYTES // 10**6} MB. Leave out fields of long texts.")
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            # A ZipInfo has a fixed date, so the same run gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def read(path: str) -> tuple[Header, list[bytes]]:
    """The header, and the models in the order of its `classifiers`."""
    try:
        _check_size(path, Path(path).stat().st_size)
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
            header = json.loads(_member(archive, _HEADER))
            if header["format"] != FORMAT:
                raise damaged(path)
            if header["version"] > VERSION:
                raise InputError(
                    f"“{Path(path).name}” has classifier format {header['version']}, and this version of Food "
                    f"Hierarchy reads up to format {VERSION}. Update the plugin."
                )
            header.setdefault("doubts", [[0] * 4] * len(header["levels"]))  # optional in format 1
            if not _is_whole(header):
                raise damaged(path)
            return header, [_member(archive, KINDS[kind].member) for kind in header["classifiers"]]
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"The classifier file “{path}” cannot be read: {error.strerror}. Check its path.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, LookupError, TypeError, ValueError):
        raise damaged(path) from None


def read_header(path: str) -> Header:
    return read(path)[0]


def damaged(path: str) -> InputError:
    return InputError(
        f"“{Path(path).name}” is damaged or is not a classifier file. "
        f"Choose a {SUFFIX} file from “Classify retailers”, or run that again."
    )


def _check_size(path: str, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"“{Path(path).name}” holds {size / 10**6:,.0f} MB, and a classifier file at most {MOST_BYTES // 10**6}. "
            f"Choose a {SUFFIX} file from “Classify retailers”."
        )


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as member:
        return member.read(MOST_BYTES)


def _is_whole(header: Header) -> bool:
    def fits(numbers: Any, *shape: int) -> bool:
        return np.shape(numbers) == shape and bool(np.isfinite(numbers).all())

    levels, attributes, decision = header["levels"], header["attributes"], header["decision"]
    count = len(levels)
    return (
        header.keys() >= Header.__annotations__.keys()
        and all(level.keys() >= Level.__annotations__.keys() for level in levels)
        and all(attribute.keys() >= Attribute.__annotations__.keys() for attribute in attributes)
        and all(attribute["kind"] == "category" or fits(attribute["quantiles"], 5) for attribute in attributes)
        and fits([(level["number"], level["radius"]) for level in levels], count, 2)
        and fits(header["doubts"], count, 4)
        and fits(decision["weights"], 3)
        and fits(decision["slopes"], count, count)
        and fits([decision["intercepts"], decision["offsets"], header["shares"]], 3, count)
        and fits([header["importance"][kind] for kind in [*header["classifiers"], MEAN]], 4, len(attributes), count)
    )
