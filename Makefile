PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadscope --no-loadscope-reorder -rfEs

.PHONY: install demo test test-slow test-real test-long lint docs code-versions

install: .venv/.installed

.venv/pyvenv.cfg: .python-version
	$(PYTHON) -m venv --clear .venv

.venv/.installed: .venv/pyvenv.cfg pyproject.toml constraints.txt
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev,cluster]'
	touch $@

# The warehouse is tested with a DuckDB 1.x client too: the first that has a wheel for this Python.
.venv/duckdb-1: | .venv/.installed
	$(BIN)/python -m pip install --quiet --no-deps --target $@ duckdb==1.4.2

demo: install
	$(BIN)/knockon demo --home knockon-demo

# Two runs, because torch and XGBoost crash when they share a process on macOS.
test: install .venv/duckdb-1
	$(PYTEST) -m 'not real and not slow' --ignore tests/models/tft_dcp
	$(PYTEST) tests/models/tft_dcp

test-slow: install
	$(PYTEST) -m slow --ignore tests/models/tft_dcp

test-real: install
	$(PYTEST) -m 'real and not long'

test-long: install
	$(PYTEST) -m long

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/sqlfluff lint knockon/sql
	$(BIN)/mypy

docs: install
	$(BIN)/python -m knockon.schema.dictionary > docs/reference/data-dictionary.md

# Records the logic behind each code version. SAME names what has changed but gives the same results.
code-versions: install
	$(BIN)/python -m tests.code_versions $(SAME)
