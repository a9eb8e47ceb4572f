"""Fields of amounts and of categories, checked as the network tools need them."""

from __future__ import annotations

import re

import numpy as np

from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.core import names
from foodhierarchy_plugin.core.errors import InputError, examples
from foodhierarchy_plugin.layers.output import free_name
from foodhierarchy_plugin.layers.table import Table
from foodhierarchy_plugin.reports import words

MOST_CATEGORIES = 50


def amounts(table: Table, field: str) -> np.ndarray:
    """A field of numbers that cannot be negative."""
    numbers = table.numbers(field)
    if (numbers < 0).any():
        found = examples(map(words.number, numbers[numbers < 0]))
        raise InputError(f"{table.label(field)} cannot be negative, but has {found}. Correct or empty those cells.")
    return numbers


def amounts_or_zero(job: Job, table: Table, field: str) -> np.ndarray:
    numbers = amounts(table, field)
    if not np.nansum(numbers):
        raise InputError(f"{table.label(field)} is empty or 0 in every row. Choose another field.")
    if missing := int(np.isnan(numbers).sum()):
        job.warn(f"{table.label(field)} is empty in {words.counted(missing, 'row')}, taken as 0.")
    return np.nan_to_num(numbers)


def categories(table: Table, field: str) -> tuple[dict[str, str], np.ndarray]:
    """The output field of each category with its name, and a yes/no column for each. Letter case is ignored."""
    if not field:
        return {}, np.zeros((len(table), 0), dtype=bool)
    texts = table.texts(field)
    spelled = {text.casefold(): text for text in sorted(set(texts) - {None}, reverse=True)}
    if len(spelled) > MOST_CATEGORIES:
        raise InputError(
            f"{table.label(field)} has {len(spelled):,} categories, and the limit is {MOST_CATEGORIES}. "
            "Group them first, such as into healthy and less healthy."
        )
    rank = {key: place for place, key in enumerate(sorted(spelled))}
    taken: set[str] = set()
    fields = {
        free_name("a_" + (re.sub("[^a-z0-9]", "", names.fold(key)) or str(place + 1)), taken): spelled[key]
        for key, place in rank.items()
    }
    codes = np.array([-1 if text is None else rank[text.casefold()] for text in texts])
    return fields, codes[:, None] == np.arange(len(rank))
