import pytest

from scripts.bench import uci
from tests.support import column, run


def test_the_chain_on_the_uci_restaurants(shared_data, tmp_path):
    levels = uci.levels()
    result = uci.classify(levels, CLASSIFIER=tmp_path / "uci.fhc")
    assert len(result["OUTPUT"]) == 130
    assert set(column(result["OUTPUT"], "hier_level")) == set(range(1, levels["LEVELS"] + 1))
    shares = run("explainlevels", INPUT=result["OUTPUT"], CLASSIFIER=result["CLASSIFIER"])["OUTPUT"]
    assert sum(column(shares, "share")) == pytest.approx(4)
