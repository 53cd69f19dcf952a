PYTHON ?= python3
CORES ?= 4
BIN := .venv/bin
# Where Homebrew keeps Pango on Apple Silicon. macOS does not pass an exported DYLD_ variable through make.
FIND_PANGO := $(if $(wildcard /opt/homebrew/lib),DYLD_FALLBACK_LIBRARY_PATH=/opt/homebrew/lib)

.PHONY: reports test lint lock lowest

reports: .venv/installed
	$(FIND_PANGO) $(BIN)/snakemake --cores $(CORES)

test: .venv/installed
	$(FIND_PANGO) $(BIN)/pytest --numprocesses 2 --dist worksteal

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow/rules

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "labreport needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint requirements.lock --editable '.[dev]'
	$(BIN)/python -m compileall -q workflow
	touch $@

# Needs uv. The lock serves both this Makefile and environment.yml.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml --output-file requirements.lock

# Needs uv. Tests the lowest versions that pyproject.toml allows. The test tools come second, so they are recent.
lowest:
	uv venv --quiet --clear --python $(PYTHON) .venv-lowest
	uv pip install --quiet --python .venv-lowest --compile-bytecode --resolution lowest-direct --editable .
	uv pip freeze --python .venv-lowest --exclude-editable > .venv-lowest/versions.txt
	uv pip install --quiet --python .venv-lowest --constraint .venv-lowest/versions.txt --editable '.[dev]'
	.venv-lowest/bin/python -m compileall -q workflow
	$(FIND_PANGO) .venv-lowest/bin/pytest --numprocesses 2
