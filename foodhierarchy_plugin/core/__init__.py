"""The methods, on arrays and frames. Never imports QGIS."""
