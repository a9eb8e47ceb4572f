"""The methods, on arrays. Never imports QGIS."""
