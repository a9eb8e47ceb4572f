"""What the fields of the areas say about who lives in them."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.network.columns import amounts_or_zero, categories
from foodhierarchy_plugin.algorithms.plan.people import Areas
from foodhierarchy_plugin.core import values
from foodhierarchy_plugin.core.errors import InputError, examples
from foodhierarchy_plugin.core.plan import equity
from foodhierarchy_plugin.layers.table import Table
from foodhierarchy_plugin.reports import words

_SETTLEMENTS = {"urban": 1, "u": 1, "rural": 0, "r": 0}


def yes_no(table: Table, field: str, other_words: Mapping[str, int] | None = None) -> np.ndarray:
    """1, 0, or NaN for an empty cell."""
    cells = [(other_words or {}).get((text or "").casefold(), text) for text in table.texts(field)]
    flags = values.inferred(cells, table.label(field))
    if flags.dtype.kind != "f" or not np.isin(flags[~np.isnan(flags)], (0, 1)).all():
        found = examples(filter(None, table.texts(field)))
        raise InputError(f"{table.label(field)} must hold yes/no or 1/0, but has {found}. Choose another field.")
    return flags


def urban(job: Job, table: Table) -> np.ndarray:
    field = job.text("URBAN_FIELD")
    flags = yes_no(table, field, _SETTLEMENTS) if field else np.ones(len(table))
    if missing := int(np.isnan(flags).sum()):
        job.warn(f"{table.label(field)} is empty for {words.counted(missing, 'area')}, taken as urban.")
    return flags != 0


def read(job: Job, areas: Areas, low_income: np.ndarray | None, income: np.ndarray | None) -> list[equity.Group]:
    """Everyone, then each group, with its people in each area."""
    table, population = areas.table, areas.population
    groups = [("Everyone", population)]
    if low_income is not None:
        groups += [
            ("Low-income areas", population * (low_income == 1)),
            ("Other areas", population * (low_income == 0)),
        ]
    if income is not None:
        groups += equity.fifths(job.text("INCOME_FIELD"), income, population)
    if field := job.text("GROUP_FIELD"):
        spelled, members = categories(table, field)
        groups += [(f"{field}: {name}", population * member) for name, member in zip(spelled.values(), members.T)]
        if not members.any(axis=1).all():
            groups.append((f"{field}: no value", population * ~members.any(axis=1)))
    return groups + [(field, amounts_or_zero(job, table, field)) for field in job.texts("GROUP_COUNT_FIELDS")]
