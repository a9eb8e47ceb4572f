"""Decision trees as plain arrays, which JSON can store and shap can explain."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass
class Tree:
    """A row goes left where its value is at most the threshold. A leaf has -1 for its children."""

    left: np.ndarray
    right: np.ndarray
    column: np.ndarray
    threshold: np.ndarray
    value: np.ndarray
    """By node and level."""
    weight: np.ndarray

    @classmethod
    def from_sklearn(cls, tree: Any, scale: float) -> Tree:
        value = tree.value[:, 0] / tree.value[:, 0].sum(axis=1, keepdims=True) * scale
        column = np.maximum(tree.feature, 0)
        return cls(tree.children_left, tree.children_right, column, tree.threshold, value, tree.weighted_n_node_samples)

    @classmethod
    def from_xgboost(cls, tree: dict[str, Any], level: int, level_count: int) -> Tree:
        # XGBoost keeps a leaf's value where a split keeps its threshold, and goes left only below that.
        conditions = np.array(tree["split_conditions"], np.float32)
        value = np.zeros((len(conditions), level_count))
        value[:, level] = conditions
        left, right, column = (np.array(tree[key]) for key in ("left_children", "right_children", "split_indices"))
        threshold = np.nextafter(conditions, np.float32(-np.inf)).astype(float)
        return cls(left, right, column, threshold, value, np.array(tree["sum_hessian"], float))

    @classmethod
    def from_json(cls, stored: dict[str, Any], width: int, level_count: int) -> Tree:
        tree = cls(
            *(np.array(stored[key], np.int64) for key in ("left", "right", "column")),
            *(np.array(stored[key], float) for key in ("threshold", "value", "weight")),
        )
        count = len(tree.left)
        splits = np.flatnonzero(tree.left >= 0)
        children = np.array([tree.left[splits], tree.right[splits]])
        if not (
            all(len(array) == count for array in vars(tree).values())
            and tree.value.shape == (count, level_count)
            and ((children > splits) & (children < count)).all()
            and ((tree.column >= 0) & (tree.column < width)).all()
        ):
            raise ValueError("the arrays are not a tree")
        return tree

    def to_json(self) -> dict[str, Any]:
        return {key: array.tolist() for key, array in vars(self).items()}

    def to_shap(self) -> dict[str, np.ndarray]:
        return {
            "children_left": self.left,
            "children_right": self.right,
            "children_default": self.left,
            "features": self.column,
            "thresholds": self.threshold,
            "values": self.value,
            "node_sample_weight": self.weight,
        }

    def predict(self, x: np.ndarray) -> np.ndarray:
        node = np.zeros(len(x), np.intp)
        moving = np.flatnonzero(self.left[node] >= 0)
        while len(moving):
            at = node[moving]
            node[moving] = np.where(x[moving, self.column[at]] <= self.threshold[at], self.left[at], self.right[at])
            moving = moving[self.left[node[moving]] >= 0]
        return self.value[node]
