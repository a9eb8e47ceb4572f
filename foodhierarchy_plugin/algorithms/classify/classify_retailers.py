"""Every retailer's level, from a few whose level is known."""

from __future__ import annotations

from typing import Any

import numpy as np

from foodhierarchy_plugin.algorithms.classify import distinct_shops, known_levels, parameters
from foodhierarchy_plugin.algorithms.framework import declare
from foodhierarchy_plugin.algorithms.framework.algorithm import Algorithm, Group
from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.shops import places_if_any
from foodhierarchy_plugin.core import words
from foodhierarchy_plugin.core.classify.kinds import FILE_FILTER, KINDS, PUBLISHED_KINDS
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.core.levels import LEVEL_FIELD, title
from foodhierarchy_plugin.layers.classified import classified
from foodhierarchy_plugin.runtime.remote import core, reports

_ORDINALS = ("First", "Second", "Third")


class ClassifyRetailers(Algorithm):
    identifier = "classifyretailers"
    title = "Classify retailers"
    section = Group.CLASSIFY
    description = (
        "Gives every retailer a level and a radius, learning from the few whose level is known. Three classifiers "
        "(XGBoost, CatBoost and a decision tree) teach each other by tri-training. Known levels never change.\n\n"
        "A survey usually holds far more upper-level retailers than the city does, which inflates accessibility. "
        "The default method corrects for that. It does best if you give the city's shares, or a random sample.\n\n"
        "Label about 20 retailers of each level or more, and take them as they come within a level."
    )
    keywords = ("level", "hierarchy", "tri-training", "machine learning", "xgboost", "catboost", "semi-supervised")
    worker_modules = (core.classify.training,)

    def declare(self) -> list[Any]:
        return [
            parameters.retailers("All retailers of the study region, with their attributes."),
            parameters.id_field(),
            parameters.attributes(),
            declare.source(
                "TRAINING",
                "Labelled retailers",
                "The clustered survey, or a table of ids and levels that you typed. Rows without a level are skipped.",
                declare.TABLE,
            ),
            declare.field(
                "TRAINING_ID_FIELD",
                "Id in the labelled retailers",
                "Matches the retailer id.",
                "TRAINING",
                default="id",
            ),
            declare.field(
                "LEVEL_FIELD", "Level", "Numbers, or words such as low and high.", "TRAINING", default=LEVEL_FIELD
            ),
            declare.source(
                "LEVEL_TABLE",
                "Level table",
                "The fields hier_level and radius_m, as the clustering writes them. Give this or the radii.",
                declare.TABLE,
                optional=True,
            ),
            declare.text(
                "RADII",
                "Radii (m), without a level table",
                "One for each level in the order of their numbers, as in 800, 3000, or by name, as in low=800, "
                "high=3000.",
                optional=True,
            ),
            declare.choice(
                "METHOD",
                "Method",
                "corrected adjusts for a survey whose mix of levels is not the city's. published is the procedure of "
                "Chen et al. (2024), which does not.",
                ["corrected", "published"],
            ),
            parameters.level_shares(),
            declare.source(
                "RANDOM_SAMPLE",
                "Labelled random sample",
                "Retailers drawn at random and then labelled, from which the shares are learned. They are trained on "
                "too. Give this or the shares.",
                declare.TABLE,
                optional=True,
            ),
            parameters.follow_up(),
            *declare.advanced(
                *(
                    declare.field(
                        f"RANDOM_{name.upper()}_FIELD",
                        f"{name} in the random sample",
                        "If left empty, the field has the same name as in the labelled retailers.",
                        "RANDOM_SAMPLE",
                        optional=True,
                    )
                    for name in ("Id", "Level")
                ),
                *(
                    declare.choice(
                        f"{ordinal.upper()}_CLASSIFIER",
                        f"{ordinal} classifier",
                        "Swap one to check that the result does not hang on it. forest is a random forest.",
                        list(dict.fromkeys([kind, *KINDS])),
                    )
                    for ordinal, kind in zip(_ORDINALS, PUBLISHED_KINDS)
                ),
                declare.number(
                    "REFITS",
                    "Most refits",
                    "How often the classifiers may be fitted again on their own guesses; 0 uses the labels alone. "
                    "If left empty, 1 for corrected and 9 for published.",
                    most=100,
                    integer=True,
                    optional=True,
                ),
                declare.field(
                    "TYPE_FIELD",
                    "Retailer type, for the report",
                    "The report shows the levels of each type. If left empty, the field named type is used.",
                    "INPUT",
                    optional=True,
                ),
            ),
            declare.seed(),
            parameters.classified_output(),
            declare.file_output(
                "CLASSIFIER", "Classifier", "For “Apply classifier” and “Explain levels”.", FILE_FILTER
            ),
            declare.report(),
            declare.number_output("CV_ACCURACY", "Cross-validated accuracy, weighted to the city's shares"),
            declare.number_output("CV_BALANCED_ACCURACY", "Cross-validated balanced accuracy"),
            declare.number_output("CV_BASELINE", "Share of the most common level"),
            declare.number_output("ROUNDS", "Rounds of training"),
        ]

    def execute(self, job: Job) -> dict[str, Any]:
        kinds = [job.choice(f"{ordinal.upper()}_CLASSIFIER") for ordinal in _ORDINALS]
        if len(set(kinds)) < len(kinds):
            raise InputError("Tri-training needs three different classifiers. Choose each only once.")
        # A layer that opens in QGIS keeps its classifier, for the dock.
        with_file = job.given("CLASSIFIER") or bool(getattr(job.parameters.get("OUTPUT"), "destinationProject", None))
        if with_file:
            job.warm_up(core.classify.explain)
        job.stage("Reading the retailers", 15)
        retailers = job.table("INPUT")
        columns = parameters.read_attributes(job, retailers, job.text("LEVEL_FIELD"))
        shops = distinct_shops.read(job, retailers, places_if_any(job, retailers))
        known = known_levels.read(job, retailers, shops.shop_rows)
        given = known.level_index[shops.rows]
        job.stage("Training the classifiers", 85)
        result = job.call(
            core.classify.training.classify,
            columns={name: column[shops.rows] for name, column in columns.items()},
            known=given,
            levels=known.levels,
            method=job.choice("METHOD"),
            kinds=kinds,
            shares=known.shares,
            at_random=known.at_random[shops.rows],
            radius_doubts=known.radius_doubts,
            most_refits=job.integer("REFITS") if job.given("REFITS") else None,
            seed=job.integer("SEED"),
            with_file=with_file,
        )
        for warning in result["warnings"]:
            job.warn(warning)
        prediction, findings = result["prediction"], result["findings"]
        counts = np.bincount(prediction["level"])
        for level, count in zip(known.levels, counts):
            job.info(f"{title(level)}: {words.counted(count, 'retailer')} ({count / len(given):.1%})")
        if findings["city_accuracy"] < counts.max() / len(given):
            job.info(
                "Calling every retailer the commonest level would be right more often, but would leave out the upper "
                "levels, which give most of the access. Judge by the balanced accuracy."
            )
        by_row = prediction.copy()
        by_row["level"] = prediction["level"][shops.of_row]
        by_row["probabilities"] = prediction["probabilities"][shops.of_row]
        job.write("OUTPUT", classified(retailers, result["header"], by_row, given[shops.of_row] >= 0, result["file"]))
        if result["file"]:
            job.write_file("CLASSIFIER", result["file"])
        if job.given("REPORT"):
            type_field = job.field("TYPE_FIELD", retailers, "type")
            job.report(
                reports.classify.classification.page,
                levels=known.levels,
                level_index=prediction["level"],
                known=given,
                types=retailers.texts(type_field)[shops.rows] if type_field else None,
                findings=findings,
            )
        scores = {
            "CV_ACCURACY": findings["city_accuracy"],
            "CV_BALANCED_ACCURACY": findings["cross_validated"]["balanced_accuracy"],
            "CV_BASELINE": float(counts.max() / len(given)),
        }
        # With one level there is nothing to get right.
        return {**(scores if len(known.levels) > 1 else dict.fromkeys(scores)), "ROUNDS": len(findings["rounds"])}
