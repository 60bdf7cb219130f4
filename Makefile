# Paths are relative, so that the checkout may lie under a folder with a space in its name.
VENV ?= .venv
DATA ?= ../shared/data
RUN := $(VENV)/bin/python -m
IS_RECENT := -c 'import sys; sys.exit(sys.version_info < (3, 11))'
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11 python; do \
	$$name $(IS_RECENT) 2>/dev/null && echo $$name && break; done)

.PHONY: setup demo test lint pins results

setup: $(VENV)/.installed

demo: setup
	$(RUN) tersely demo -o build/demo --overwrite

test: setup
	$(RUN) pytest $(TESTS)

results: setup
	$(VENV)/bin/python benchmarks/results.py "$(DATA)"

# mypy doesn't follow the wheel's mapping of folders to packages, so it gets a tree of links.
lint: setup
	$(RUN) ruff check .
	rm -rf build/typed && mkdir -p build/typed
	cp -Rs "$$PWD/tersely" "$$PWD/cli" "$$PWD/pipelines" "$$PWD/schemas" "$$PWD/transforms" build/typed
	cd build/typed && mv cli pipelines schemas transforms tersely
	$(RUN) mypy build/typed/tersely

# Keeps the pins that still fit pyproject.toml. PyTorch is left out: its build depends on the machine.
pins: setup
	echo torch | $(RUN) uv pip compile pyproject.toml --all-extras --excludes - --universal \
		--python-version 3.11 --no-annotate --custom-compile-command 'make pins' --quiet -o constraints.txt

$(VENV)/.installed: pyproject.toml constraints.txt
	@"$(PYTHON)" $(IS_RECENT) 2>/dev/null || \
		{ echo "Tersely needs Python 3.11 or later. Name one: make PYTHON=/path/to/python" >&2; exit 1; }
	$(RUN) pip --version >/dev/null 2>&1 || "$(PYTHON)" -m venv $(VENV)
	@echo "Installing into $(VENV). The first time, this takes a few minutes."
	$(RUN) pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
