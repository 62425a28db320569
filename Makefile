PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python

.PHONY: demo test bench floors

demo: .venv/installed
	$(BIN)/reportgen build configs/wages.yaml

test: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto

bench: .venv/installed-dev
	$(BIN)/python -m tests.benchmarks.peers $(if $(ROWS),--rows $(ROWS))

# Runs the tests with the oldest version that pyproject.toml allows of each dependency.
floors: | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/floors
	$(BIN)/uv pip install --compile-bytecode --python build/floors --resolution lowest-direct --editable '.[dask,postgres]'
	$(BIN)/uv pip install --compile-bytecode --python build/floors --editable '.[dev]'
	build/floors/bin/pytest -n auto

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
