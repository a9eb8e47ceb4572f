import numpy as np
import pytest
from qgis.core import QgsExpressionContextUtils, QgsRenderContext

from foodhierarchy_plugin.layers import styles
from tests.support import layer


def drawn(style, values):
    """The legend's labels, and each value's colour."""
    points = layer([(n, 0) for n in range(len(values))], value=values)
    points.setFieldAlias(0, "Retailers in reach")
    style("value", np.array(values, float))(points)
    renderer, context, colours = points.renderer(), QgsRenderContext(), []
    context.expressionContext().appendScope(QgsExpressionContextUtils.layerScope(points))
    renderer.startRender(context, points.fields())
    for feature in points.getFeatures():
        context.expressionContext().setFeature(feature)
        (symbol,) = renderer.symbolsForFeature(feature, context)
        colours.append(symbol.color().name())
    renderer.stopRender(context)
    return [item.label() for item in renderer.legendSymbolItems()], colours


def test_null_and_zero_stand_apart_and_the_legend_says_what_is_counted():
    labels, colours = drawn(styles.graduated, [None, 0, 1, 5, 1234])
    assert labels == ["Retailers in reach", "0", "1", "2 to 5", "6 to 1,300", "No value"]
    assert len(set(colours)) == 5


def test_a_plateau_is_one_class():
    _, colours = drawn(styles.graduated, [*range(1, 300, 3), *[94, 95, 96] * 300])
    assert len(set(colours)) == 7 and len(set(colours[-3:])) == 1


@pytest.mark.parametrize("seed", range(8))
def test_every_value_is_drawn_once_and_signs_never_share_a_colour(seed):
    random = np.random.default_rng(seed)
    values = (random.standard_cauchy(200) * 10.0 ** (seed - 4)).round(seed % 2 * 9)
    _, colours = drawn(styles.diverging, values.tolist())
    by_sign = [set(np.array(colours)[np.sign(values) == sign]) for sign in (-1, 0, 1)]
    assert sum(map(len, by_sign)) == len(set(colours))
    assert len(drawn(styles.graduated, np.abs(values).tolist())[1]) == 200


@pytest.mark.parametrize(("count", "outlined"), [(3, True), (100, False)])
def test_a_few_recommended_cells_stand_out_from_a_map_of_their_own_colour(count, outlined):
    cells = layer([f"POLYGON(({n} 0,{n + 1} 0,{n} 1,{n} 0))" for n in range(count)], business=["A"] * count)
    styles.categories("business", ["A"])(cells)
    (symbol,) = cells.renderer().symbols(QgsRenderContext())
    assert (symbol.symbolLayer(0).strokeColor().name() == "#000000") == outlined
