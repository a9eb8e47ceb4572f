import itertools
import tempfile
from collections import Counter
from xml.sax.saxutils import quoteattr

import pytest
from osgeo import gdal
from qgis.core import QgsProcessingException

from tests.support import Log, column, layer, opened, run

LAYERS = ["NETWORK", "RETAILERS", "POIS", "PARKING", "METRO", "BUS", "CENTRES", "BUILDINGS"]


class Map:
    """A .osm file. Positions are about metres, and tags are "key=value,key=value"."""

    def __init__(self, folder, step=1):
        self.path, self.ids = folder / "mapa ñ 1.osm", itertools.count(step, step)
        self.parts = {"node": [], "way": [], "relation": []}
        self.corners = {}

    def add(self, kind, tags, members="", position=""):
        number = next(self.ids)
        pairs = [tag.split("=", 1) for tag in tags.split(",") if tag]
        text = "".join(f"<tag k={quoteattr(key)} v={quoteattr(value)}/>" for key, value in pairs)
        self.parts[kind].append(f'<{kind} id="{number}" {position}>{members}{text}</{kind}>')
        return number

    def node(self, x, y, tags=""):
        return self.add("node", tags, position=f'lon="{10 + x / 111_320:.7f}" lat="{y / 110_574:.7f}"')

    def way(self, points, tags=""):
        self.corners.update({point: self.node(*point) for point in points if point not in self.corners})
        return self.add("way", tags, "".join(f'<nd ref="{self.corners[point]}"/>' for point in points))

    def square(self, x, y, side, tags=""):
        return self.way([(x, y), (x + side, y), (x + side, y + side), (x, y + side), (x, y)], tags)

    def write(self):
        body = "\n".join(itertools.chain(*self.parts.values()))
        self.path.write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n<osm version="0.6">{body}</osm>', "utf-8")
        return self.path

    def imported(self, **parameters):
        return run("importosm", INPUT=self.write(), **dict.fromkeys(LAYERS, "memory:"), **parameters)


def rows(source, *fields):
    return list(zip(*(column(source, field) for field in fields)))


# Tags; whether people walk there; and the direction and speed for cars.
ROADS = [
    ("highway=residential", True, ("both", 24)),
    ("highway=primary,oneway=yes,maxspeed=30 MPH", True, ("forward", 38.6)),
    ("highway=primary,oneway=-1,maxspeed=30;50", True, ("backward", 24)),
    ("highway=tertiary,junction=roundabout,maxspeed=DE:zone20", True, ("forward", 16)),
    ("highway=tertiary,junction=roundabout,oneway=no,maxspeed=0", True, ("both", 32)),
    ("highway=secondary,oneway=reversible,maxspeed=signals", True, ("both", 40)),
    ("highway=motorway,maxspeed=none,access=yes", False, ("forward", 80)),
    ("highway=motorway,foot=yes,oneway=no", True, ("both", 80)),
    ("highway=trunk,motorroad=yes", False, ("both", 64)),
    ("highway=primary,foot=no", False, ("both", 40)),
    ("highway=service,access=private", False, None),
    ("highway=service,access=private,foot=yes", True, None),
    ("highway=service,access=no,motor_vehicle=destination", False, ("both", 12)),
    ("highway=service,access=customers", True, ("both", 12)),
    ("highway=residential,motor_vehicle=no", True, None),
    ("highway=residential,vehicle=no,motorcar=yes", True, ("both", 24)),
    ("highway=footway,access=yes,oneway=yes", True, None),
    ("highway=steps", True, None),
    ("highway=track", True, None),
    ("highway=track,motorcar=yes", True, ("both", 8)),
    ("highway=construction,foot=yes,motorcar=yes", False, None),
    ("highway=proposed", False, None),
    ("railway=rail", False, None),
]


def test_who_may_use_a_road_which_way_and_how_fast(tmp_path):
    osm = Map(tmp_path)
    ids = [f"way/{osm.way([(0, 0), (100, 10 * row)], tags)}" for row, (tags, *_) in enumerate(ROADS)]
    walk, drive = (osm.imported(MODE=mode, SMALLEST_PIECE=0)["NETWORK"] for mode in ("walk", "drive"))
    fields = ("osm_id", "oneway_dir", "speed_kmh")
    assert rows(walk, *fields) == [(way, "both", 4) for way, (_, on_foot, _) in zip(ids, ROADS) if on_foot]
    assert rows(drive, *fields) == [(way, *by_car) for way, (*_, by_car) in zip(ids, ROADS) if by_car]


