"""Where the table is in a sheet as people save it: its separator, its header below any titles, and its rows."""

from __future__ import annotations

import csv
import io
import itertools
import math
import re
import statistics
import threading
from collections import Counter
from collections.abc import Sequence
from typing import Callable, NamedTuple, TypeVar

from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.tables import headings, values

Row = Sequence[str]

# The comma comes last, since it also turns up in decimals and titles.
_SEPARATORS = "\t;|,"
_ROWS_LOOKED_AT = 60
_MEAN = re.compile("average|mean|平均值?", re.I)
_TOTAL = re.compile(rf"((grand |sub)?tota(l|ls|les|le|al)|sum|summe|suma|gesamt|合计|总计|{_MEAN.pattern})\W*", re.I)
_UNITS = {*headings.METRES, *headings.MINUTES, "%", "°", "deg", "degrees", "m2", "m²", "km/h", "mph", "$", "€", "£"}
_Record = TypeVar("_Record")
_parsing = threading.Lock()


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
    with _parsing:
        # A shape's WKT may be longer than the usual 128 kB. The limit is the whole process's, so it is put back.
        usual_limit = csv.field_size_limit(1 << 30)
        try:
            return [row for row in reader if row]
        except csv.Error as error:
            raise InputError(
                f"“{name}” cannot be read as a table: {error}, by line {reader.line_num}. "
                "Look for a stray quotation mark, or save the file again as “CSV UTF-8”."
            ) from None
        finally:
            csv.field_size_limit(usual_limit)


def locate(rows: Sequence[Row]) -> Sheet:
    """Empty rows, titles above the header, repeats of the header, units, totals and notes are no part of the body."""
    filled = [index for index, row in enumerate(rows) if not is_empty(row)]
    if not filled:
        return Sheet([], 0, [])
    position = _header_among([rows[index] for index in filled[:_ROWS_LOOKED_AT]])
    header = rows[filled[position]]
    body = [index for index in filled[position + 1 :] if rows[index] != header]
    body = body[: len(body) - footers(body, rows.__getitem__)]
    if body and (units := _units([rows[index] for index in body[:_ROWS_LOOKED_AT]])):
        headed = itertools.zip_longest(header, units, fillvalue="")
        header, body = [f"{name} ({unit})" if unit else name for name, unit in headed], body[1:]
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


def is_empty(row: Row) -> bool:
    """Also a row of dashes, and the fence around a table that was copied from Markdown."""
    if len(row) == 1:
        return not values.text(row[0]) or row[0].startswith("```")
    return all(map(values.is_blank, row))


def footers(body: Sequence[_Record], cells: Callable[[_Record], Row]) -> int:
    """How many of the last rows are totals or notes. A shop may be called Total, so the word alone does not decide."""
    end = len(body)
    while end > 2 and _may_be_footer(cells(body[end - 1]), len(cells(body[0]))):
        end -= 1
    if end == len(body):
        return 0
    columns = list(itertools.zip_longest(*map(cells, body[:end]), fillvalue=""))
    while end < len(body) and not _sums_up(cells(body[end]), columns):
        end += 1
    return len(body) - end


def check_widths(rows: Sequence[Row], sheet: Sheet, name: str) -> None:
    """In delimited text, a row longer than the header has had its cells shifted."""
    width = len(rows[sheet.header]) if rows else 0
    for index in sheet.body:
        if any(map(values.text, rows[index][width:])):
            raise InputError(
                f"A row of “{name}” has more cells than its header: {' | '.join(rows[index])[:120]}. "
                "Put quotation marks around any cell that holds the separator, or name the extra column."
            )


def _units(body: Sequence[Row]) -> list[str]:
    """The first row, if it holds nothing but units, and those stand above numbers."""
    units = ["" if values.is_blank(cell) else cell.strip(" ()[]") for cell in body[0]]
    for unit, (_, *below) in zip(units, itertools.zip_longest(*body, fillvalue="")):
        if unit and not (unit.casefold() in _UNITS and any(map(values.is_number, below))):
            return []
    return units if any(units) else []


def _may_be_footer(row: Row, width: int) -> bool:
    words = [cell.strip() for cell in row if not values.is_blank(cell) and not values.is_number(cell)]
    is_note = width > 1 and all(map(values.is_blank, row[1:]))
    return len(words) == 1 and (is_note or bool(_TOTAL.fullmatch(words[0])))


def _sums_up(row: Row, columns: Sequence[Row]) -> bool:
    """Whether the label stands under numbers, such as ids, or each number is its column's sum or mean."""
    agree = []
    for cell, column in zip(row, columns):
        if values.is_blank(cell):
            continue
        try:
            numbers = [x for x in values.numbers([*column, cell if values.is_number(cell) else "0"], "") if x == x]
        except InputError:
            continue
        *above, last = numbers
        if above and not values.is_number(cell):
            return True
        if len(above) > 1:
            is_mean = any(map(_MEAN.match, row))
            agree.append(math.isclose(last, statistics.fmean(above) if is_mean else sum(above), rel_tol=0.01))
    return bool(agree) and all(agree)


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
