"""Which shop, and which chain, each row of a layer of retailers stands for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.core import words
from foodhierarchy_plugin.core.errors import InputError, examples
from foodhierarchy_plugin.core.tables import chains, repeats
from foodhierarchy_plugin.core.tables.chains import Chains
from foodhierarchy_plugin.core.tables.shop_words import identifying
from foodhierarchy_plugin.layers.table import Table, plain

_ROW_NUMBERS = ("fid", "ogc_fid", "objectid", "row_id")


@dataclass
class Shops:
    row: np.ndarray
    """For each row, the one that stands for its shop. `result[row]` hands a shop's result to its repeats."""
    chains: Chains

    @property
    def repeated(self) -> np.ndarray:
        """The rows not to count."""
        return self.row != np.arange(len(self.row))

    def in_any_row(self, mask: np.ndarray) -> np.ndarray:
        """Marks all rows of each shop with a marked row: one listed as a bakery and as a supermarket is both."""
        return np.isin(self.row, self.row[mask])


def read_shops(job: Job, table: Table, xy: np.ndarray, name_field: str = "", reach: np.ndarray | None = None) -> Shops:
    """Finds the repeats, and counts them in the log. Of a shop's rows, that with the longest `reach` stands for it."""
    fields = identifying(table.field_names) | ({"name": name_field} if name_field else {})
    cells = {role: table.cells(field) for role, field in fields.items()}
    names = cells.get("name", [None] * len(table))
    found = chains.of(names, cells.get("brand"))
    compared = [index for index, field in enumerate(table.field_names) if field.casefold() not in _ROW_NUMBERS]

    def preference(row: int) -> Any:
        own = [plain(table.features[row][index]) for index in compared]
        return 0 if reach is None else -np.nan_to_num(reach[row], nan=-1), own.count(None), list(map(str, own))

    shops = Shops(repeats.shop_rows(xy, found, cells.get("address"), cells.get("id"), preference), found)
    if len(rows := np.flatnonzero(shops.repeated)):
        listed = examples(sorted(str(names[row] or cells.get("brand", names)[row] or cells["id"][row]) for row in rows))
        job.warn(f"“{table.name}” has {words.counted(len(rows), 'repeated row')}. Each shop counts once: {listed}.")
    return shops


def places_if_any(job: Job, table: Table) -> np.ndarray:
    """For a tool that needs no places, so that missing or bad coordinates only hide repeats. They give NaN."""
    try:
        return job.plane(table).points(table)
    except InputError:
        return np.full((len(table), 2), np.nan)
