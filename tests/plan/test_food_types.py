"""Categories as maps and registers spell them."""

import pytest

from foodhierarchy_plugin.core.plan import food_types


@pytest.mark.parametrize(
    ("expected", "categories"),
    [
        ("supermarket", ["supermarket", "SUPER STORE", "Large Grocery Store", "Supermarché", "购物服务;超级市场;超市"]),
        ("supermarket", ["Supermarkets and Other Grocery (except Convenience) Stores", "445110", "スーパーマーケット"]),
        ("supermarket", ["grocery_or_supermarket", "Retailers - supermarkets/hypermarkets"]),
        ("grocery", ["grocery", "Medium Grocery Store", "organic", "Épicerie"]),
        ("greengrocer", ["greengrocer", "Fruits/Veg Specialty", "Fruit and Vegetable Markets", "Frutería"]),
        ("market", ["marketplace", "Farmers' Market", "Farmer’s market", "farm", "Market", "农贸市场"]),
        ("convenience", ["convenience", "Small Grocery Store", "Combination Grocery/Other", "Mini-Market", "general"]),
        ("convenience", ["Food Store (Convenience/Variety)", "便利店"]),
        ("wholesale", ["Fresh Fruit and Vegetable Merchant Wholesalers", "水果批发", "Grocery wholesaler"]),
        ("butcher_or_fish", ["Meat Markets", "Fish Shop", "seafood"]),
        ("fast_food", ["fast_food", "Food Take Out", "Limited-Service Restaurants"]),
        ("restaurant", ["Seafood restaurant", "Fruit juice bar", "Cafeteria - Public Access"]),
        ("other", ["Flea Market", "Meat Processing Plant", "Produce distributor", "Beer, Wine, and Liquor Stores"]),
        (None, [None, "", "A", "marketing", "barber", "wind farm"]),
    ],
)
def test_a_category_gives_its_type(expected, categories):
    assert food_types.types_of(categories).tolist() == [expected] * len(categories)


def test_the_default_takes_those_that_sell_fresh_produce():
    categories = ["supermarket", "greengrocer", "grocery", "marketplace", "fast_food", "bakery", "convenience", None]
    assert food_types.is_healthy(categories).tolist() == [True] * 4 + [False] * 4
