PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# mypy and import-linter cannot follow the package-dir mapping, so they read a copy laid out as installed.
TREE ?= build/tree

.PHONY: install quickstart test lint soak bench

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev,bench,onnx,openspiel]"
	touch $@

quickstart: RUN := runs/quickstart-$(shell date +%Y%m%d-%H%M%S)
quickstart: install
	$(BIN)/morpork train quickstart --out $(RUN)
	$(BIN)/morpork eval --agent $(RUN) --against eager --players 4 --games 4000

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf $(TREE) && mkdir -p $(TREE) && cp -R app $(TREE)/morpork
	cp -R envs agents training evaluation configs $(TREE)/morpork
	$(BIN)/mypy $(TREE)/morpork
	PYTHONPATH=$(TREE) $(BIN)/lint-imports --no-cache

bench: install
	$(BIN)/morpork bench

soak: GAMES ?= 1000000
soak: install
	$(BIN)/python tests/soak.py ankh_morpork --games $(GAMES)
	$(BIN)/python tests/soak.py narrative --games $(GAMES)
