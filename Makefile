PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python

.PHONY: demo test bench

demo: .venv/installed
	$(BIN)/reportgen build configs/wages.yaml

test: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto

bench: .venv/installed-dev
	$(BIN)/python -m tests.benchmarks.peers

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

# Without bytecode, the first build would spend most of its time compiling the libraries.
.venv/installed: pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable .
	$(BIN)/python -m compileall -q reportgen
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --editable '.[dev]'
	touch $@
