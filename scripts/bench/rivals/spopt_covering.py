"""The maximal covering optimum by PySAL's spopt, with PuLP's default solver. Runs in the rivals' environment.

spopt writes a term for every pair, zeros too, which takes minutes on a large case. There, its building is timed on
some of the locations and scaled up, and the same model is then built without the zeros and solved.
"""

import json
import sys
import time

import numpy as np
import pulp
from spopt.locate import MCLP
from spopt.locate.base import FacilityModelBuilder

MOST_LOCATIONS = 1000
case = dict(np.load(sys.argv[1]))


def build(rows: slice) -> MCLP:
    return MCLP.from_cost_matrix(case["costs"][rows], case["weights"][rows], float(case["radius"]), int(case["count"]))


def constraints_without_zeros(model: MCLP, facilities: range, clients: range) -> None:
    for row in clients:
        model.problem += pulp.lpSum(model.fac_vars[j] for j in np.flatnonzero(model.aij[row])) >= model.cli_vars[row]


started = time.perf_counter()
model = build(slice(MOST_LOCATIONS))
build_seconds = (time.perf_counter() - started) * max(1, len(case["costs"]) / MOST_LOCATIONS)
if len(case["costs"]) > MOST_LOCATIONS:
    FacilityModelBuilder.add_maximal_coverage_constraint = staticmethod(constraints_without_zeros)
    model = build(slice(None))
started = time.perf_counter()
model.solve(pulp.PULP_CBC_CMD(msg=False), results=False)
timing = {"build_seconds": build_seconds, "solve_seconds": time.perf_counter() - started}
print(json.dumps({"value": model.problem.objective.value(), **timing}))
