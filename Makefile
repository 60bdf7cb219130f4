# Paths are relative, so that the checkout may lie under a folder with a space in its name.
VENV ?= .venv
DATA ?= ../shared/data
RUN := $(VENV)/bin/python -m
IS_RECENT := -c 'import sys; sys.exit(sys.version_info < (3, 11))'
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11 python; do \
	$$name $(IS_RECENT) 2>/dev/null && echo $$name && break; done)
TOOLS ?= build/cluster
FLINK := 1.20.5
INTO := $(RUN) uv pip install --quiet --python $(VENV)/bin/python --constraints constraints.txt --target
ISOLATED := TERSELY_TEST_TOOLS=$(TOOLS) $(VENV)/bin/python tests/cluster/isolate.py $(RUN) pytest

.PHONY: setup demo test test-flink test-flink-short test-faults cluster-tools lint pins results bench-peers

setup: $(VENV)/.installed

demo: setup
	$(RUN) tersely demo -o build/demo --overwrite

test: setup
	$(RUN) pytest $(TESTS)

# These three need Linux, Java 17 and Maven. They run with no network but loopback.
test-flink: cluster-tools
	$(ISOLATED) tests/cluster --ignore tests/cluster/test_faults.py $(TESTS)

# Side by side, since each half often waits on one core.
test-flink-short: cluster-tools
	$(ISOLATED) tests/cluster -k test_short --ignore tests/cluster/test_flink.py >$(TOOLS)/short.log 2>&1 & \
	$(ISOLATED) tests/cluster/test_flink.py -k test_short; flink=$$?; \
	wait $$!; rest=$$?; cat $(TOOLS)/short.log; exit $$((flink | rest))

test-faults: cluster-tools
	TERSELY_TEST_FAULTS=1 $(ISOLATED) tests/faults tests/cluster/test_faults.py $(TESTS)

cluster-tools: $(TOOLS)/.installed
	$(VENV)/bin/python -c 'from tersely.syntax.spacy_model import locate; locate()'

# Installs the peers into build/peers the first time. Linux only.
bench-peers: setup
	$(RUN) benchmarks.peers "$(DATA)"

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

# Each in a folder apart: Flink's package pins an old Beam, and cloud libraries slow every import of Beam.
$(TOOLS)/.installed: deploy/flink/pom.xml constraints.txt .ci/install_programs.py | setup
	rm -rf $(addprefix $(TOOLS)/,job-server flink aws gcp validators)
	mvn --batch-mode --quiet --file deploy/flink/pom.xml package "-Dtarget=$(abspath $(TOOLS))/job-server"
	$(INTO) $(TOOLS)/flink --no-deps apache-flink==$(FLINK) apache-flink-libraries==$(FLINK)
	$(INTO) $(TOOLS)/aws --compile-bytecode boto3
	$(INTO) $(TOOLS)/gcp 'apache-beam[gcp]'
	$(INTO) $(TOOLS)/validators croniter dockerfile kubernetes-validate
	$(VENV)/bin/python .ci/install_programs.py $(TOOLS)/programs
	touch $@
