"""The maximal covering optimum by PySAL's spopt, with PuLP's default solver. Runs in the rivals' environment."""

import json
import sys
import time

import numpy as np
import pulp
from spopt.locate import MCLP

case = dict(np.load(sys.argv[1]))
started = time.perf_counter()
model = MCLP.from_cost_matrix(case["costs"], case["weights"], float(case["radius"]), int(case["count"]))
built = time.perf_counter()
model.solve(pulp.PULP_CBC_CMD(msg=False), results=False)
timing = {"build_seconds": built - started, "solve_seconds": time.perf_counter() - built}
print(json.dumps({"value": model.problem.objective.value(), **timing}))
