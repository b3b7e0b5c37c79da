PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --no-compile

.PHONY: install demo test test-fast lint docs reference bench

install: $(INSTALLED)

$(INSTALLED): pyproject.toml $(wildcard requirements*.txt)
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Try: make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	@echo "Installing Airflow and the provider into .venv. This takes a few minutes, once."
	$(PIP) -r requirements.txt -r requirements-dev.txt
	$(PIP) -r requirements-saga.txt || echo "radical.saga did not install, so scheduler: saga is not available."
	$(PIP) --editable .
	@# pip compiles on one core. Some packages ship files that are not meant to compile.
	$(BIN)/python -m compileall -qq -j 0 plugins .venv/lib || true
	touch $@

demo: $(INSTALLED)
	$(BIN)/airflow-hpc run include/experiments/stream/experiment.yaml

test: $(INSTALLED)
	$(BIN)/pytest -n 4 --dist loadgroup $(ARGS)

test-fast: $(INSTALLED)
	$(BIN)/pytest -n 2 -m fast $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(INSTALLED)
	$(BIN)/mkdocs build --strict

# Writes the files that are generated from the source.
reference: $(INSTALLED)
	$(BIN)/python -m airflow_hpc.config.schemas schemas
	$(BIN)/python -m tools.reference

bench: $(INSTALLED)
	@$(BIN)/python -m benchmarks $(ARGS)
