"""Messages between QGIS and the worker: JSON, followed by the raw bytes of its arrays.

Only plain values and arrays cross, so that reading a message never imports a library or runs code.
"""

from __future__ import annotations

import json
import struct
from typing import IO, Any

import numpy as np

_SIZE = struct.Struct("<Q")


def send(stream: IO[bytes], message: Any) -> None:
    blocks: list[Any] = []
    header = json.dumps(_pack(message, blocks)).encode()
    stream.write(_SIZE.pack(len(blocks)))
    for block in [header, *blocks]:
        stream.write(_SIZE.pack(len(block)))
        stream.write(block)
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    """The next message. Raises EOFError when the other side has gone."""

    def read(size: int) -> bytearray:
        block = bytearray(size)
        if stream.readinto(block) != size:  # type: ignore[attr-defined]
            raise EOFError
        return block

    def read_size() -> int:
        return _SIZE.unpack(read(_SIZE.size))[0]

    header, *blocks = [read(read_size()) for _ in range(read_size() + 1)]
    return _unpack(json.loads(header), blocks)


def _pack(value: Any, blocks: list[Any]) -> Any:
    """JSON for a value: scalars stand as they are, and everything else is a list that starts with its kind."""
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, bytes):
        blocks.append(value)
        return ["bytes", len(blocks) - 1]
    if isinstance(value, np.ndarray):
        if value.dtype.hasobject:
            return ["objects", value.shape, [_pack(item, blocks) for item in value.flat]]
        blocks.append(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
        return ["array", value.shape, value.dtype.str, len(blocks) - 1]
    if isinstance(value, dict):
        return ["dict", [[_pack(key, blocks), _pack(item, blocks)] for key, item in value.items()]]
    if isinstance(value, (list, tuple)):
        return ["list" if isinstance(value, list) else "tuple", [_pack(item, blocks) for item in value]]
    raise TypeError(f"A {type(value).__name__} cannot be passed to or from the worker")


def _unpack(packed: Any, blocks: list[bytearray]) -> Any:
    if not isinstance(packed, list):
        return packed
    kind, first = packed[:2]
    if kind == "bytes":
        return bytes(blocks[first])
    if kind == "array":
        return np.frombuffer(blocks[packed[3]], packed[2]).reshape(first)
    if kind == "objects":
        return np.fromiter((_unpack(item, blocks) for item in packed[2]), object, len(packed[2])).reshape(first)
    if kind == "dict":
        return {_unpack(key, blocks): _unpack(item, blocks) for key, item in first}
    items = [_unpack(item, blocks) for item in first]
    return items if kind == "list" else tuple(items)
