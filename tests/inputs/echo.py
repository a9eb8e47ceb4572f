"""An algorithm that hands back what the reader gave it."""

from foodhierarchy_plugin.algorithms.framework import declare
from foodhierarchy_plugin.algorithms.framework.algorithm import Algorithm, Group
from foodhierarchy_plugin.layers.output import Output


class Echo(Algorithm):
    identifier, title, section, description = "echo", "Echo", Group.DATA, "Copies a table."

    def declare(self):
        return [declare.source("INPUT", "Input", "Any layer."), declare.sink("OUTPUT", "Copy", "The same rows.")]

    def execute(self, job):
        table = job.table("INPUT")
        job.write("OUTPUT", Output(table, {}))
        return {"TABLE": [table].pop}


def read(source, output="TEMPORARY_OUTPUT", context=None, feedback=None):
    """The `Table` that an algorithm gets for a source."""
    import processing

    source = str(source) if hasattr(source, "suffix") else source
    parameters = {"INPUT": source, "OUTPUT": str(output)}
    return processing.run(Echo().create(), parameters, context=context, feedback=feedback)["TABLE"]()
