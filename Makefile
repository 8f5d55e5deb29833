PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
CONSTRAINTS ?= constraints.txt
# mypy, import-linter and mkdocstrings cannot follow the package-dir mapping, so they read a copy laid out as installed.
TREE ?= build/tree

.PHONY: install browser proxy node-tools quickstart board-game narrative-game test tree lint docs oldest results soak bench

install: $(VENV)/installed

# pip would write the bytecode on one core. Like pip, this passes over files meant for another Python.
$(VENV)/installed: pyproject.toml $(CONSTRAINTS)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --no-compile --constraint $(CONSTRAINTS) --editable ".[dev,bench,docs,onnx,openspiel,wasm]"
	$(BIN)/python -W ignore -m compileall -qq -j 0 $(VENV)/lib || true
	touch $@

APT := $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get -qq
# Runs $(1) with apt's lists up to date. Where there is no apt, it stops and asks for $(2).
with-apt = if command -v apt-get > /dev/null; \
	then $(APT) update && $(1); \
	else echo "The tests need $(2) on PATH. Install that with your package manager, and try again." >&2; exit 1; fi
apt-install = $(call with-apt,$(APT) install --no-install-recommends $(1),$(2))

# The page's tests drive the Chromium on PATH. Where there is none, this installs Debian's.
browser:
	@command -v chromium-headless-shell || command -v chromium || command -v chromium-browser || command -v google-chrome \
		|| $(call apt-install,chromium-headless-shell fonts-liberation,Chromium or Chrome (as chromium or google-chrome))

# One of them plays through nginx. Where there is none, this unpacks Debian's: installing it would start a server.
# It follows `browser`, since only one apt-get can run at a time.
proxy: browser
	@command -v nginx || ls build/nginx/usr/sbin/nginx 2> /dev/null || $(call with-apt,mkdir -p build/nginx \
		&& cd build/nginx && apt-get -qq download nginx && dpkg-deb --extract nginx_*.deb .,nginx)

# The service's tests generate a TypeScript client. Where there is no npm, this installs Debian's.
node-tools: tests/client/node_modules/.package-lock.json
tests/client/node_modules/.package-lock.json: tests/client/package-lock.json | proxy
	@command -v npm || $(call apt-install,nodejs npm,Node.js 18 or later with npm)
	cd tests/client && npm ci --ignore-scripts --no-audit --no-fund

quickstart: RUN := runs/quickstart-$(shell date +%Y%m%d-%H%M%S)
quickstart: install
	$(BIN)/morpork train quickstart-planner --out $(RUN)
	$(BIN)/morpork eval --agent $(RUN) --against heuristic --players 4 --games 4000

# The games are compiled beside the lint, or else both of pytest's workers would wait for each.
board-game: install
	$(BIN)/python tests/compile_board_game.py

narrative-game: install
	$(BIN)/morpork eval --game narrative --agent heuristic --games 4 > /dev/null

# Two workers share the cores, so PyTorch's idle threads must sleep and not spin.
PYTEST := pytest --numprocesses 2 --dist loadfile
test oldest: export OMP_WAIT_POLICY := PASSIVE

test:
	$(MAKE) --jobs 2 browser proxy node-tools board-game lint narrative-game
	$(BIN)/$(PYTEST)

tree:
	rm -rf $(TREE) && mkdir -p $(TREE) && cp -R app $(TREE)/morpork
	cp -R common envs agents training evaluation configs $(TREE)/morpork

# The manual as a site, in build/site. A broken link fails it.
docs: install tree
	TREE=$(TREE) NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build

lint: install tree docs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy $(TREE)/morpork
	PYTHONPATH=$(TREE) $(BIN)/lint-imports --no-cache

# The tests, with each dependency at the lower bound that pyproject.toml states. Each tool that the manual
# names is started first, since a library can import well and still have a command that fails.
oldest: browser proxy node-tools
	mkdir -p build && sed -nE '/^dependencies/,/^dev/p' pyproject.toml | grep -oE '[a-z0-9_-]+>=[0-9.]+' \
		| sed 's/>=/==/' > build/oldest.txt
	$(MAKE) install VENV=build/oldest CONSTRAINTS=build/oldest.txt
	for tool in morpork tensorboard torchrun; do build/oldest/bin/$$tool --help > /dev/null || exit 1; done
	$(MAKE) docs VENV=build/oldest CONSTRAINTS=build/oldest.txt
	build/oldest/bin/$(PYTEST)

results: install
	$(BIN)/pytest -m results tests/test_published.py

bench: install
	$(BIN)/morpork bench

soak: GAMES ?= 1000000
soak: install
	$(BIN)/python tests/soak.py ankh_morpork --games $(GAMES)
	$(BIN)/python tests/soak.py ankh_morpork --games $(GAMES) --rulesets 3000
	$(BIN)/python tests/soak.py narrative --games $(GAMES)
