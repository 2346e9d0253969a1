PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadscope --no-loadscope-reorder -rfEs

.PHONY: install demo test test-slow test-real lint docs

install: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev,cluster]'
	touch $@

demo: install
	$(BIN)/knockon demo --home knockon-demo

# Two runs, because torch and XGBoost crash when they share a process on macOS.
test: install
	$(PYTEST) -m 'not real and not slow' --ignore tests/tft_dcp
	$(PYTEST) tests/tft_dcp

test-slow: install
	$(PYTEST) -m slow --ignore tests/tft_dcp

test-real: install
	$(PYTEST) -m real

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/sqlfluff lint knockon/sql
	$(BIN)/mypy

docs: install
	$(BIN)/python -m knockon.assets.schema.dictionary > docs/data-dictionary.md
