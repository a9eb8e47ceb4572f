"""Where the table is in a sheet as people save it: its separator, its header below any titles, and its rows."""

from __future__ import annotations

import csv
import io
import itertools
import statistics
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from foodhierarchy_plugin.core import values
from foodhierarchy_plugin.core.errors import InputError

Row = Sequence[str]

# The comma comes last, since it also turns up in decimals and titles.
_SEPARATORS = "\t;|,"
_ROWS_LOOKED_AT = 60


class Sheet(NamedTuple):
    names: list[str]
    """One for each column, empty for a column without heading or content."""
    header: int
    body: list[int]


def separator(text: str) -> str:
    """The one that splits the most rows into the same number of cells."""

    def regular_rows(candidate: str) -> int:
        head = io.StringIO(text[:100_000], newline="")
        rows = itertools.islice(csv.reader(head, delimiter=candidate, skipinitialspace=True), _ROWS_LOOKED_AT)
        widths = Counter(len(row) for row in rows if row)
        regular = max((count for width, count in widths.items() if width > 1), default=0)
        return regular if regular > 1 or sum(widths.values()) == 1 else 0

    best = max(_SEPARATORS, key=regular_rows)
    return best if regular_rows(best) else ","


def records(text: str, delimiter: str, name: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return [row for row in reader if row]
    except csv.Error as error:
        raise InputError(
            f"“{name}” cannot be read as a table: {error}, by line {reader.line_num}. "
            "Look for a stray quotation mark, or save the file again as “CSV UTF-8”."
        ) from None


def locate(rows: Sequence[Row]) -> Sheet:
    """Empty rows, titles above the header and repeats of the header are no part of the body."""
    filled = [index for index, row in enumerate(rows) if any(map(values.text, row))]
    if not filled:
        return Sheet([], 0, [])
    position = _header_among([rows[index] for index in filled[:_ROWS_LOOKED_AT]])
    header = rows[filled[position]]
    body = [index for index in filled[position + 1 :] if rows[index] != header]
    names, taken = [], set()
    for column in range(max(len(rows[index]) for index in filled[position:])):
        name = " ".join((values.text(header[column]) or "").split()) if column < len(header) else ""
        if not name and any(column < len(rows[index]) and values.text(rows[index][column]) for index in body):
            name = f"field_{column + 1}"
        # In brackets, the number leaves a repeated heading recognisable as one.
        spellings = itertools.chain([name], (f"{name} ({count})" for count in itertools.count(2)))
        names.append(name and next(spelling for spelling in spellings if spelling.casefold() not in taken))
        taken.add(names[-1].casefold())
    return Sheet(names, filled[position], body)


def check_widths(rows: Sequence[Row], sheet: Sheet, name: str) -> None:
    """In delimited text, a row longer than the header has had its cells shifted."""
    width = len(rows[sheet.header]) if rows else 0
    for index in sheet.body:
        if any(map(values.text, rows[index][width:])):
            raise InputError(
                f"A row of “{name}” has more cells than its header: {' | '.join(rows[index])[:120]}. "
                "Put quotation marks around any cell that holds the separator, or name the extra column."
            )


def _header_among(rows: Sequence[Row]) -> int:
    cells = [[cell for cell in row if values.text(cell)] for row in rows]
    numeric = [sum(map(values.is_number, row)) for row in cells]
    header, widest = 0, len(cells[0])
    for index in range(1, len(rows)):
        width = len(cells[index])
        if width <= widest:
            continue
        if widest == 1:
            is_header = numeric[index] < width and statistics.median(map(len, cells[index:])) > 1
        else:
            # Otherwise this may be a row of text below a header that leaves a column unnamed.
            outgrows = width >= 2 * widest or len(rows[index]) > len(rows[header]) or any(numeric[index + 1 :][:1])
            is_header = outgrows and not numeric[index] and not any(map(values.is_blank, cells[index]))
        if not is_header and widest > 1:
            break
        header, widest = index if is_header else header, width
    return header
