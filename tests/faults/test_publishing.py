"""Where the outputs of a finished run go."""

import pytest
from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProject,
)
from qgis.PyQt.QtCore import QEventLoop

from tests.faults import village
from tests.inputs.echo import copy
from tests.support import Log, opened


def test_a_model_never_writes_over_a_later_steps_input(steps, layers, tmp_path):
    roads = copy(layers["NETWORK"], tmp_path / "roads.gpkg")
    assert "would overwrite the input" in village.attempt(steps["surveytomap"], layers, NETWORK=roads, LEVELS=roads)[1]
    assert len(opened(roads)) == len(layers["NETWORK"])


def in_background(algorithm, parameters, context):
    """As the dialog runs it."""
    log, loop, results = Log(), QEventLoop(), {}
    task = QgsProcessingAlgRunnerTask(algorithm, parameters, context, log)
    task.executed.connect(lambda succeeded, found: (results.update(found), loop.quit()))
    QgsApplication.taskManager().addTask(task)
    loop.exec()
    return results


@pytest.mark.parametrize("algorithm", ["recommendbusiness", "poistorecommendation"])
@pytest.mark.parametrize("destination", ["{}/map.gpkg", "ogr:dbname='{}/city.gpkg' table=\"map\" (geom)"])
def test_a_published_output_opens_with_its_style(algorithm, destination, steps, layers, tmp_path):
    step, context = steps[algorithm], QgsProcessingContext()
    name = next(iter(step.writes))
    outputs = dict.fromkeys(step.writes, "TEMPORARY_OUTPUT")
    outputs[name] = QgsProcessingOutputLayerDefinition(destination.format(tmp_path), QgsProject.instance())
    results = in_background(village.definition(step), {**step.inputs(layers), **outputs}, context)
    assert list(context.layersToLoadOnCompletion()) == [results[name]]
    assert "unfinished" not in results[name]
    shown = QgsProcessingUtils.mapLayerFromString(results[name], context)
    details = context.layerToLoadOnCompletionDetails(results[name])
    details.postProcessor().postProcessLayer(shown, context, Log())
    assert details.name.startswith("Recommend")
    assert shown.renderer().type() != "singleSymbol"