def test_scraps_and_one_way_traps_go_but_islands_and_squares_stay(tmp_path):
    osm = Map(tmp_path)
    osm.way([(0, 0), (3000, 0)], "highway=residential,name=main")
    osm.way([(0, 900), (2500, 900)], "highway=residential,name=island")
    osm.way([(0, 0), (0, 400)], "highway=residential,oneway=yes,name=bridge a")
    osm.way([(0, 400), (0, 900)], "highway=residential,oneway=yes,name=bridge b")
    osm.way([(50, 50), (90, 50)], "highway=residential,name=scrap")
    osm.way([(0, 20), (2900, 20)], "highway=path,name=golf course")
    osm.way([(3000, 0), (3000, -99)], "highway=service,oneway=yes,name=trap")
    osm.square(3000, 0, 40, "highway=pedestrian,area=yes,name=square")
    osm.way([(3040, 40), (3100, 40)], "highway=footway,name=beyond")
    common = {"main", "island", "bridge a", "bridge b"}
    assert set(column(osm.imported(MODE="drive")["NETWORK"], "name")) == common
    assert set(column(osm.imported(MODE="walk")["NETWORK"], "name")) == common | {"trap", "square", "beyond"}


@pytest.mark.parametrize("tags", ["highway=residential", "highway=footway", "highway=service,access=private"])
@pytest.mark.parametrize("travel", ["walk", "bike", "drive"])
def test_nobody_crosses_the_water_from_a_small_island(tmp_path, tags, travel):
    osm = Map(tmp_path)
    osm.way([(0, 0), (6000, 0)], "highway=residential")
    osm.way([(2500, 300), (3200, 300)], tags)
    assert trip(osm.imported()["NETWORK"], (3000, 305), (3000, 0), TRAVEL=travel) is None


def trip(roads, home, shop, **parameters):
    homes, shops = (layer([(10 + x / 111_320, y / 110_574)], "EPSG:4326", radius_m=[1.0]) for x, y in (home, shop))
    result = run("accessibility", NETWORK=roads, RETAILERS=shops, LOCATIONS=homes, **parameters)
    (metres,) = column(result["OUTPUT"], "nearest_m")
    return metres and round(metres)


@pytest.mark.parametrize(
    ("tags", "direction"),
    [
        ("highway=residential,oneway=yes", "forward"),
        ("highway=residential,oneway=yes,oneway:bicycle=no", "both"),
        ("highway=residential,oneway=-1,cycleway:left=opposite_lane", "both"),
        ("highway=cycleway,oneway=yes", "forward"),
        ("highway=footway", "none"),
        ("highway=footway,bicycle=designated", "both"),
        ("highway=primary,bicycle=no", "none"),
        ("highway=primary,bicycle=use_sidepath", "none"),
        ("highway=motorway", "none"),
        ("man_made=pier", "none"),
        ("railway=platform", "none"),
    ],
)
def test_cycling_follows_cycleways_contraflow_and_bans(tmp_path, tags, direction):
    osm = Map(tmp_path)
    osm.way([(0, 0), (100, 0)], tags)
    assert column(osm.imported(SMALLEST_PIECE=0)["NETWORK"], "bike_dir") == [direction]


@pytest.mark.parametrize(("barrier", "by_car"), [("barrier=bollard", 2400), ("barrier=bollard,motorcar=yes", 800)])
@pytest.mark.parametrize("split", [False, True])
def test_one_import_serves_every_mode_and_a_bollard_stops_only_cars(tmp_path, barrier, by_car, split):
    osm = Map(tmp_path)
    osm.corners[500, 0] = osm.node(500, 0, barrier)
    for way in [[(0, 0), (500, 0)], [(500, 0), (1000, 0)]] if split else [[(0, 0), (500, 0), (1000, 0)]]:
        osm.way(way, "highway=residential")
    osm.way([(0, 0), (0, 600), (1000, 600), (1000, 0)], "highway=residential")
    roads = osm.imported()["NETWORK"]
    trips = [trip(roads, (100, 0), (900, 0), TRAVEL=travel) for travel in ("network", "walk", "bike", "drive")]
    assert trips == [800, 800, 800, by_car]
    with pytest.raises(QgsProcessingException, match="only the roads to drive"):
        trip(osm.imported(MODE="drive")["NETWORK"], (100, 0), (900, 0), TRAVEL="walk")


