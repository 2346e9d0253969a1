PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test test-real lint docs

install: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/knockon demo --home knockon-demo

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadscope -m 'not real'

test-real: install
	$(BIN)/pytest --numprocesses 2 --dist loadscope -m real

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/sqlfluff lint knockon/sql
	$(BIN)/mypy

docs: install
	$(BIN)/python -m knockon.assets.schema.dictionary > docs/data-dictionary.md
