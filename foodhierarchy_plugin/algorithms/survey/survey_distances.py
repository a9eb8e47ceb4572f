"""A customer survey to trip lengths, and their statistics for each retailer."""

from __future__ import annotations

from typing import Any

import numpy as np

from foodhierarchy_plugin.algorithms.framework import declare
from foodhierarchy_plugin.algorithms.framework.algorithm import Algorithm, Group
from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.shops import places_if_any, read_shops
from foodhierarchy_plugin.algorithms.survey import homes
from foodhierarchy_plugin.algorithms.survey.exports import read_survey
from foodhierarchy_plugin.algorithms.survey.layouts import row_metres
from foodhierarchy_plugin.algorithms.travel import columns
from foodhierarchy_plugin.core.constants import SPEEDS_KMH
from foodhierarchy_plugin.core.errors import InputError, examples
from foodhierarchy_plugin.core.survey import trips
from foodhierarchy_plugin.core.tables import headings, ids
from foodhierarchy_plugin.core.words import counted
from foodhierarchy_plugin.layers import expressions, styles
from foodhierarchy_plugin.layers.output import Output, plain_table
from foodhierarchy_plugin.layers.table import Table

_ALIASES = {
    "n_trips": "Trips",
    "mean_m": "Mean trip (m)",
    "sd_m": "Standard deviation (m)",
    "p85_m": "85th percentile (m)",
    "retailer": "Retailer id",
    "dist_m": "Trip (m)",
    "count": "Customers or visits",
}
_COUNT_HEADINGS = ("count", "visits", "visitors", "customers", "trips", "n")


