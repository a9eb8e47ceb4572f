"""Charts and HTML pages. Never imports QGIS."""
