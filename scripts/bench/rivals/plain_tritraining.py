"""Tri-training and SHAP as an analyst would first script them: retailers.gpkg labels.gpkg fields output.csv."""

import sys
import time

import numpy as np
import pandas as pd
import shap
from catboost import CatBoostClassifier
from osgeo import gdal
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

ROUNDS = 10


def read(path: str) -> pd.DataFrame:
    with gdal.OpenEx(path) as source:
        return pd.DataFrame([feature.items() for feature in source.GetLayer()]).set_index("id")


gdal.UseExceptions()
table = read(sys.argv[1])[sys.argv[3].split(",")]
known = read(sys.argv[2])["hier_level"].reindex(table.index).fillna(0).to_numpy(int) - 1
x = table.assign(type=pd.factorize(table["type"])[0]).to_numpy(float)
models = [
    XGBClassifier(),
    CatBoostClassifier(iterations=200, verbose=False, allow_writing_files=False),
    DecisionTreeClassifier(),
]
start, levels = time.perf_counter(), known
for _ in range(ROUNDS):
    votes = np.array([model.fit(x[levels >= 0], levels[levels >= 0]).predict(x).ravel() for model in models])
    levels = np.where((known < 0) & (votes == votes[0]).all(axis=0), votes[0], known)
trained = time.perf_counter()
importance = [np.abs(shap.TreeExplainer(model).shap_values(x[known < 0])).mean(axis=0) for model in models]
print(f"{trained - start:.1f} s for the rounds and {time.perf_counter() - trained:.1f} s for SHAP")
table.assign(hier_level=np.mean([model.predict_proba(x) for model in models], axis=0).argmax(axis=1) + 1).to_csv(
    sys.argv[4]
)
