"""The count by level and under a single radius with pandana. Takes roads, retailers, locations and an output file."""

from __future__ import annotations

import sys

import geopandas
import numpy as np
import pandana
import pandas as pd
import shapely

roads = geopandas.read_file(sys.argv[1], columns=["oneway_dir"])
roads = roads.to_crs(roads.crs if roads.crs.is_projected else roads.estimate_utm_crs())
retailers = geopandas.read_file(sys.argv[2], columns=["hier_level", "radius_m"]).to_crs(roads.crs)
locations = geopandas.read_file(sys.argv[3])
centres = locations.to_crs(roads.crs).centroid

# Links run between the ends of lines and the vertices that lines share.
xy, line = shapely.get_coordinates(roads.geometry.array, return_index=True)
vertex, places = pd.factorize(xy[:, 0] + 1j * xy[:, 1])
line_end = (np.diff(line, prepend=-1) != 0) | (np.diff(line, append=-1) != 0)
cuts = np.flatnonzero(line_end | (np.bincount(vertex)[vertex] > 1))
travelled = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(xy, axis=0).T))])
same_line = line[cuts[:-1]] == line[cuts[1:]]
start, end = cuts[:-1][same_line], cuts[1:][same_line]
links = pd.DataFrame({"start": vertex[start], "end": vertex[end], "metres": travelled[end] - travelled[start]})
way = roads["oneway_dir"].to_numpy()[line[start]]
reverse = links.rename(columns={"start": "end", "end": "start"})
arcs = pd.concat([links[way != "backward"], reverse[way != "forward"]], ignore_index=True)
used = np.unique(vertex[cuts])
nodes = pd.DataFrame({"x": places[used].real, "y": places[used].imag}, index=used)

network = pandana.Network(nodes["x"], nodes["y"], arcs["start"], arcs["end"], arcs[["metres"]], twoway=False)
retailers["node"] = network.get_node_ids(retailers.geometry.x, retailers.geometry.y)
location_nodes = network.get_node_ids(centres.x, centres.y).to_numpy()


def count(group: pd.DataFrame, radius: float) -> np.ndarray:
    network.set(group["node"])
    return network.aggregate(radius, type="sum", decay="flat").loc[location_nodes].to_numpy()


counts = {f"access_{level}": count(group, group["radius_m"].max()) for level, group in retailers.groupby("hier_level")}
locations = locations.assign(
    **counts, access=sum(counts.values()), single=count(retailers, retailers["radius_m"].min())
)
locations.to_file(sys.argv[4])
print(locations["access"].sum())
