"""An algorithm that hands back what the reader gave it."""

from qgis.core import QgsProcessingContext

from foodhierarchy_plugin.algorithms.framework import declare
from foodhierarchy_plugin.algorithms.framework.algorithm import Algorithm, Group
from foodhierarchy_plugin.layers.output import Output
from tests.support import layer

_tables = []


class Echo(Algorithm):
    identifier, title, section, description = "echo", "Echo", Group.DATA, "Copies a table."

    def declare(self):
        return [
            declare.source("INPUT", "Input", "Any layer.", declare.TABLE),
            declare.sink("OUTPUT", "Copy", "The same rows."),
        ]

    def execute(self, job):
        _tables.append(job.table("INPUT"))
        job.write("OUTPUT", Output(_tables[-1], {}))
        return {}


def read(source, output="TEMPORARY_OUTPUT", project=None):
    """The `Table` that an algorithm gets for a source."""
    return _echo(source, output, project)[0]


def copy(source, output):
    """Write a layer as an algorithm would, and return what opens it."""
    return _echo(source, output, None)[1]


def _echo(source, output, project):
    import processing

    context = QgsProcessingContext()
    context.setProject(project)
    source = str(source) if hasattr(source, "suffix") else source
    results = processing.run(Echo().create(), {"INPUT": source, "OUTPUT": str(output)}, context=context)
    return _tables.pop(), results["OUTPUT"]


def columns(table):
    return {name: table.cells(name) for name in table.field_names}


def with_columns(source, **cells):
    """A scratch copy in which these columns are added or replaced."""
    table = read(source)
    shapes = [shape.asWkt() for shape in table.geometries()] if source.isSpatial() else None
    return layer(shapes, table.crs.authid(), source.name(), **{**columns(table), **cells})
