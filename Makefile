PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
FLOORS := .artifacts/floors
STRICT_C = -std=c11 -O2 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -DPy_LIMITED_API=0x030B0000 \
	-isystem $(shell $(BIN)/python -c "import sysconfig; print(sysconfig.get_path('include'))")
# Tests and benchmarks start many processes, each of which would compile the modules and the templates again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo fuzz test test-long test-floors lint format docs wheel-check bench bench-history

demo: $(READY)
	$(BIN)/meshhub show fixtures/hub --html .artifacts/mesh.html

test: $(READY)
	$(BIN)/pytest -q -rs -n auto $(ARGS)

# The trials that take too long for CI, which runs a small seeded version of each.
test-long: $(READY)
	$(BIN)/pytest -q -rs -n auto -m long $(ARGS)

# The tests, with the lowest version of each dependency that pyproject.toml allows.
test-floors:
	$(PYTHON) -m venv --clear $(FLOORS)
	$(FLOORS)/bin/python tests/floors.py >$(FLOORS)/constraints.txt
	$(FLOORS)/bin/pip install --quiet --disable-pip-version-check -c $(FLOORS)/constraints.txt --editable '.[dev]'
	$(FLOORS)/bin/pytest -q -rs -n auto $(ARGS)

fuzz: $(READY)
	$(BIN)/python -m tests.scanner.fuzz $(ARGS)

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(CC) $(STRICT_C) -c -o /dev/null meshhub/scanner/c/module.c
	$(CC) $(STRICT_C) -DSCANNER_PLAIN -fsyntax-only meshhub/scanner/c/module.c
	$(BIN)/lint-imports --no-logo
	$(BIN)/sqlfluff lint --processes 0 sql

format: $(READY)
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	$(BIN)/sqlfluff fix sql

docs: $(READY)
	$(BIN)/python -m docs.generate

# The installed wheel must work away from the checkout, which it does only if sql/, the templates and the scanner ship in it.
# It is built from a copy, so that this can run while .venv is being made.
wheel-check:
	set -e; away=$$(mktemp -d); trap 'rm -rf "$$away"' EXIT; \
	mkdir "$$away/source"; \
	git ls-files -z --cached --others --exclude-standard | tar -c --null -T - | tar -x -C "$$away/source"; \
	$(PYTHON) -m venv "$$away/venv"; \
	cd "$$away"; \
	venv/bin/pip install --quiet --disable-pip-version-check --no-compile --target builder build; \
	PYTHONPATH="$$away/builder" venv/bin/python -m build --outdir . source >build.log 2>&1 || { cat build.log; exit 1; }; \
	rm -r source; \
	venv/bin/pip install --quiet --disable-pip-version-check --no-compile ./*.whl; \
	MESHHUB_PARSER=scanner venv/bin/meshhub show "$(CURDIR)/fixtures/hub" --no-cache --html mesh.html; \
	test -s mesh.html

bench: $(READY)
	$(BIN)/python -c "import chdb" 2>/dev/null || $(BIN)/pip install --quiet --disable-pip-version-check --editable '.[bench]'
	$(BIN)/python -m benchmarks.hub $(ARGS)
	$(if $(ARGS),,$(BIN)/python -m benchmarks.history)

# A hundred nights take about twenty minutes and 15 GB of disk the first time.
bench-history: $(READY)
	$(BIN)/python -m benchmarks.history $(or $(ARGS),--cases records --nights 100)

$(READY): pyproject.toml setup.py $(wildcard meshhub/scanner/c/*)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile --editable '.[dev]'
	touch $@
