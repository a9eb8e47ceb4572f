from tests.support import Log, column, run


def test_each_algorithm_under_qgis_process_on_files_as_people_save_them(headless, tmp_path):
    shops, survey, rules = (tmp_path / f"{name} é.csv" for name in ("shops", "survey", "rules"))
    kinds = ["kiosk", "mall"] * 4
    shops.write_text("ID,Type,Lon,Lat\n" + "".join(f"{n},{kind},11.{n},48\n" for n, kind in enumerate(kinds)))
    answers = (f"{n};{t},5;\n" if n % 2 == 0 else f"{n};;{t}\n" for n in range(8) for t in range(5, 15))
    survey.write_text("Survey, spring\n\nShop;Walk (min);Car (min)\n" + "".join(answers))
    rules.write_text("type,level,radius\nkiosk,1,800\nmall,2,6000\n")
    out = {name: tmp_path / f"{name}.gpkg" for name in ("surveyed", "trips", "levels", "typed", "sites")}

    common = {"INPUT": shops, "TYPE_FIELD": "type"}
    fields = {"ID_FIELD": "id", "SURVEY_ID_FIELD": "shop"}
    headless.run("surveydistances", INPUT=shops, SURVEY=survey, OUTPUT=out["surveyed"], TRIPS=out["trips"], **fields)
    found = headless.run("clusterhierarchy", INPUT=out["surveyed"], TRIPS=out["trips"], OUTPUT=out["levels"])
    headless.run("assignlevels", RULES=rules, OUTPUT=out["typed"], **common)
    headless.run("choosesurveysites", COUNT=2, OUTPUT=out["sites"], **common)

    assert found["LEVELS"] == 2
    assert column(out["levels"], "hier_level") == column(out["typed"], "hier_level") == [1, 2] * 4
    assert sorted(column(out["sites"], "Type")) == ["kiosk", "mall"]


def test_real_visits(shared_data):
    log, both = Log(), {"ID_FIELD": "placeID", "TRIPS": "TEMPORARY_OUTPUT"}
    trips = run(
        "surveydistances",
        INPUT=shared_data / "uci_restaurants.csv",
        SURVEY=shared_data / "uci_visits.csv",
        SURVEY_ID_FIELD="placeID",
        DISTANCE_FIELD="distance_km",
        DISTANCE_UNIT="km",
        **both,
    )
    assert (trips["SURVEYED"], trips["USED"]) == (130, 1161)
    found = run("clusterhierarchy", INPUT=trips["OUTPUT"], ID_FIELD="placeID", TRIPS=trips["TRIPS"], feedback=log)
    assert found["FAR_TRIPS"] == 64  # every visit from another city
    assert max(map(float, found["RADII"].split(","))) < 10_000
    assert "uncertain" in log.text or "no clear hierarchy" in log.text
    classified = run(
        "classifyretailers",
        INPUT=shared_data / "uci_restaurants.csv",
        ID_FIELD="placeID",
        FIELDS=["price", "alcohol", "dress_code", "Rcuisine", "parking_lot", "rating_mean", "franchise", "area"],
        TRAINING=found["OUTPUT"],
        TRAINING_ID_FIELD="placeID",
        RADII=found["RADII"],
    )
    assert len([level for level in column(classified["OUTPUT"], "hier_level") if level in (1, 2)]) == 130
