"""A run's road network: read at once, and turned into a graph in the worker when first needed."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from foodhierarchy_plugin.algorithms.framework.job import Job
from foodhierarchy_plugin.core.errors import InputError, examples
from foodhierarchy_plugin.layers import road_fields, roads
from foodhierarchy_plugin.layers.plane import Plane
from foodhierarchy_plugin.layers.table import Table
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
    def __init__(self, job: Job, layers: list[roads.Lines], rules: roads.Rules, plane: Plane) -> None:
        self.job = job
        self.layers = layers
        self.rules = rules
        self.plane = plane
        self.table = layers[0].table
        self._summary: Summary | None = None
        self.point_tolerance = job.number("POINT_TOLERANCE")
        self.path = str(folders.cache_folder().resolve() / "graphs" / f"{roads.fingerprint(layers, rules, plane)}.npz")

    @classmethod
    def read(cls, job: Job, other_fields: Sequence[str] | None = ()) -> Network:
        """`other_fields` are those that the caller will read too; None reads all."""
        table = read_roads(job, "NETWORK", other_fields)
        direction_field = _direction_field(job, table)
        values = [job.text(name).strip().casefold() for name in ("VALUE_FORWARD", "VALUE_BACKWARD", "VALUE_BOTH")]
        if direction_field == road_fields.DIRECTION_FIELD and not any(values):
            values = [road_fields.FORWARD, road_fields.BACKWARD, road_fields.BOTH]
        elif direction_field and not any(values):
            raise InputError(
                f"{table.label(direction_field)} gives directions: say which values mean forward, backward and both."
            )
        forward, backward, both = values
        fastest, default = job.integer("STRATEGY") == 1, job.integer("DEFAULT_DIRECTION")
        rules = roads.Rules(fastest, forward, backward, both, default, job.number("TOLERANCE"))
        lines = _lines_of(job, table, fastest, direction_field, _speed_field(job, table), job.number("DEFAULT_SPEED"))
        if any(values) and not set(lines.directions) & set(filter(None, values)):
            found = examples(filter(None, lines.directions)) or "nothing"
            job.warn(f"No road has a direction value that was given, so all take the default. The roads have {found}.")
        return cls(job, [lines], rules, job.plane(table))

    def open(self) -> Summary:
        """Have the worker hold the graph under `path`. Slow unless it is cached, so check the other inputs first."""
        job = self.job
        if self._summary:
            return self._summary
        summary = job.call("core.network.store.load", path=self.path) if Path(self.path).exists() else None
        if summary is None:
            job.info("Building the road graph. Later runs on the same roads take it from the cache.")
            job.warm_up("core.network.build")
            arrays = roads.graph_arrays(self.layers, self.rules, self.plane, job.progress)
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


def read_roads(job: Job, parameter: str, other_fields: Sequence[str] | None = ()) -> Table:
    fields = [
        job.text("DIRECTION_FIELD"),
        job.text("SPEED_FIELD"),
        road_fields.DIRECTION_FIELD,
        road_fields.SPEED_FIELD,
    ]
    return job.table(parameter, None if other_fields is None else [*fields, *other_fields])


def added_lines(job: Job, table: Table, network: Network) -> roads.Lines:
    """More roads for a network, whose fields they need not have."""
    fields = (_direction_field(job, network.table), _speed_field(job, table))
    direction_field, speed_field = (field if field and table.has(field) else "" for field in fields)
    usual_speed = float(np.median(network.layers[0].speeds))
    return _lines_of(job, table, network.rules.fastest, direction_field, speed_field, usual_speed)


def _lines_of(
    job: Job, table: Table, fastest: bool, direction_field: str, speed_field: str, default_speed: float
) -> roads.Lines:
    texts = table.texts(direction_field) if direction_field else [None] * len(table)
    speeds = _speeds(job, table, speed_field, default_speed) if fastest else np.ones(len(table))
    return roads.Lines(table, [(text or "").casefold() for text in texts], speeds)


def _direction_field(job: Job, table: Table) -> str:
    return job.field("DIRECTION_FIELD", table, road_fields.DIRECTION_FIELD)


def _speed_field(job: Job, table: Table) -> str:
    return job.field("SPEED_FIELD", table, road_fields.SPEED_FIELD)


def _speeds(job: Job, table: Table, field: str, default: float) -> np.ndarray:
    speeds = table.numbers(field) if field else np.full(len(table), np.nan)
    if closed := int((speeds == 0).sum()):
        job.warn(f"{table.label(field)} is 0 for {words.counted(closed, 'road')}, which cannot be travelled.")
    if negative := int((speeds < 0).sum()):
        job.warn(
            f"{table.label(field)} is negative for {words.counted(negative, 'road')}, which take the default speed."
        )
    return np.where(speeds >= 0, speeds, default)
