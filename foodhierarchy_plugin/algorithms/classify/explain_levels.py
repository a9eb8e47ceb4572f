"""Which attributes decide the levels, by SHAP."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from foodhierarchy_plugin.algorithms.classify import parameters, stored
from foodhierarchy_plugin.algorithms.framework import declare
from foodhierarchy_plugin.algorithms.framework.algorithm import Algorithm, Group
from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.core import earlier_results
from foodhierarchy_plugin.core.classify import importance_table
from foodhierarchy_plugin.core.classify.kinds import KINDS, MEAN
from foodhierarchy_plugin.core.classify.storage import Header
from foodhierarchy_plugin.core.errors import InputError, examples
from foodhierarchy_plugin.layers import styles
from foodhierarchy_plugin.layers.classified import explained_rows
from foodhierarchy_plugin.layers.output import Output, free_name, plain_table
from foodhierarchy_plugin.layers.table import Table
from foodhierarchy_plugin.runtime.remote import core, reports


class ExplainLevels(Algorithm):
    identifier = "explainlevels"
    title = "Explain levels (SHAP)"
    section = Group.CLASSIFY
    description = (
        "Measures how much each attribute decides the levels, with SHAP, for each of the three models that "
        "classified and for their mean. Each one's shares, by attribute and level, add up to 1.\n\n"
        "Labelled retailers are left out. Of a large layer, a sample is taken that is big enough to put every share "
        "within one percentage point. SHAP shows what the models use, which need not be a cause."
    )
    keywords = ("shap", "importance", "explain", "attribute", "level")
    worker_modules = (core.classify.explain,)

    def declare(self) -> list[Any]:
        return [
            parameters.retailers("The classified retailers, or any with the classifier's fields."),
            parameters.classifier(),
            *declare.advanced(
                declare.choice(
                    "VALUES_CLASSIFIER",
                    "Classifier for the values per retailer",
                    "The boosters explain raw scores and the trees probabilities, so values belong to one classifier.",
                    ["first", *KINDS],
                ),
                declare.number(
                    "VALUES_LEVEL",
                    "Level for the values per retailer",
                    "If left empty, each retailer's own predicted level is explained.",
                    least=1,
                    integer=True,
                    optional=True,
                ),
            ),
            declare.sink(
                "OUTPUT", "Attribute importance", "A share for each classifier, attribute and level.", declare.TABLE
            ),
            declare.sink(
                "VALUES",
                "SHAP values per retailer",
                "The retailers with a field s_… for each attribute. These and shap_base add up to shap_out, the "
                "classifier's output for the level in shap_level.",
                optional=True,
                by_default=False,
            ),
            declare.report(),
            declare.text_output("TOP_ATTRIBUTE", "The most important attribute"),
            declare.number_output("TOP_SHARE", "Its share of the importance"),
        ]

    def execute(self, job: Job) -> dict[str, Any]:
        path, header, retailers, columns = stored.read(job)
        if job.given("VALUES"):
            job.stage("Explaining each retailer", 75)
            job.write("VALUES", _values(job, path, header, retailers, columns))
        job.stage("Measuring the importance")
        rows = explained_rows(retailers)
        importance = job.call(
            core.classify.explain.importance,
            path=path,
            columns={name: cells[rows] for name, cells in columns.items()},
        )
        names = [attribute["name"] for attribute in header["attributes"]]
        table = zip(*importance_table.rows(header, importance["shares"]))
        job.write("OUTPUT", plain_table(dict(zip(importance_table.ALIASES, table)), importance_table.ALIASES))
        shown = [retailers.fields.at(retailers.index(name)).displayName() for name in names]
        job.report(
            reports.classify.importance.page,
            names=shown,
            levels=header["levels"],
            importance=importance,
            count=rows.sum(),
        )
        totals = np.sum(importance["shares"][MEAN], axis=1)
        return {"TOP_ATTRIBUTE": names[totals.argmax()] if totals.any() else "", "TOP_SHARE": float(totals.max())}


def _values(job: Job, path: str, header: Header, retailers: Table, columns: dict[str, np.ndarray]) -> Output:
    kinds, numbers = header["classifiers"], [level["number"] for level in header["levels"]]
    kind = job.choice("VALUES_CLASSIFIER").replace("first", kinds[0])
    if kind not in kinds:
        raise InputError(f"The classifier file holds no “{kind}”. Choose one of {examples(kinds)}.")
    if job.given("VALUES_LEVEL") and job.integer("VALUES_LEVEL") not in numbers:
        raise InputError(f"The classifier has no level {job.integer('VALUES_LEVEL')}. Choose {examples(numbers, 20)}.")
    found = job.call(core.classify.explain.explain, path=path, columns=columns, kinds=[kind])
    rows, level_index = np.arange(len(retailers)), found["level"]
    if job.given("VALUES_LEVEL"):
        level_index = np.full(len(rows), numbers.index(job.integer("VALUES_LEVEL")))
    values = found["values"][0, rows, :, level_index]
    stale = earlier_results.stale(retailers.field_names, ["shap_level"])
    taken = {name.casefold() for name in retailers.field_names if name not in stale}
    fields = [free_name("s_" + re.sub(r"\W+", "_", name), taken) for name in columns]
    added = {
        "shap_level": np.array(numbers)[level_index],
        "shap_base": found["base"][0, level_index],
        "shap_out": found["outputs"][0, rows, level_index],
        **dict(zip(fields, values.T)),
    }
    aliases = {
        "shap_level": "Level explained",
        "shap_base": f"{KINDS[kind].title}: base value",
        "shap_out": f"{KINDS[kind].title}: output ({KINDS[kind].unit})",
        **{field: f"SHAP of {name}" for field, name in zip(fields, columns)},
    }
    strongest = fields[np.abs(values).mean(axis=0).argmax()]
    return Output(retailers, added, aliases, styles.diverging(strongest, added[strongest]))
