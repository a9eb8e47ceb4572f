"""Many runs of different lengths in one array, such as the vertices of all lines."""

from __future__ import annotations

import numpy as np


def owners(counts: np.ndarray) -> np.ndarray:
    """The run that each item is in: [2, 3] gives [0, 0, 1, 1, 1]."""
    return np.repeat(np.arange(len(counts)), counts)


def counting_from(starts: np.ndarray | int, counts: np.ndarray) -> np.ndarray:
    """Each run counts up from its start: [5, 0] and [2, 3] give [5, 6, 0, 1, 2]."""
    return np.repeat(starts - (counts.cumsum() - counts), counts) + np.arange(counts.sum())


def steps(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The items that another follows in the same run, as the start of a line's segment is, and their runs."""
    owner = owners(counts)
    first = np.flatnonzero(owner[:-1] == owner[1:])
    return first, owner[first]
