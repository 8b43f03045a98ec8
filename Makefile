PYTHON ?= python3
BIN := .venv/bin
COMPILE := $(BIN)/python -m compileall -q schema harness baselines

.PHONY: demo test lint dev

demo: .venv/core
	$(BIN)/ionoscore demo demo

test: lint
	$(BIN)/pytest -n auto --dist loadfile $(ARGS)

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/zizmor --offline .github

dev: .venv/dev

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	$(COMPILE)
	touch $@

# The tests run with one release of torch, or with the one that is already there.
.venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip show --quiet torch 2>/dev/null || $(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet --editable '.[train,dev]'
	$(COMPILE)
	touch $@ .venv/core