def test_food_shops_with_their_brand_and_hours(tmp_path):
    osm = Map(tmp_path)
    for row, kind in enumerate(["general", "wholesale", "organic", "rice", "wholesale,wholesale=timber"]):
        osm.node(100 * row, 0, f"shop={kind}")
    osm.square(0, 500, 40, "building=yes,shop=supermarket,name=Spar,opening_hours=24/7")
    osm.node(20, 520, "shop=supermarket,name=Spar,brand=SPAR")
    found = rows(osm.imported()["RETAILERS"], "type", "healthy", "brand", "hours")
    assert [row[0] for row in found] == ["general", "wholesale", "organic", "rice", "supermarket"]
    assert (found[0][1:], found[-1][1:]) == ((0, None, None), (1, "SPAR", "24/7"))


def test_a_shop_mapped_as_a_building_comes_without_the_buildings(tmp_path):
    osm = Map(tmp_path)
    osm.square(0, 0, 40, "building=yes,shop=supermarket,name=Spar")
    osm.square(100, 0, 40, "building=house")
    assert rows(run("importosm", INPUT=osm.write(), RETAILERS="memory:")["RETAILERS"], "name") == [("Spar",)]


@pytest.mark.parametrize("step", [1, -1])
def test_a_supermarket_outlasts_its_cafe(tmp_path, step):
    osm = Map(tmp_path, step)
    osm.square(0, 0, 40, "building=yes,shop=supermarket,name=Spar,opening_hours=24/7")
    osm.node(20, 20, "amenity=cafe,name=Spar,opening_hours=09:00-12:00")
    assert rows(osm.imported()["RETAILERS"], "type", "healthy", "hours") == [("supermarket", 1, "24/7")]


@pytest.mark.parametrize("step", [1, -1])
def test_each_retailer_appears_once(tmp_path, step):
    osm = Map(tmp_path, step)
    osm.square(0, 0, 40, "building=yes,shop=supermarket,name=Spar")
    osm.node(45, 20, "shop=convenience,name=SPAR")
    osm.node(20, 20, "shop=bakery,name=Crumbs")
    osm.square(200, 0, 40, "building=yes,amenity=cafe,name=Bean")
    osm.node(210, 10, "amenity=cafe")
    osm.square(400, 0, 40, "amenity=restaurant")
    osm.node(410, 10, "amenity=restaurant,name=一")
    osm.node(412, 10, "amenity=restaurant,name=二")
    osm.node(600, 0, "amenity=fast_food")
    osm.node(603, 0, "amenity=fast_food")
    osm.node(800, 0, 'shop=florist;greengrocer,brand=O\'Brien "x" \\ =>')
    osm.node(900, 0, "shop=convenience,name=Spar")
    osm.node(1000, 0, "amenity=restaurant,name=Gone,disused=yes")
    osm.node(1100, 0, "shop=shoes,name=Heels")
    osm.node(1200, 0, "amenity=bench")
    result = osm.imported()
    expected = [("SPAR", "supermarket"), ("Crumbs", "bakery"), ("Bean", "cafe"), ("一", "restaurant")]
    expected += [("二", "restaurant"), (None, "fast_food"), (None, "fast_food")]
    expected += [('O\'Brien "x" \\ =>', "greengrocer"), ("Spar", "convenience")]
    assert rows(result["RETAILERS"], "name", "type") == expected
    assert rows(result["POIS"], "name", "category") == [*expected, ("Heels", "shoes")]


