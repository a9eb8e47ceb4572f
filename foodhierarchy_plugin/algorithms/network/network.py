"""A run's road network: read at once, and turned into a graph in the worker when first needed."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.algorithms.network import road_settings
from foodhierarchy_plugin.core.errors import InputError
from foodhierarchy_plugin.layers import roads
from foodhierarchy_plugin.layers.plane import Plane
from foodhierarchy_plugin.reports import words
from foodhierarchy_plugin.runtime import folders

if TYPE_CHECKING:
    from foodhierarchy_plugin.core.network.store import Summary

# A few crossings are bridges. This many, over most of the network, are missing junctions.
_MANY_CROSSINGS = 4
_JOIN_REMEDY = (
    "Run “Split with lines” on the roads with themselves, so that they share a vertex where they cross, "
    "and set a topology tolerance of about 1 m to close small gaps."
)


class Network:
    def __init__(self, job: Job, lines: roads.Lines, rules: roads.Rules, plane: Plane) -> None:
        self.job = job
        self.lines = lines
        self.rules = rules
        self.plane = plane
        self.table = lines.table
        self._summary: Summary | None = None
        self.point_tolerance = job.number("POINT_TOLERANCE")
        self.path = str(folders.cache_folder().resolve() / "graphs" / f"{roads.fingerprint(lines, rules, plane)}.npz")

    @classmethod
    def read(cls, job: Job, other_fields: Sequence[str] | None = ()) -> Network:
        """`other_fields` are those that the caller will read too; None reads all."""
        table = road_settings.read_roads(job, "NETWORK", other_fields)
        return cls(job, *road_settings.lines_and_rules(job, table), job.plane(table))

    def open(self) -> Summary:
        """Have the worker hold the graph under `path`. Slow unless it is cached, so check the other inputs first."""
        job = self.job
        if self._summary:
            return self._summary
        summary = job.call("core.network.store.load", path=self.path) if Path(self.path).exists() else None
        if summary is None:
            job.info("Building the road graph. Later runs on the same roads take it from the cache.")
            job.warm_up("core.network.build")
            arrays = roads.graph_arrays(self.lines, self.rules, self.plane, job.progress)
            if not len(arrays["edges"]):
                raise InputError(f"“{self.table.name}” has no line that can be travelled. Check its shapes and speeds.")
            summary = job.call("core.network.store.create", path=self.path, **arrays)
        self._diagnose(summary)
        self._summary = summary
        return summary

    def _diagnose(self, summary: Summary) -> None:
        largest, unjoined = summary["largest_piece_share"], summary["unjoined_piece_count"]
        finding = (
            f"“{self.table.name}” falls into {summary['piece_count']:,} unconnected pieces, "
            f"and the largest holds {words.percent(largest)} of its length."
        )
        crossing = f"{finding} {unjoined:,} of them cross or touch another without a shared vertex."
        if unjoined >= _MANY_CROSSINGS and largest < 0.5 < summary["unjoined_share"]:
            raise InputError(f"{crossing} {_JOIN_REMEDY}")
        if unjoined:
            self.job.warn(f"{crossing} Bridges and tunnels should. If these are junctions: {_JOIN_REMEDY}")
        elif largest < 0.5:
            self.job.warn(
                f"{finding} No trip passes from one to another. If gaps part them, raise the topology tolerance."
            )
