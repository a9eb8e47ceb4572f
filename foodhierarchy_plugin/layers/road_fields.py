"""The fields of the networks that the plugin makes, which the network tools use without their being named."""

DIRECTION_FIELD = "oneway_dir"
FORWARD = "forward"
BACKWARD = "backward"
BOTH = "both"
BY_SIGN = {1: FORWARD, -1: BACKWARD, 0: BOTH}
SPEED_FIELD = "speed_kmh"

ALIASES = {DIRECTION_FIELD: "Direction of travel", SPEED_FIELD: "Speed (km/h)"}
