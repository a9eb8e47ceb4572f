"""A layer from a Chinese map service, moved to WGS 84."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from foodhierarchy_plugin.algorithms.framework import declare
from foodhierarchy_plugin.algorithms.framework.algorithm import Algorithm, Group
from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.core import words
from foodhierarchy_plugin.core.constants import METRES_A_DEGREE
from foodhierarchy_plugin.core.data import china_offset
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.layers import coordinates, vertices
from foodhierarchy_plugin.layers.output import Output
from foodhierarchy_plugin.layers.projection import WGS84, conversion, points_in, transformed
from foodhierarchy_plugin.layers.rows import reshaped


class FixChinaOffset(Algorithm):
    identifier = "fixchinaoffset"
    title = "Fix the offset of Chinese maps"
    section = Group.DATA
    keywords = ("china", "gcj-02", "bd-09", "amap", "gaode", "baidu", "tencent", "wgs84", "shift")
    description = (
        "Chinese map services shift every place by hundreds of metres, so their shops do not fit roads from "
        "OpenStreetMap or GPS. This moves points, lines or polygons back to WGS 84.\n\n"
        "Amap (Gaode), Tencent and Dianping use GCJ-02, and Baidu uses BD-09. Run it once only: nothing in a layer "
        "shows whether it was corrected. Places outside China stay where they are."
    )

    def declare(self) -> list[Any]:
        return [
            declare.source("INPUT", "Layer from a Chinese map service", "Points, lines or polygons.", declare.SHAPES),
            declare.choice(
                "SOURCE", "Its coordinates", "gcj02 for Amap and Tencent, bd09 for Baidu.", list(china_offset.SOURCES)
            ),
            declare.sink("OUTPUT", "Corrected layer", "The same rows, in WGS 84."),
            declare.number_output("SHIFT", "Median distance moved (m)"),
        ]

    def execute(self, job: Job) -> dict[str, Any]:
        job.stage("Moving the shapes")
        table, context = job.table("INPUT"), job.context.transformContext()
        middles = points_in(table, WGS84, context)
        inside = china_offset.in_china(middles)
        if not inside.any():
            raise InputError(
                f"Nothing of “{table.name}” lies in China. Check its CRS, and that X and Y are not swapped."
            )
        if outside := int((~inside & ~np.isnan(middles[:, 0])).sum()):
            job.warn(f"Left in place, outside China: {words.counted(outside, 'row')} of “{table.name}”.")
        shapes = table.geometries()
        given = transformed(vertices.of(shapes, job.progress), conversion(table.crs, WGS84, context))
        vertices.move(shapes, china_offset.corrected(given, job.choice("SOURCE")), job.progress)
        rows = replace(reshaped(table, shapes, table.wkb_type), crs=WGS84)
        moved = china_offset.corrected(middles, job.choice("SOURCE"))
        # Columns with the old coordinates would undo the correction when a table is read again.
        columns = dict(zip(coordinates.columns_of(table) or (), moved.round(8).T))
        job.write("OUTPUT", Output(rows, columns))
        east, north = (moved - middles)[inside].T * METRES_A_DEGREE
        shift = float(np.median(np.hypot(east * np.cos(np.radians(middles[inside, 1])), north)))
        job.info(f"Moved by about {words.distance(shift)}.")
        return {"SHIFT": shift}
