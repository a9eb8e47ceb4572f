"""From a customer survey to levels and radii."""