class SurveyDistances(Algorithm):
    identifier = "surveydistances"
    title = "Trip distances from a survey"
    section = Group.SURVEY
    keywords = ("survey", "questionnaire", "trips", "travel time", "customers", "loyalty", "homes")
    description = (
        "Turns the answers of a customer survey into trip lengths, and sums them up for each surveyed retailer. "
        "A trip is as long as speed × time, added over the modes used.\n\n"
        "The survey can have a column of minutes for each mode (walk, bike, ebike, bus, metro, car, taxi), which "
        "needs no further settings; or a row for each mode, with fields for mode and minutes; or a distance. "
        "Exports of Qualtrics, KoboToolbox and Google Forms are read as they are.\n\n"
        "Loyalty cards and phone data give homes instead: as points, or as codes of areas. Give the road network, and "
        "each trip is measured over it. A row may stand for several customers.\n\n"
        "Next, run “Find levels and radii” on the two outputs."
    )

    def declare(self) -> list[Any]:
        def column(name: str, label: str, help: str) -> Any:
            return declare.field(name, label, help, "SURVEY", optional=True)

        return [
            declare.source("INPUT", "Retailers", "All retailers, or only the surveyed ones.", declare.TABLE),
            declare.field("ID_FIELD", "Retailer id", "A different value for each retailer.", "INPUT", default="id"),
            declare.source("SURVEY", "Survey", "A table, CSV file or spreadsheet of answers.", declare.TABLE),
            declare.field(
                "SURVEY_ID_FIELD", "Retailer id in the survey", "Where the answer was given.", "SURVEY", default="id"
            ),
            column("COUNT_FIELD", "Count", "How many customers or visits a row stands for. Without it, one."),
            column("MODE_FIELD", "Mode", "For a survey with a row for each mode used: the name of the mode."),
            column("MINUTES_FIELD", "Minutes", "For a survey with a row for each mode used: the time spent in it."),
            column("DISTANCE_FIELD", "Distance", "For a survey that gives each trip's length in place of times."),
            *homes.parameters(),
            *declare.advanced(
                declare.matrix(
                    "SPEEDS",
                    "Speeds",
                    "Each mode and its speed in km/h. Add rows for other modes, with 0 for a column that is not "
                    "travel. A mode left out keeps its default.",
                    ["Mode", "km/h"],
                    [cell for row in SPEEDS_KMH.items() for cell in row],
                ),
                column(
                    "RESPONDENT_FIELD", "Respondent", "Rows with the same respondent and retailer add up to one trip."
                ),
                declare.choice(
                    "DISTANCE_UNIT", "Unit of distance", "The unit of the distance field.", ["m", "km", "mi"]
                ),
                declare.condition(
                    "SCREEN",
                    "Keep only answers where",
                    "A condition on the survey's fields, such as \"purpose\" = 'shopping'.",
                    "SURVEY",
                ),
            ),
            declare.sink("OUTPUT", "Surveyed retailers", "The retailers that have trips, with their statistics."),
            declare.sink(
                "TRIPS", "Trips", "Each usable answer's retailer, length and count.", declare.TABLE, optional=True
            ),
            declare.number_output("SURVEYED", "Retailers with trips"),
            declare.number_output("USED", "Answers used"),
            declare.number_output("DROPPED", "Answers dropped as empty or unusable"),
            declare.number_output("SCREENED", "Answers screened out"),
            declare.number_output("UNMATCHED", "Answers that match no retailer"),
        ]

    def execute(self, job: Job) -> dict[str, Any]:
        job.stage("Reading the survey", 10)
        exported, retailers = read_survey(job), job.table("INPUT")
        survey = exported.table
        if not len(survey):
            raise InputError(f"“{survey.name}” has questions but no answers. Export it again.")
        id_field, survey_id_field = job.text("ID_FIELD"), job.text("SURVEY_ID_FIELD")
        named, known = survey.cells(survey_id_field), retailers.cells(id_field)
        answer, screen = np.arange(len(survey)), np.ones(len(survey))
        if job.given("RESPONDENT_FIELD") and job.given("MODE_FIELD"):
            answer = trips.answer_numbers(named, survey.cells(job.text("RESPONDENT_FIELD")))
        if job.given("SCREEN"):
            screen = expressions.truth(survey, job.text("SCREEN"), job.context.expressionContext())
        screen = np.where(exported.rejected, 0, screen)
        shop_rows = read_shops(job, retailers, places_if_any(job, retailers)).row
        row = ids.rows_of(named, survey.label(survey_id_field), known, retailers.label(id_field), shop_rows)
        counts = _counts(job, survey)
        if homes.are_given(job, exported):
            lengths = homes.row_metres(job, survey, retailers, np.where(screen == 1, row, -1), counts)
        else:
            lengths = row_metres(job, exported)
        first_row, metres, passes, counts = trips.answers(answer, lengths, screen, counts)
        row = row[first_row]

        dropped = np.isnan(metres) & ~exported.rejected[first_row]
        screened, unmatched = ~dropped & ~passes, ~dropped & passes & (row < 0)
        used = ~(dropped | screened | unmatched)
        tally = (
            f"Of {counted(len(metres), 'answer')}: {used.sum():,} used, {dropped.sum():,} dropped as empty or "
            f"unusable, {screened.sum():,} screened out, {unmatched.sum():,} unmatched."
        )
        if not used.any():
            raise InputError(f"“{survey.name}” gives no trip. {tally} Check the chosen fields and the expression.")
        job.info(tally)
        if unmatched.any():
            strangers = examples(ids.key(named[first]) or "" for first in first_row[unmatched])
            job.warn(f"No retailer of “{retailers.name}” matches {counted(unmatched.sum(), 'answer')}: {strangers}.")

        surveyed, retailer = np.unique(row[used], return_inverse=True)
        statistics = trips.statistics(retailer, metres[used], counts[used] if job.given("COUNT_FIELD") else None)
        style = styles.graduated("p85_m", statistics["p85_m"])
        job.write("OUTPUT", Output(retailers.take(surveyed), statistics, _ALIASES, style))
        fields = {"retailer": ids.column([known[index] for index in surveyed])[retailer], "dist_m": metres[used]}
        job.write("TRIPS", plain_table({**fields, "count": trips.whole_if_possible(counts[used])}, _ALIASES))
        masks = {"USED": used, "DROPPED": dropped, "SCREENED": screened, "UNMATCHED": unmatched}
        return {"SURVEYED": len(surveyed), **{name: int(mask.sum()) for name, mask in masks.items()}}


def _counts(job: Job, survey: Table) -> np.ndarray:
    if field := job.text("COUNT_FIELD"):
        return columns.population(job, survey, field)
    if unused := headings.matching(survey.field_names, _COUNT_HEADINGS):
        job.info(f"Each row counts once. If “{unused[0]}” says how many trips it stands for, choose it as COUNT_FIELD.")
    return np.ones(len(survey))
