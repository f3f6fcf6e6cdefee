PYTHON ?= python3
RUN = .venv-demo/bin
DEV = .venv/bin
LOWEST = .venv-lowest
# Idle BLAS threads sleep at once, where they would spin on cores that other tests need.
# The libraries are compiled as they are first imported, and that must be kept for the next process.
PYTEST_SETTINGS = OPENBLAS_THREAD_TIMEOUT=4 PYTHONDONTWRITEBYTECODE=

.PHONY: demo test test-lowest lint bench messages reference

demo: $(RUN)/.installed
	$(RUN)/ridgelab analyze examples/aviation.csv "y ~ . - year" --select -o report.html

test: $(DEV)/.installed
	$(DEV)/python -m compileall -q src
	$(PYTEST_SETTINGS) $(DEV)/pytest -q -n 3 --dist worksteal

# What ridgelab itself needs is held at its lower bound. The tools of the tests may be as new as that allows.
test-lowest:
	$(PYTHON) -m venv --clear $(LOWEST)
	sed -nE 's/.*"([a-z0-9-]+)(\[[a-z,]+\])?>=([0-9.]+)".*/\1==\3/p' pyproject.toml > $(LOWEST)/constraints.txt
	$(LOWEST)/bin/pip install -q -c $(LOWEST)/constraints.txt -e ".[dev]"
	$(PYTEST_SETTINGS) $(LOWEST)/bin/pytest -q -n 3 --dist worksteal

lint: $(DEV)/.installed node_modules/.installed
	$(DEV)/ruff check .
	$(DEV)/ruff format --check .
	$(DEV)/mypy
	npm run --silent lint

bench: $(DEV)/.installed
	$(DEV)/pip install -q -e ".[bench]"
	$(DEV)/python -m compileall -q src
	$(DEV)/python -m benchmarks $(ONLY)

messages: $(DEV)/.installed
	$(DEV)/python tools/messages.py

reference: $(DEV)/.installed
	$(DEV)/python tools/reference.py

$(RUN)/.installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	$(RUN)/pip install -q -e .
	touch $@

# Most modules of the tests' libraries are never imported, so compiling them all would waste half a minute.
$(DEV)/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(DEV)/pip install -q --no-compile -e ".[dev]"
	touch $@

node_modules/.installed: package.json
	npm install --no-package-lock --no-audit --no-fund --ignore-scripts
	touch $@