def test_a_multipolygon_gives_a_point_that_is_not_in_its_courtyard(tmp_path):
    osm = Map(tmp_path)
    rings = {"outer": osm.square(0, 0, 100), "inner": osm.square(20, 20, 60)}
    members = "".join(f'<member type="way" ref="{way}" role="{role}"/>' for role, way in rings.items())
    relation = osm.add("relation", "type=multipolygon,building=yes,amenity=marketplace", members)
    result = osm.imported()
    (market,), (building,) = result["RETAILERS"].getFeatures(), result["BUILDINGS"].getFeatures()
    assert market["id"] == f"relation/{relation}"
    assert len(building.geometry().asMultiPolygon()[0]) == 2
    assert building.geometry().contains(market.geometry())


def test_context_layers(tmp_path):
    osm = Map(tmp_path)
    osm.square(0, 0, 50, "amenity=parking")
    osm.node(10, 10, "amenity=parking")
    osm.square(50, 0, 50, "amenity=parking")
    osm.node(300, 0, "amenity=parking,access=private")
    osm.node(0, 500, "railway=station,station=subway,name=Central")
    osm.square(100, 500, 50, "railway=station,name=Central")
    osm.node(0, 900, "railway=station,station=miniature")
    osm.node(0, 920, "railway=subway_entrance")
    osm.node(0, 1000, "highway=bus_stop,name=Park")
    osm.node(12, 1000, "public_transport=platform,bus=yes,name=Park")
    osm.node(6, 1000, "public_transport=stop_position,bus=yes,name=Park")
    osm.square(0, 2000, 100, "building=retail")
    osm.node(50, 2050, "shop=mall,name=As node")
    osm.square(500, 2000, 100, "building=yes,shop=mall,name=As both")
    osm.node(550, 2050, "shop=mall")
    log = Log()
    result = osm.imported(feedback=log)
    assert [result[name].featureCount() for name in LAYERS] == [0, 0, 2, 2, 1, 2, 2, 2]
    assert column(result["CENTRES"], "name") == ["As both", "As node"]
    assert result["RETAILERS"].fields().names() == ["id", "name", "type", "brand", "hours", "healthy"]
    assert len(log.warnings) == 2


@pytest.mark.parametrize("exceptions", [False, True])
@pytest.mark.parametrize("damage", [lambda text: text[:-60], lambda text: "name,type\n", lambda text: ""])
def test_a_damaged_file_is_refused(tmp_path, damage, exceptions):
    osm = Map(tmp_path)
    osm.node(0, 0, "shop=bakery")
    osm.way([(0, 0), (100, 0)], "highway=residential")
    osm.path.write_text(damage(osm.write().read_text()))
    with gdal.ExceptionMgr(exceptions), pytest.raises(QgsProcessingException, match="could not be read as an Open"):
        run("importosm", INPUT=osm.path, NETWORK="memory:")


def test_half_a_download_is_refused(shared_data, tmp_path):
    half = tmp_path / "half.osm.pbf"
    half.write_bytes((shared_data / "las_palmas_2023.osm.pbf").read_bytes()[:1_000_000])
    with pytest.raises(QgsProcessingException, match="download it again"):
        run("importosm", INPUT=half, NETWORK="memory:")


def test_cancelling_leaves_no_file(tmp_path, monkeypatch):
    osm = Map(tmp_path)
    osm.way([(0, 0), (100, 0)], "highway=residential")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    log = Log()
    log.progressChanged.connect(lambda percent: percent and log.cancel())
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("importosm", INPUT=osm.write(), NETWORK=tmp_path / "roads.gpkg", feedback=log)
    assert list(tmp_path.iterdir()) == [osm.path]


@pytest.mark.parametrize(
    ("extract", "outlets", "one_way"), [("vancouver_2015", 1156, (0.1, 0.2)), ("las_palmas_2023", 1238, (0.3, 0.6))]
)
def test_real_extracts(shared_data, headless, tmp_path, extract, outlets, one_way):
    files = {name: tmp_path / f"{name}.gpkg" for name in LAYERS}
    headless.run("importosm", INPUT=shared_data / f"{extract}.osm.pbf", MODE="drive", **files)
    ids = column(files["RETAILERS"], "id")
    assert len(set(ids)) == len(ids) == pytest.approx(outlets, rel=0.03)
    directions = Counter(column(files["NETWORK"], "oneway_dir"))
    assert one_way[0] < 1 - directions["both"] / sum(directions.values()) < one_way[1]
    assert all(opened(path).isValid() for path in files.values())
