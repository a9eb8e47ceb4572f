"""Fields of amounts and of categories, checked as the network tools need them."""

from __future__ import annotations

import numpy as np

from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.core import words
from foodhierarchy_plugin.core.errors import InputError, examples
from foodhierarchy_plugin.core.tables import people
from foodhierarchy_plugin.core.tables.amounts import Amounts
from foodhierarchy_plugin.layers.table import Table

MOST_CATEGORIES = 50


def amounts_or_zero(job: Job, table: Table, field: str) -> np.ndarray:
    """Amounts to add up."""
    found = table.statistics(field)
    if found.above.any():
        capped = examples(table.take(np.flatnonzero(found.above)).texts(field))
        raise InputError(f"{table.label(field)} has {capped}, which only sets a lower bound. Give the amounts.")
    numbers = found.numbers
    if not np.nansum(numbers):
        raise InputError(f"{table.label(field)} is empty or 0 in every row. Choose another field.")
    if missing := int(np.isnan(numbers).sum()):
        codes = examples(table.take(np.flatnonzero(found.coded | found.capped)).texts(field))
        lacking = f"is empty or has a code ({codes})" if codes else "is empty"
        job.warn(f"{table.label(field)} {lacking} in {words.counted(missing, 'row')}, taken as 0.")
    return np.nan_to_num(numbers)


def statistics(job: Job, table: Table, field: str) -> Amounts:
    """Such as incomes or prices. The log counts the codes and the caps."""
    found = table.statistics(field)
    for marked, kind in ((found.coded, "a code for “no data”"), (found.capped, "only a bound")):
        if len(rows := np.flatnonzero(marked)):
            cells = examples(table.take(rows).texts(field))
            job.warn(f"{table.label(field)} has {kind}, and no amount, in {words.counted(len(rows), 'row')}: {cells}.")
    return found


def population(job: Job, table: Table, field: str) -> np.ndarray:
    """Counts of what `counted_noun` calls them."""
    if kind := people.share_kind(table.name_of(field), table.cells(field)):
        raise InputError(
            f"{table.label(field)} holds a {kind}, which cannot be added up as people. Choose a field of counts, or "
            "rename this one if it does hold counts."
        )
    return amounts_or_zero(job, table, field)


def counted_noun(table: Table, field: str) -> str:
    """“people”, or “households”, “families” or “dwellings” if the heading says so."""
    return people.counted_noun(table.name_of(field))


def group_members(job: Job, table: Table, field: str, everyone: np.ndarray) -> np.ndarray:
    """How many of each area's people belong to a group, given as a count or as a percentage."""
    numbers, heading = amounts_or_zero(job, table, field), table.name_of(field)
    kind = people.share_kind(heading, table.cells(field))
    whole = people.whole_of(numbers, kind, heading, everyone, table.label(field))
    if not whole:
        return numbers
    job.note(f"{table.label(field)} is read as a share of {whole}, and applied to each area's population.")
    return everyone * numbers / whole


def categories(table: Table, field: str) -> dict[str, np.ndarray]:
    """Which rows are of each category. Letter case, spacing and line breaks are ignored."""
    if not field:
        return {}
    texts = [text and " ".join(text.split()) for text in table.texts(field)]
    spelled = {text.casefold(): text for text in sorted(set(filter(None, texts)), reverse=True)}
    if len(spelled) > MOST_CATEGORIES:
        raise InputError(
            f"{table.label(field)} has {len(spelled):,} categories, and the limit is {MOST_CATEGORIES}. "
            "Group them first, such as into healthy and less healthy."
        )
    keys = np.array([text and text.casefold() for text in texts], dtype=object)
    return {spelled[key]: keys == key for key in sorted(spelled)}
