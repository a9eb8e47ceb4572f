"""Who may use a way, in which direction and how fast."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Mapping

from foodhierarchy_plugin.core.constants import MILE_M
from foodhierarchy_plugin.core.travel.directions import BACKWARD, BOTH, CLOSED, FORWARD

Tags = Mapping[str, str]

MODES = ("walk", "bike", "drive")
# Junctions and traffic keep a car below the limit. OSRM takes the same share.
_SHARE_OF_LIMIT = 0.8
# The limit where none is mapped. These are also the classes that cars may use.
_USUAL_KMH = {
    "motorway": 100,
    "motorway_link": 60,
    "trunk": 80,
    "trunk_link": 50,
    "primary": 50,
    "primary_link": 40,
    "secondary": 50,
    "secondary_link": 40,
    "tertiary": 40,
    "tertiary_link": 30,
    "unclassified": 40,
    "residential": 30,
    "road": 30,
    "service": 15,
    "living_street": 10,
}
_SLOW_KMH = 10
_MOTORWAYS = {"motorway", "motorway_link"}
_LANES = {"track", "path", "pedestrian", "busway"}
_PATHS = {"footway", "steps", "cycleway", "bridleway", "corridor", "platform", "pier", "elevator"}
_WALKABLE = (_USUAL_KMH.keys() | _LANES | _PATHS) - _MOTORWAYS - {"busway"}
_CYCLABLE = (_USUAL_KMH.keys() - _MOTORWAYS) | {"track", "path", "cycleway"}
CLASSES = _USUAL_KMH.keys() | _LANES | _PATHS
_BARRIERS = {"bollard", "block", "bus_trap", "sump_buster", "jersey_barrier", "planter", "log", "chain"}
_BARRIERS |= {"cycle_barrier", "motorcycle_barrier", "kissing_gate", "stile", "turnstile"}
_ONE_WAY = {"yes": FORWARD, "true": FORWARD, "1": FORWARD, "-1": BACKWARD, "reverse": BACKWARD}
_CYCLEWAY_KEYS = ("cycleway", "cycleway:left", "cycleway:right", "cycleway:both")
_NO = {"", "no", "false", "f", "n", "0"}
_OPEN = {"yes", "designated", "permissive", "destination", "customers", "official", "dismount"}
_CLOSED = {"no", "private", "permit", "residents", "delivery", "agricultural", "forestry", "military", "emergency"}
_CLOSED |= {"psv", "bus", "taxi"}
_LIMIT = re.compile(r"(?:[a-z]{2}:zone:?)?(\d+(?:\.\d+)?) *(mph|km/h|kmh|kph)?")


def is_open(tags: Tags, *keys: str) -> bool | None:
    """What the first of these access keys that has a known value says."""
    for key in keys:
        if key in tags and (values := {value.strip() for value in tags[key].split(";")}) & (_OPEN | _CLOSED):
            return bool(values & _OPEN)
    return None


def road_class(tags: Tags) -> str | None:
    """The `highway`, which piers and platforms lack though people walk on them."""
    if "platform" in (tags.get("railway"), tags.get("public_transport")):
        return tags.get("highway") if tags.get("highway") in CLASSES else "platform"
    return tags.get("highway") or ("pier" if tags.get("man_made") == "pier" else None)


def is_street(tags: Tags) -> bool:
    """A public road, unlike the paths of a park or the lanes of a car park."""
    return tags["highway"] in _USUAL_KMH and tags["highway"] != "service"


def direction(tags: Tags, mode: str) -> int:
    if mode == "walk":
        return BOTH if _walkable(tags) else CLOSED
    if mode == "bike":
        return _cycling_direction(tags) if _cyclable(tags) else CLOSED
    return _one_way(tags, "oneway:motorcar", "oneway:motor_vehicle") if _drivable(tags) else CLOSED


def speed_limit(tags: Tags) -> float:
    """In km/h: the lowest of those that are mapped, or NaN."""
    return _lowest_limit(
        tags.get("maxspeed") or f"{tags.get('maxspeed:forward', '')};{tags.get('maxspeed:backward', '')}"
    )


@functools.lru_cache(maxsize=1024)
def _lowest_limit(mapped: str) -> float:
    matches = (_LIMIT.fullmatch(limit.strip(" []'")) for limit in re.split("[;|,]", mapped.lower()))
    limits = [float(match[1]) * (MILE_M / 1000 if match[2] == "mph" else 1) for match in matches if match]
    return min(filter(None, limits), default=_SLOW_KMH if mapped == "walk" else math.nan)


def driving_speed(tags: Tags) -> float:
    limit = speed_limit(tags)
    return round(_SHARE_OF_LIMIT * (_USUAL_KMH.get(tags["highway"], _SLOW_KMH) if math.isnan(limit) else limit), 1)


def level(tags: Tags) -> int:
    """0 on the ground. Only roads on one level can meet."""
    layer = tags.get("layer", "")
    return (int(layer) if re.fullmatch(r"[+-]?\d", layer) else 0) or is_bridge(tags) - is_tunnel(tags)


def is_bridge(tags: Tags) -> bool:
    return tags.get("bridge", "") not in _NO


def is_tunnel(tags: Tags) -> bool:
    """A passage through a building is at street level."""
    return tags.get("tunnel", "") not in {*_NO, "building_passage"}


def can_step_onto(tags: Tags) -> bool:
    return not (is_bridge(tags) or is_tunnel(tags) or tags.get("highway") in _MOTORWAYS)


def stops_cars(node: Tags) -> bool:
    is_fixed = node.get("barrier") in _BARRIERS and node.get("bollard") != "rising"
    return is_fixed and not is_open(node, "motorcar", "motor_vehicle", "vehicle", "access")


def _walkable(tags: Tags) -> bool:
    highway, on_foot = tags["highway"], is_open(tags, "foot")
    if highway not in CLASSES or on_foot is not None:
        return highway in CLASSES and bool(on_foot)
    has_pavement = tags.get("sidewalk") in ("yes", "both", "left", "right")
    suitable = has_pavement or (highway in _WALKABLE and tags.get("motorroad") != "yes")
    return suitable and is_open(tags, "access") is not False


def _cyclable(tags: Tags) -> bool:
    highway, by_bike = tags["highway"], tags.get("bicycle") != "use_sidepath" and is_open(tags, "bicycle")
    if by_bike is not None:
        return by_bike and highway in CLASSES
    return highway in _CYCLABLE and tags.get("motorroad") != "yes" and is_open(tags, "vehicle", "access") is not False


def _drivable(tags: Tags) -> bool:
    highway, by_car = tags["highway"], is_open(tags, "motorcar", "motor_vehicle")
    if by_car is not None:
        return by_car and (highway in _USUAL_KMH or highway in _LANES)
    suitable = highway in _USUAL_KMH and tags.get("service") != "emergency_access"
    return suitable and is_open(tags, "vehicle", "access") is not False


def _cycling_direction(tags: Tags) -> int:
    has_contraflow = any(
        tags.get(key, "").startswith("opposite") or tags.get(f"{key}:oneway") in ("-1", "no") for key in _CYCLEWAY_KEYS
    )
    return BOTH if has_contraflow and "oneway:bicycle" not in tags else _one_way(tags, "oneway:bicycle")


def _one_way(tags: Tags, *own_keys: str) -> int:
    oneway = next((tags[key] for key in (*own_keys, "oneway") if key in tags), None)
    if oneway is None:
        return FORWARD if tags["highway"] == "motorway" or tags.get("junction") in ("roundabout", "circular") else BOTH
    return _ONE_WAY.get(oneway, BOTH)
