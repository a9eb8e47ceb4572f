"""An order of a table's rows that follows from their content, so that nothing random depends on how they are sorted."""

from __future__ import annotations

import numpy as np

from foodhierarchy_plugin.core.tables import ids
from foodhierarchy_plugin.layers.table import Table, plain


def row_order(table: Table, keys: np.ndarray) -> np.ndarray:
    """By the columns of `keys`, then by the cells. A GeoPackage's fid is only the row's number, so it has no say."""
    order = np.lexsort(keys.T[::-1])
    same = (keys[order[1:]] == keys[order[:-1]]).all(axis=1)
    tied = np.append(same, False) | np.append(False, same)
    runs = np.append(0, np.cumsum(~same))
    fields = [index for index, name in enumerate(table.field_names) if name.casefold() != "fid"]

    def content(run_and_row: tuple[int, int]) -> tuple[int, list[str]]:
        cells = table.features[run_and_row[1]].attributes()
        return run_and_row[0], [ids.key(plain(cells[index])) or "" for index in fields]

    order[tied] = [row for _, row in sorted(zip(runs[tied].tolist(), order[tied].tolist()), key=content)]
    return order


def by_position(table: Table, xy: np.ndarray) -> np.ndarray:
    """By points on the plane, so that the layer's CRS has no say."""
    return row_order(table, np.nan_to_num(xy.round(3)))


def by_place(table: Table) -> np.ndarray:
    boxes = (shape.boundingBox() for shape in table.geometries())
    return row_order(table, np.nan_to_num([(box.xMinimum(), box.yMinimum()) for box in boxes]))
