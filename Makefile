# Every target prepares what it needs: see scripts/with-qgis.
RUN := scripts/with-qgis

.PHONY: test lint demo zip bench clean

test:
	$(RUN) python -m pytest $(ARGS)

lint:
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports --no-logo

demo:
	$(RUN) python -m scripts.demo $(if $(OSM),--osm "$(OSM)")

zip:
	$(RUN) python -m scripts.package

bench:
	$(RUN) python -m scripts.bench $(ONLY)

clean:
	rm -rf .cache dist demo
