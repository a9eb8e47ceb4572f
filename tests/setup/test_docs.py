import json
import re
import shutil

from foodhierarchy_plugin import about
from scripts import reference
from tests.support import code_blocks, column, run_commands


def test_the_recipes_run(headless, tmp_path, monkeypatch):
    shutil.copy(about.RESOURCES / "models" / "surveytomap.model3", tmp_path)
    run_commands("recipes.md", headless, tmp_path)
    assert json.loads((tmp_path / "gravity.json").read_text())["results"]["TOTAL"] > 0
    assert max(filter(None, column(tmp_path / "by_car.gpkg", "near_min"))) < 60
    assert "GINI" in column(tmp_path / "own_summary.csv", "key")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(code_blocks("recipes.md", "python"), names)
    assert names["gini"][500] > names["gini"][2000]


def test_the_reference_is_up_to_date():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.text(), "run `make generated`"


def test_every_link_leads_to_a_file():
    for page in [*about.ROOT.glob("*.md"), *about.ROOT.glob("docs/*.md")]:
        targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
        assert [target for target in targets if not (page.parent / target).exists()] == [], page.name
