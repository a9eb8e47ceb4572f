"""A user's condition, evaluated on each row of a table."""

from __future__ import annotations

import contextlib

import numpy as np
from qgis.core import QgsExpression, QgsExpressionContext, QgsFeature

from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.layers.table import Table

_ALL_FIELDS = "#!allattributes!#"


def fields_in(conditions: list[str]) -> list[str] | None:
    """The fields that must be read for these conditions; None for all."""
    fields = {field for condition in conditions for field in QgsExpression(condition).referencedColumns()}
    return None if _ALL_FIELDS in fields else sorted(fields)


def truth(table: Table, condition: str, context: QgsExpressionContext) -> np.ndarray:
    """1, 0, or NaN where the condition is NULL. Numbers stored as text compare as numbers, and “n/a” is NULL."""
    expression, context = QgsExpression(condition), QgsExpressionContext(context)
    if expression.hasParserError():
        raise InputError(f"The expression “{condition}” is not valid: {expression.parserErrorString().strip()}")
    numeric = {}
    for field in expression.referencedColumns() - {_ALL_FIELDS}:
        index = table.index(field)
        if not table.fields.at(index).isNumeric():
            with contextlib.suppress(InputError):
                numeric[index] = table.numbers(field).tolist()
    # The line break ends any comment.
    expression = QgsExpression(f"NOT NOT ({condition}\n)")
    context.setFields(table.fields)
    expression.prepare(context)
    features = list(map(QgsFeature, table.features)) if numeric else table.features
    for index, cells in numeric.items():
        for feature, cell in zip(features, cells):
            feature.setAttribute(index, cell if cell == cell else None)
    result = []
    for feature in features:
        context.setFeature(feature)
        value = expression.evaluate(context)
        is_null = not isinstance(value, int)
        if is_null and expression.hasEvalError():
            raise InputError(f"The expression “{condition}” fails on “{table.name}”: {expression.evalErrorString()}")
        result.append(np.nan if is_null else value)
    return np.array(result, dtype=float)
