PYTHON ?= python3
BIN := .venv/bin

# The idea reaches the program through the environment, so neither make nor a shell expands it.
unexport IDEA
export PANELWRIGHT_IDEA := $(value IDEA)

.PHONY: setup story test lint

setup: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --editable '.[dev]'
	touch $@

story: setup
	@mkdir -p stories && $(BIN)/panelwright new --out "stories/$$(date +%Y%m%d-%H%M%S)-$$$$" $(OPTIONS) -- "$$PANELWRIGHT_IDEA"

test: setup
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
