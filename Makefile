BIN := .venv/bin
SOURCE := planner sandbox webapp wetink
ESLINT_PINS := eslint@10.17.0 @eslint/js@10.0.1 globals@17.15.1
TYPESCRIPT_PIN := typescript@7.1.2

# Each of these files records a finished install, so that make repeats it only when it must.
RUNTIME := .venv/.runtime-installed
DEV := .venv/.dev-installed
ESLINT := .cache/eslint/.installed
TSC := .cache/typescript/.installed

.PHONY: help demo quick test upgrade clients bundle stress lint format bench

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-7s %s\n", $$1, $$2 }' Makefile

demo: $(RUNTIME) ## Run the whole loop on a local chain, with play money
	$(BIN)/wetink demo $(ARGS)

# The pure rules, and a plan's life on one chain: no browser, no PostgreSQL and no second process.
QUICK := $(addprefix tests/planner/,core inputs config/test_settings.py config/test_policy.py \
	policy/receivers policy/test_new_intents.py policy/test_public_server.py tools/test_surface.py \
	lifecycle/test_attempts.py venues/erc4626/test_erc4626.py venues/autopools/test_vectors.py \
	venues/autopools/test_money.py venues/polymarket/test_vectors.py)

quick: $(DEV) ## Run the core's tests in under a minute
	$(BIN)/python -m pytest -q $(QUICK) $(ARGS)

# More workers than two cores, since a test spends part of its time waiting for a poll. They steal
# work, or the one that is dealt the browser's tests would finish long after the others.
WORKERS ?= 3

test: $(DEV) ## Run the tests; ARGS="-k drift" goes to pytest
	$(BIN)/python -m sandbox.anvil
	$(BIN)/python -m scripts.install_chromium
	$(BIN)/python -m scripts.install_postgres
	PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest -n $(WORKERS) --dist worksteal $(ARGS)

upgrade: $(DEV) ## Begin work on each release, from git's history, and finish it on this code
	$(BIN)/python -m sandbox.anvil
	$(BIN)/python -m pytest tests/releases/upgrading.py $(ARGS)

clients: $(DEV) ## Run real MCP clients, Firefox and the one-step installs, with no network (Linux)
	$(BIN)/python -m sandbox.anvil
	$(BIN)/python -m scripts.install_chromium
	$(BIN)/python -m scripts.run_clients $(ARGS)

bundle: $(RUNTIME) ## Build the bundle for Claude Desktop, into dist/
	@$(BIN)/python -m scripts.bundle

bench: $(DEV) ## Measure the figures in docs/performance.md; ARGS="page scale" picks rows
	@$(BIN)/python -m sandbox.anvil >&2
	@$(BIN)/python -m scripts.install_chromium >&2
	@$(BIN)/python -m scripts.install_postgres >&2
	@$(BIN)/python -m scripts.bench $(ARGS)

stress: $(DEV) ## Simulate 10,000 histories, then run 200 plans while processes are killed
	$(BIN)/python -m scripts.stress $(ARGS)

lint: $(DEV) $(ESLINT) $(TSC) ## Check style, types, imports, JavaScript, the artifacts and the bundles
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	.cache/eslint/node_modules/.bin/eslint --max-warnings 0 .
	$(BIN)/python -m scripts.page_types
	.cache/typescript/node_modules/.bin/tsc --checkJs --noEmit
	$(BIN)/python -m sandbox.compile --check
	$(BIN)/python -m sandbox.solana.build --check
	$(BIN)/python -m scripts.vendor --check

format: $(DEV) ## Format the Python, apply ruff's safe fixes and rewrite the tool list
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/python -m scripts.list_tools

$(BIN)/pip:
	@sh scripts/create_venv.sh .venv

# pip compiles the dependencies but not an editable project, and bytecode halves the start-up time.
define install
$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '$(1)'
$(BIN)/python -m compileall -q $(SOURCE)
endef

$(RUNTIME): pyproject.toml constraints.txt | $(BIN)/pip
	$(call install,.)
	@touch $@

$(DEV): pyproject.toml constraints.txt | $(BIN)/pip
	$(call install,.[dev])
	@touch $@ $(RUNTIME)

$(ESLINT): PINS := $(ESLINT_PINS)
$(TSC): PINS := $(TYPESCRIPT_PIN)
$(ESLINT) $(TSC): Makefile
	npm install --prefix $(@D) --ignore-scripts --no-save --no-package-lock --no-audit --no-fund \
		$(PINS)
	@touch $@
