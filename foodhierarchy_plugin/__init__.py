"""Food Hierarchy: food accessibility with a catchment for each level of retailer."""

from __future__ import annotations

from typing import Any


def classFactory(iface: Any) -> Any:
    # Imported here because the worker process loads this package without QGIS.
    from foodhierarchy_plugin.plugin import FoodHierarchyPlugin

    return FoodHierarchyPlugin(iface)
