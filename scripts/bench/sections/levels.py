"""How often the clustering finds the true levels in simulated surveys, and how close its radii are."""

from __future__ import annotations

import numpy as np

from foodhierarchy_plugin.core.survey.levels import find_levels
from scripts.bench import surveys
from scripts.bench.figures import print_table
from scripts.bench.harness import Bench

SEEDS = range(25)
LEVEL_COUNTS = (1, 2, 3, 4)


def run(bench: Bench) -> None:
    rows = []
    for number, generator in enumerate(surveys.GENERATORS):
        scores = np.array(
            [
                [_score(generator(np.random.default_rng([number, count, seed]), count)) for seed in SEEDS]
                for count in LEVEL_COUNTS
            ]
        )
        right, twostep, labels, error, fitted_error = np.moveaxis(scores, -1, 0)
        rows.append(
            [
                generator.__name__,
                f"{right.mean():.0%}",
                " / ".join(f"{share:.0%}" for share in right.mean(axis=1)),
                f"{twostep.mean():.0%}",
                *(f"{np.nanmedian(column):.1%}" for column in (labels, error, fitted_error)),
            ]
        )
    headings = ["Generator", "Right count", "With 1 / 2 / 3 / 4 levels", "TwoStep's count right"]
    print_table([*headings, "Retailers at the right level", "Radius error", "Error of the fitted radius"], rows)


def _score(survey: surveys.Survey) -> list[float]:
    """A true level is judged by the found level that holds most of its retailers, even if the count is wrong."""
    found = find_levels(survey.retailer, survey.metres)
    truth, count = survey.level[found["rows"]], len(survey.radii)
    matches = [found["levels"][np.bincount(found["level"][truth == own + 1]).argmax() - 1] for own in range(count)]
    radii = [[level["radius_m"], level["fits"][level["decay"] or "power"]["radius_m"]] for level in matches]
    return [
        len(found["levels"]) == count,
        found["twostep"]["chosen"] == count,
        np.mean(found["level"] == truth),
        *np.abs(np.array(radii) / survey.radii[:, None] - 1).mean(axis=0),
    ]
