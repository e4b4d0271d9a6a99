PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-all

demo: .venv/installed
	$(BIN)/globalner index examples/catalogue.jsonl --output corpus/demo
	$(BIN)/python examples/show.py corpus/demo

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist worksteal

# The same tests, but those that need JDK 21 or Chromium fail where they would skip.
test-all: .venv/installed-lucene
	GLOBALNER_REQUIRE_TOOLS=1 $(MAKE) test

.venv/installed-lucene: .venv/installed
	$(BIN)/python -m pip install --constraint constraints.txt --editable ".[dev,lucene]"
	touch $@

.venv/installed: setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable ".[dev]"
	touch $@
