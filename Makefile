PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
CONSTRAINTS ?= constraints.txt
# mypy and import-linter cannot follow the package-dir mapping, so they read a copy laid out as installed.
TREE ?= build/tree

.PHONY: install browser quickstart board-game narrative-game test lint oldest soak bench

install: $(VENV)/installed

# pip would write the bytecode on one core. Like pip, this passes over files meant for another Python.
$(VENV)/installed: pyproject.toml $(CONSTRAINTS)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --no-compile --constraint $(CONSTRAINTS) --editable ".[dev,bench,onnx,openspiel]"
	$(BIN)/python -W ignore -m compileall -qq -j 0 $(VENV)/lib || true
	touch $@

# The page's tests drive the Chromium on PATH. Where there is none, this installs Debian's.
browser: APT := $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get -qq
browser:
	command -v chromium || command -v chromium-browser || command -v google-chrome \
		|| { $(APT) update && $(APT) install --no-install-recommends chromium fonts-liberation; }

quickstart: RUN := runs/quickstart-$(shell date +%Y%m%d-%H%M%S)
quickstart: install
	$(BIN)/morpork train quickstart --out $(RUN)
	$(BIN)/morpork eval --agent $(RUN) --against eager --players 4 --games 4000

# The games are compiled beside the lint, or else both of pytest's workers would wait for each.
board-game: install
	$(BIN)/morpork eval --agent heuristic --against eager --games 4 > /dev/null

narrative-game: install
	$(BIN)/morpork eval --game narrative --agent heuristic --games 4 > /dev/null

# Two workers share the cores, so PyTorch's idle threads must sleep and not spin.
PYTEST := pytest --numprocesses 2 --dist loadfile
test oldest: export OMP_WAIT_POLICY := PASSIVE

test:
	$(MAKE) --jobs 2 browser board-game lint narrative-game
	$(BIN)/$(PYTEST)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf $(TREE) && mkdir -p $(TREE) && cp -R app $(TREE)/morpork
	cp -R envs agents training evaluation configs $(TREE)/morpork
	$(BIN)/mypy $(TREE)/morpork
	PYTHONPATH=$(TREE) $(BIN)/lint-imports --no-cache

# The tests, with each dependency at the lower bound that pyproject.toml states.
oldest: browser
	mkdir -p build && sed -nE '/^dependencies/,/^dev/p' pyproject.toml | grep -oE '[a-z0-9_-]+>=[0-9.]+' \
		| sed 's/>=/==/' > build/oldest.txt
	$(MAKE) install VENV=build/oldest CONSTRAINTS=build/oldest.txt
	build/oldest/bin/$(PYTEST)

bench: install
	$(BIN)/morpork bench

soak: GAMES ?= 1000000
soak: install
	$(BIN)/python tests/soak.py ankh_morpork --games $(GAMES)
	$(BIN)/python tests/soak.py narrative --games $(GAMES)
