"""A GTFS file as a table. Each column is categorical, so that a value is parsed once however often it occurs."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import Callable

import numpy as np
import pandas as pd

from foodhierarchy_plugin.core.errors import InputError, examples
from foodhierarchy_plugin.core.travel.transit.feed import REMEDY
from foodhierarchy_plugin.core.travel.transit.files import FeedFiles


class Table:
    """A file that is absent has no rows, and an optional column that is absent is blank."""

    def __init__(self, files: FeedFiles, name: str, required: Sequence[str], optional: Sequence[str] = ()) -> None:
        self.label = files.label(name)
        self._frame = pd.DataFrame()
        if name in files:
            self._frame = self._read(files, name, {*required, *optional})
            missing = [column for column in required if column not in self._frame]
            if missing and (len(self._frame) or len(missing) == len(required)):
                raise InputError(
                    f"{self.label} has no column {examples(missing)}. "
                    f"Its first line must name the columns, with commas between them. {REMEDY}"
                )

    def __len__(self) -> int:
        return len(self._frame)

    def texts(self, column: str) -> np.ndarray:
        return self._parsed(column, lambda texts: texts.to_numpy(dtype=object))

    def filled(self, column: str) -> np.ndarray:
        return self._parsed(column, lambda texts: texts != "")

    def rows_in(self, column: str, ids: np.ndarray) -> np.ndarray:
        """Where each value stands among the distinct `ids`, or -1."""
        return self._parsed(column, lambda texts: pd.Index(ids, dtype=object).get_indexer(texts).astype(np.int32))

    def numbers(self, column: str) -> np.ndarray:
        """NaN for what is blank or no number."""
        return self._parsed(column, lambda texts: pd.to_numeric(texts, errors="coerce").to_numpy(dtype=float))

    def seconds(self, column: str) -> np.ndarray:
        """NaN for what is blank or no time."""

        def parse(texts: pd.Index) -> np.ndarray:
            parts = texts.str.extract(r"^([0-9]{1,3}):([0-5][0-9])(?::([0-5][0-9]))?$").astype(float)
            return (parts[0] * 3600 + parts[1] * 60 + parts[2].fillna(0)).to_numpy()

        return self._parsed(column, parse)

    def days(self, column: str) -> np.ndarray:
        days = self._parsed(column, lambda texts: np.array([_day(text) for text in texts]))
        self.check(column, days > 0, "dates as YYYYMMDD")
        return days

    def codes(self, column: str, allowed: Sequence[int], blank: int | None = None) -> np.ndarray:
        numbers = self.numbers(column)
        if blank is not None:
            numbers[~self.filled(column)] = blank
        self.check(column, np.isin(numbers, allowed), f"one of {', '.join(map(str, allowed))}")
        return numbers.astype(int)

    def check(self, column: str, valid: np.ndarray, wanted: str) -> None:
        if not valid.all():
            wrong = examples(self.texts(column)[~valid])
            raise InputError(f"{column} in {self.label} must hold {wanted}, but has {wrong}. {REMEDY}")

    def keep_one_row_for_each(self, *key: str) -> None:
        """Drop rows that are repeated, and refuse those that differ under one key. Sorts by the key."""
        if len(self):
            self._frame = self._frame.drop_duplicates().sort_values(list(key))
            self.check(key[0], ~self._frame.duplicated(list(key)).to_numpy(), f"each {' and '.join(key)} once")

    def _parsed(self, column: str, parse: Callable[[pd.Index], np.ndarray]) -> np.ndarray:
        if column not in self._frame or not len(self):
            return np.repeat(parse(pd.Index([""])), len(self))
        values = self._frame[column].cat
        return parse(values.categories)[values.codes.to_numpy()]

    def _read(self, files: FeedFiles, name: str, columns: set[str]) -> pd.DataFrame:
        try:
            with files.open(name) as stream:
                frame = pd.read_csv(
                    stream,
                    usecols=lambda column: column.strip().lower() in columns,
                    dtype=object,  # "category" would make the id 007 a number
                    index_col=False,
                    na_filter=False,
                    skipinitialspace=True,
                    encoding_errors="replace",
                )
        except pd.errors.EmptyDataError:
            return pd.DataFrame(columns=list(columns))
        except pd.errors.ParserError as error:
            raise InputError(f"{self.label} cannot be read ({str(error).strip()}). {REMEDY}") from error
        frame = pd.DataFrame({column.strip().lower(): _categorical(frame.pop(column)) for column in list(frame)})
        return frame[(frame != "").any(axis=1)]


def _categorical(cells: pd.Series) -> pd.Categorical:
    codes, texts = pd.factorize(cells.to_numpy())
    # A row that is cut short gives the code -1.
    numbers, stripped = pd.factorize(np.array([*map(str.strip, texts), ""], dtype=object), sort=True)
    return pd.Categorical.from_codes(numbers[codes], pd.Index(stripped, dtype=object))


def _day(text: str) -> int:
    digits = text.replace("-", "")
    try:
        return date(int(digits[:4]), int(digits[4:6]), int(digits[6:])).toordinal() if len(digits) == 8 else 0
    except ValueError:
        return 0
