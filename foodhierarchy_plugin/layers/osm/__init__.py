"""An OpenStreetMap extract to layers."""
