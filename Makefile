PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv
INSTALLED := .venv/.installed
STUDIO := $(BIN)/python services/api/studio/hatch_build.py
# Two workers, each with a stack: tests wait about as much as they compute.
SIDE_BY_SIDE := --numprocesses 2 --dist loadfile

.PHONY: setup demo docs sdk format lint test suite test-all lock bench bench-all

setup: $(INSTALLED)
	@$(STUDIO)

# Debian's python3 has venv but not pip, which is a package of its own.
$(UV):
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Gofer needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv || { apt-get update -qq && apt-get install -y -qq python3-venv && $(PYTHON) -m venv .venv; }
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv==0.14.0

# Byte-compiled now, so that the first start doesn't pay for it.
$(INSTALLED): pyproject.toml requirements.txt | $(UV)
	$(UV) pip install --quiet --python .venv --compile-bytecode --requirements requirements.txt --editable .
	$(BIN)/python -m compileall -q -x 'node_modules|/\.node/' cli libs services
	@touch $@

demo: setup
	$(BIN)/gofer demo

docs: setup
	$(BIN)/python -m gofer_orchestrator.definitions.reference docs/blocks.md

sdk: $(INSTALLED)
	$(BIN)/python libs/sdk/make_sync.py

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(STUDIO) lint

format: setup
	$(BIN)/ruff format
	$(STUDIO) format

test: lint suite

suite: setup
	$(BIN)/pytest $(SIDE_BY_SIDE)

test-all: lint
	$(BIN)/pytest $(SIDE_BY_SIDE) -m ''

lock: | $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml --all-extras --group dev --output-file requirements.txt

bench: setup
	bench/make.sh

bench-all: setup
	bench/make.sh all
