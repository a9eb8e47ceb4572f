"""Which retailers to survey: a sample spread over types and areas."""

from __future__ import annotations

import numpy as np

from foodhierarchy_plugin.core.progress import Progress, silent

_DOUBTFUL_PER_PICK = 3


def spread(
    kind: np.ndarray, area: np.ndarray, order: np.ndarray, count: int, even: bool, progress: Progress = silent
) -> np.ndarray:
    """`count` of the rows in `order`, such that the first so many of them are also well spread.

    Types take turns, evenly or by their share. A turn goes to the area that has had the fewest picks of that
    type, then the fewest in all, and there to the row that comes first in `order`.
    """
    kind, area = (np.unique(labels[order], return_inverse=True)[1] for labels in (kind, area))
    sizes = np.bincount(kind)
    by_kind = np.argsort(kind, kind="stable")
    waiting = np.split(by_kind, np.cumsum(sizes)[:-1])
    turn = np.concatenate([np.arange(size) for size in sizes])
    due = turn if even else (turn + 0.5) / sizes[kind[by_kind]]
    turns = kind[by_kind][np.lexsort((by_kind, -sizes[kind[by_kind]], due))][:count]
    in_all, same_kind, picks = np.zeros(area.max() + 1, dtype=int), np.zeros(len(order), dtype=int), []
    for own in turns:
        rows = waiting[own]
        pick = rows[np.argmin(same_kind[rows] * count + in_all[area[rows]])]
        in_all[area[pick]] += 1
        same_kind[rows[area[rows] == area[pick]]] += 1
        waiting[own] = rows[rows != pick]
        picks.append(pick)
        progress(len(picks) / count)
    return order[picks]


def most_doubtful(confidence: np.ndarray, order: np.ndarray, count: int) -> np.ndarray:
    """The least confident rows, the worst first: several for each pick, so that the picks can still be spread."""
    return order[np.argsort(confidence[order], kind="stable")][: _DOUBTFUL_PER_PICK * count]


def blocks(xy: np.ndarray, count: int) -> np.ndarray:
    """Areas for a city that has none: `count` compact blocks that hold equally many of the points."""
    area = np.zeros(len(xy), dtype=int)
    pending = [(np.arange(len(xy)), 0, count)]
    while pending:
        rows, first, parts = pending.pop()
        area[rows] = first
        if parts > 1 and len(rows) > 1:
            rows = rows[np.argsort(xy[rows, xy[rows].var(axis=0).argmax()], kind="stable")]
            half = parts // 2
            cut = len(rows) * half // parts
            pending += [(rows[:cut], first, half), (rows[cut:], first + half, parts - half)]
    return area
