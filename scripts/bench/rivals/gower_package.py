"""Times the gower package on two tables saved by NumPy, and saves its distances."""

import sys
import time

import gower
import numpy as np

tables = np.load(sys.argv[1])
sites, outlets, categorical = tables["sites"], tables["outlets"], tables["categorical"]
start = time.perf_counter()
distances = gower.gower_matrix(sites, outlets, cat_features=categorical)
print(time.perf_counter() - start)
np.save(sys.argv[2], distances)
