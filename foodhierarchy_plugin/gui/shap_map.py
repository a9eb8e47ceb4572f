"""One attribute's SHAP values as a scratch layer, so that the user's own layer stays as it is."""

from __future__ import annotations

from qgis.core import QgsApplication, QgsFeatureSink, QgsMemoryProviderUtils, QgsProject, QgsVectorLayer

from foodhierarchy_plugin.core import levels
from foodhierarchy_plugin.core.classify.kinds import KINDS
from foodhierarchy_plugin.gui.background import Task
from foodhierarchy_plugin.gui.explainer import Explainer
from foodhierarchy_plugin.layers import styles
from foodhierarchy_plugin.layers.output import Output, Style
from foodhierarchy_plugin.layers.rows import new_rows
from foodhierarchy_plugin.translation import tr

_MAP_OF = "foodhierarchy/shap_map_of"


def build(
    explainer: Explainer, task: Task, kind: str, attribute: int, level_index: int
) -> tuple[QgsVectorLayer, Style]:
    retailers, name = explainer.retailers(task), explainer.names[attribute]
    table, level = retailers.table, explainer.header["levels"][level_index]
    effects = explainer.everyone(task, kind)["values"][0, :, attribute, level_index]
    columns = {"feature_id": list(retailers.row_of), "value": retailers.columns[explainer.fields[attribute]]}
    aliases = {
        "feature_id": tr("Feature id in “{}”").format(table.name),
        "value": name,
        "shap": tr("SHAP value ({})").format(KINDS[kind].unit),
    }
    output = Output(new_rows(table.geometries(), table.wkb_type, table.crs), {**columns, "shap": effects}, aliases)
    title = tr("SHAP of {name}: {level}, {classifier}").format(
        name=name, level=levels.title(level).lower(), classifier=KINDS[kind].title
    )
    layer = QgsMemoryProviderUtils.createMemoryLayer(title, output.fields(None)[0], table.wkb_type, table.crs, False)
    for index, alias in enumerate(aliases.values()):
        layer.setFieldAlias(index, alias)
    for batch in output.batches():
        task.check()
        layer.dataProvider().addFeatures(batch, QgsFeatureSink.Flag.FastInsert)
    layer.updateExtents()
    layer.moveToThread(QgsApplication.instance().thread())
    return layer, styles.diverging("shap", effects)


def show(built: tuple[QgsVectorLayer, Style], above: QgsVectorLayer) -> None:
    """It replaces the last such map, unless the user has saved or is editing that one."""
    (layer, style), project = built, QgsProject.instance()
    for old in project.mapLayers().values():
        if old.customProperty(_MAP_OF) == above.id() and old.isTemporary() and not old.isEditable():
            project.removeMapLayer(old)
    if layer.isSpatial():
        style(layer)
    layer.setCustomProperty(_MAP_OF, above.id())
    project.addMapLayer(layer, False)
    node = project.layerTreeRoot().findLayer(above)
    group = node.parent() if node else project.layerTreeRoot()
    group.insertLayer(group.children().index(node) if node else 0, layer)
