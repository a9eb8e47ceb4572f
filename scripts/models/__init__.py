"""The bundled models, each a module with `build()`, from which resources/models/ is written."""
