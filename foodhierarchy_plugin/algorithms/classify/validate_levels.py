"""Classified levels against levels that are known to be true."""

from __future__ import annotations

from typing import Any

import numpy as np

from foodhierarchy_plugin.algorithms.classify import parameters
from foodhierarchy_plugin.algorithms.classify.known_levels import labels_by_row
from foodhierarchy_plugin.algorithms.framework import declare
from foodhierarchy_plugin.algorithms.framework.algorithm import Algorithm, Group
from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.shops import places_if_any, read_shops
from foodhierarchy_plugin.core import words
from foodhierarchy_plugin.core.classify import labels, scores
from foodhierarchy_plugin.core.errors import InputError, examples
from foodhierarchy_plugin.core.levels import LABEL_FIELD, LEVEL_FIELD, level_key
from foodhierarchy_plugin.layers.classified import labelled_rows
from foodhierarchy_plugin.layers.levels import level_numbers
from foodhierarchy_plugin.layers.output import plain_table
from foodhierarchy_plugin.layers.table import Table
from foodhierarchy_plugin.runtime.remote import reports


class ValidateLevels(Algorithm):
    identifier = "validatelevels"
    title = "Validate levels"
    section = Group.CLASSIFY
    description = (
        "Compares the levels with ones that you know to be true, such as those that residents gave. Retailers that "
        "the classifier was trained on are left out.\n\n"
        "Where nine retailers in ten have one level, calling all of them that level is 90% accurate. So read the "
        "accuracy beside that baseline, and beside the balanced accuracy, which weighs every level alike."
    )
    keywords = ("accuracy", "confusion matrix", "kappa", "recall", "ground truth", "level")

    def declare(self) -> list[Any]:
        return [
            parameters.retailers("With their levels in the field hier_level."),
            parameters.id_field(),
            declare.source("TRUTH", "True levels", "A layer or table of ids and true levels.", declare.TABLE),
            declare.field("TRUTH_ID_FIELD", "Id in the true levels", "Matches the retailer id.", "TRUTH", default="id"),
            declare.field(
                "TRUTH_FIELD", "True level", "Written as the training labels were.", "TRUTH", default=LEVEL_FIELD
            ),
            declare.sink(
                "OUTPUT",
                "Confusion matrix",
                "A row for each true level, with how many of its retailers were given each level (as_1, as_2…), its "
                "recall and its precision.",
                declare.TABLE,
            ),
            declare.report(),
            declare.number_output("ACCURACY", "Accuracy"),
            declare.number_output("ACCURACY_LOW", "Lower end of the accuracy's 95% interval"),
            declare.number_output("ACCURACY_HIGH", "Upper end of the accuracy's 95% interval"),
            declare.number_output("BALANCED_ACCURACY", "Balanced accuracy"),
            declare.number_output("BASELINE", "Accuracy of always naming the most common level"),
            declare.number_output("KAPPA", "Cohen's kappa"),
            declare.number_output("COUNT", "Retailers compared"),
        ]

    def execute(self, job: Job) -> dict[str, Any]:
        job.stage("Comparing the levels")
        retailers = job.table("INPUT", [job.text("ID_FIELD"), LEVEL_FIELD, "labelled", LABEL_FIELD])
        given, labelled = level_numbers(retailers), labelled_rows(retailers)
        shop_rows = read_shops(job, retailers, places_if_any(job, retailers)).row
        truth = labels_by_row(job, retailers, "TRUTH", job.text("TRUTH_ID_FIELD"), job.text("TRUTH_FIELD"), shop_rows)
        unclassified, trained_on = int(np.isnan(given[list(truth)]).sum()), int(labelled[list(truth)].sum())
        if unclassified:
            job.warn(f"{words.counted(unclassified, 'retailer')} with a true level but no classified one: left out.")
        rows = [row for row in truth if not labelled[row] and not np.isnan(given[row])]
        if not rows:
            raise InputError(
                "Every retailer with a true level was used for training or has no level, so none is left to check. "
                "Give true levels of other retailers, or read the cross-validated score in the classification's report."
            )
        true = _numbered([truth[row] for row in rows], retailers, job.text("TRUTH_FIELD"))
        numbers, indices = np.unique(np.append(true, given[rows]).astype(int), return_inverse=True)
        labels.distinct(numbers.tolist(), retailers.label(LEVEL_FIELD))
        found = scores.score(indices[: len(rows)], indices[len(rows) :], len(numbers))
        job.info(
            f"Accuracy {found['accuracy']:.1%} against a baseline of {found['baseline']:.1%}; balanced accuracy "
            f"{found['balanced_accuracy']:.1%}. Compared: {len(rows):,}. Left out as used for training: {trained_on:,}."
        )
        columns = {
            LEVEL_FIELD: numbers,
            **{f"as_{number}": counts for number, counts in zip(numbers, found["confusion"].T)},
            "total": found["confusion"].sum(axis=1),
            "recall": found["recall"],
            "precision": found["precision"],
        }
        aliases = ["True level", *(f"Classified as {number}" for number in numbers), "Total", "Recall", "Precision"]
        job.write("OUTPUT", plain_table(columns, dict(zip(columns, aliases))))
        job.report(reports.classify.validation.page, numbers=numbers.tolist(), scores=found, trained_on=trained_on)
        return {
            "ACCURACY": found["accuracy"],
            "ACCURACY_LOW": found["interval"][0],
            "ACCURACY_HIGH": found["interval"][1],
            "BALANCED_ACCURACY": found["balanced_accuracy"],
            "BASELINE": found["baseline"],
            "KAPPA": None if np.isnan(found["kappa"]) else found["kappa"],
            "COUNT": len(rows),
        }


def _numbered(truth: list[str], retailers: Table, field: str) -> list[int]:
    """True levels as the layer's level numbers, whether they are written as those or as the training labels were."""
    keys = [str(level_key(label)) for label in truth]
    number_of: dict[Any, Any] = {}
    if retailers.has(LABEL_FIELD):
        pairs = set(zip(retailers.texts(LABEL_FIELD), retailers.cells(LEVEL_FIELD)))
        number_of = {level_key(name): number for name, number in pairs if name and number}
    if number_of.keys() >= set(keys):
        return [int(number_of[key]) for key in keys]
    unknown = [key for key in keys if not key.isdecimal() and key not in number_of]
    if unknown or not all(map(str.isdecimal, keys)):
        raise InputError(
            f"The true levels in the field “{field}” include {examples(unknown or keys)}, but “{retailers.name}” has "
            f"the levels {examples(sorted(number_of or filter(None, set(retailers.texts(LEVEL_FIELD)))), 15)}. "
            "Write both the same way."
        )
    return list(map(int, keys))
