"""`make demo`: the bundled models, run by qgis_process on the sample town or on an OpenStreetMap extract."""
