"""The type of food retailer that a category names, in OpenStreetMap's values, NAICS codes or a register's words."""

from __future__ import annotations

import functools
import re
from collections.abc import Collection, Iterable

import numpy as np

from foodhierarchy_plugin.core.tables.names import fold

TYPES = {
    "supermarket": "supermarkets",
    "grocery": "grocers",
    "greengrocer": "greengrocers",
    "market": "food markets",
    "wholesale": "wholesale clubs",
    "butcher_or_fish": "butchers and fishmongers",
    "bakery": "bakeries",
    "specialist": "other food shops",
    "convenience": "convenience stores",
    "fast_food": "fast-food outlets",
    "restaurant": "restaurants and cafés",
}
"""Each type, and what a report calls its retailers."""
HEALTHY = ("supermarket", "grocery", "greengrocer", "market")
"""The default: those that sell fresh fruit and vegetables to anyone."""
OTHER = "other"
"""A known category that is none of the types, such as a pharmacy or a school's kitchen."""

# The first phrase found decides, so “small grocery”, “meat market” and “flea market” come before “grocery” and
# “market”. Phrases are whole words, perhaps with a plural ending; one that starts with = must be the whole category.
_PHRASES = (
    (OTHER, "flea market, christmas market, craft market, plant, processing, distributor, distribution, manufacturer, "
     "pet, food bank, food pantry, vending, school, child care, hospital, nursing, retirement, delivery route, "
     "not a supermarket, non supermarket, non grocery, no grocery, 花鸟"),
    ("convenience", "small grocery, small grocer, combination grocery, mini market, minimarket, mini mart, minimart, "
     "mini supermarket, minisuper, superette"),
    ("supermarket", "supermarket, super market, hypermarket, superstore, super store, supercenter, supercentre, "
     "super center, super centre, large grocery, full service grocery, discounter, discount grocery, supermercado, "
     "hipermercado, supermercato, supermercati, ipermercato, supermarche, hypermarche, supermarkt, supermarkte, "
     "supermarkten, verbrauchermarkt, супермаркет, гипермаркет, 超市, 超级市场, 大卖场, スーパー, 슈퍼마켓, "
     "445110, 44511, 452311, 452910, 455211"),
    ("convenience", "convenience, corner shop, corner store, bodega, kiosk, dollar, variety, gas station, petrol, "
     "fuel, =general, general store, general merchandise, conveniencia, depanneur, 便利店, コンビニ, 편의점, "
     "445120, 445131, 452319, 455219"),
    ("fast_food", "fast food, fastfood, take out, takeout, take away, takeaway, food court, limited service, "
     "quick service, hot dog, burger, food truck, comida rapida, restauration rapide, imbiss, 快餐, 小吃, 722513"),
    ("restaurant", "restaurant, restaurante, ristorante, cafe, cafeteria, coffee, bar, pub, diner, bistro, pizza, "
     "pizzeria, barbecue, noodle, hot pot, juice, ice cream, 餐厅, 餐馆, 餐饮, 火锅, 烧烤, 咖啡, 722511, 722515"),
    ("wholesale", "wholesale, wholesaler, warehouse club, cash and carry, cash carry, 批发"),
    ("greengrocer", "greengrocer, green grocer, greengrocery, produce, fruit, vegetable, veg, fruteria, verduleria, "
     "fruta, hortifruti, primeur, legume, obst, gemuse, 水果, 蔬菜, 果品, 果蔬, 生鲜, 八百屋, 445230"),
    ("grocery", "grocery, groceries, grocer, =organic, organic food, natural food, food co op, food coop, "
     "food cooperative, food buying co op, epicerie, abarrote, mercearia, lebensmittel, alimentari"),
    ("butcher_or_fish", "butcher, butchery, meat, poultry, fish, fishmonger, seafood, carniceria, pescaderia, "
     "boucherie, poissonnerie, metzgerei, 肉, 水产, 海鲜, 445210, 445220, 445240, 445250"),
    ("bakery", "bakery, bakeries, bake shop, bread, pastry, panaderia, padaria, boulangerie, backerei, 面包, 糕饼, "
     "311811, 445291"),
    ("market", "=market, marketplace, market place, farmers market, farmer s market, farmer market, public market, "
     "street market, wet market, fresh market, municipal market, mobile market, food market, market stall, "
     "farmers and markets, greenmarket, =farm, farm shop, farm stand, farm market, direct marketing farmer, mercado, "
     "mercato, marche, wochenmarkt, feira, 菜市场, 菜场, 农贸, 农副产品, 综合市场"),
    ("specialist", "=food, deli, delicatessen, cheese, dairy, health food, frozen food, confectionery, chocolate, "
     "candy, pasta, spice, nut, rice, tea, specialty, speciality, 445292, 445298, 445299"),
    (OTHER, "pharmacy, drug, drugstore, chemist, liquor, alcohol, wine, beer, beverage, tobacco, caterer, catering"),
)  # fmt: skip
# As in NAICS's “Supermarkets and Other Grocery (except Convenience) Stores”.
_EXCEPTION = re.compile(r"\((except|excluding)[^)]*\)|plant.based", re.IGNORECASE)
_FIRST_UNSPACED_LETTER = "\u1100"


def type_of(category: str | None) -> str | None:
    """A key of `TYPES`, `OTHER`, or None for a category that is empty or not known."""
    words = " ".join(filter(None, map(fold, re.split(r"[\W_]+", _EXCEPTION.sub(" ", category or "")))))
    return next((name for name, pattern in _patterns() if pattern.search(words)), None)


def types_of(categories: Iterable[str | None]) -> np.ndarray:
    return np.array(list(map(functools.cache(type_of), categories)), dtype=object)


def is_healthy(categories: Iterable[str | None], types: Collection[str] = HEALTHY) -> np.ndarray:
    return np.array([name in types for name in types_of(categories)], dtype=bool)


@functools.cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    def pattern(phrase: str) -> str:
        words = " ".join(map(fold, phrase.split()))
        if phrase >= _FIRST_UNSPACED_LETTER:
            return words
        return f"^{words}s?$" if phrase.startswith("=") else rf"\b{words}(e?s)?\b"

    return [(name, re.compile("|".join(map(pattern, phrases.split(", "))))) for name, phrases in _PHRASES]
