"""The chain of Chen et al.: survey, levels, attributes, classification, SHAP importance and accessibility."""

from __future__ import annotations

from foodhierarchy_plugin.algorithms.framework.algorithm import Group
from scripts.models.builder import Formula, Input, Model

_DESCRIPTION = (
    "<p>The whole method in one run. It finds levels of retailers and their radii in a customer survey, gives every "
    "retailer a level, shows which attributes decide it, and counts at each place the retailers that reach it along "
    "the roads.</p><p>It needs retailers, a survey and roads. Each further layer adds an attribute to learn from. "
    "To try it, run “Create a simulated city” first.</p>"
)
_FIELDS_HELP = (
    "More columns to learn from. The type, the computed attributes and any fields called price, rating, comments, "
    "images and famous are used without being chosen."
)


def build() -> Model:
    model = Model("From survey to accessibility map", Group.ACCESS, _DESCRIPTION)
    retailers = Input("RETAILERS", help="All food retailers, with those just beyond the study area.")
    retailer_id, seed = Input("ID_FIELD", of="RETAILERS"), Input("SEED")
    attributes = model.step(
        "retailerattributes",
        INPUT=retailers,
        NAME_FIELD=Input("NAME_FIELD", "Retailer name", of="RETAILERS", advanced=True),
        TYPE_FIELD=Input("TYPE_FIELD", "Retailer type", of="RETAILERS", advanced=True),
        **{
            name: Input(name)
            for name in ("PARKING", "METRO", "BUS", "CENTRES", "BUILDINGS", "HOUSING", "HOUSING_FIELD")
        },
    )
    layout = ("MODE_FIELD", "MINUTES_FIELD", "RESPONDENT_FIELD", "DISTANCE_FIELD", "DISTANCE_UNIT")
    trips = model.step(
        "surveydistances",
        INPUT=retailers,
        ID_FIELD=retailer_id,
        SURVEY=Input("SURVEY"),
        SURVEY_ID_FIELD=Input("SURVEY_ID_FIELD"),
        **{name: Input(name, advanced=True) for name in layout},
    )
    levels = model.step(
        "clusterhierarchy",
        {"LEVEL_TABLE": "Levels", "REPORT": "Levels report"},
        INPUT=trips["OUTPUT"],
        ID_FIELD=retailer_id,
        TRIPS=trips["TRIPS"],
        LEVEL_COUNT=Input("LEVEL_COUNT", advanced=True),
        SEED=seed,
    )
    fields = attributes["ATTRIBUTES"]
    further = Input("FIELDS", "Further attributes", _FIELDS_HELP, optional=True, of="RETAILERS")
    classified = model.step(
        "classifyretailers",
        {
            "OUTPUT": "Classified retailers",
            "CLASSIFIER": "Classifier",
            "REPORT": "Classification report",
        },
        INPUT=attributes["OUTPUT"],
        ID_FIELD=retailer_id,
        # The dialog gives @FIELDS as a list, and a command line as text.
        FIELDS=Formula(
            f"concat({fields.variable}, ';' || nullif(try(array_to_string(@FIELDS, ';'), @FIELDS), ''))",
            [fields],
            further,
        ),
        TRAINING=levels["OUTPUT"],
        TRAINING_ID_FIELD=retailer_id,
        LEVEL_FIELD="hier_level",
        LEVEL_TABLE=levels["LEVEL_TABLE"],
        METHOD=Input("METHOD", "Classification method", advanced=True),
        LEVEL_SHARES=Input("LEVEL_SHARES", advanced=True),
        FOLLOW_UP=Input("FOLLOW_UP", advanced=True),
        SEED=seed,
    )
    importance = model.step(
        "explainlevels",
        {
            "OUTPUT": "Importance",
            "REPORT": "Importance report",
        },
        INPUT=classified["OUTPUT"],
        CLASSIFIER=classified["CLASSIFIER"],
    )
    access = model.step(
        "accessibility",
        {"OUTPUT": "Accessibility", "REPORT": "Accessibility report"},
        RETAILERS=classified["OUTPUT"],
        RADIUS_FIELD="radius_m",
        LEVEL_FIELD="hier_level",
        **{name: Input(name) for name in ("NETWORK", "LOCATIONS", "POPULATION_FIELD", "STUDY_AREA", "CELL_SIZE")},
    )
    model.summary(
        *(trips[name] for name in ("SURVEYED", "USED", "DROPPED", "UNMATCHED")),
        *(levels[name] for name in ("LEVELS", "RADII")),
        *(classified[name] for name in ("CV_ACCURACY", "CV_BASELINE", "CV_BALANCED_ACCURACY")),
        *(importance[name] for name in ("TOP_ATTRIBUTE", "TOP_SHARE")),
        *(access[name] for name in ("LOCATION_COUNT", "NEAR_EDGE_COUNT", "NON_ROUTABLE_LOCATIONS", "TOTAL", "MEAN")),
        *(access[name] for name in ("GINI", "SINGLE_TOTAL", "SINGLE_GINI", "POPULATION_MEAN", "POPULATION_GINI")),
    )
    model.list_first(
        "RETAILERS",
        "ID_FIELD",
        "FIELDS",
        "SURVEY",
        "SURVEY_ID_FIELD",
        "NETWORK",
        "LOCATIONS",
        "POPULATION_FIELD",
        "STUDY_AREA",
        "CELL_SIZE",
    )
    return model
