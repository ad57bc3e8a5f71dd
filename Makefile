PYTHON ?= python3
VENV ?= .venv
PEERS ?= .venv-peers
BIN := $(VENV)/bin

# How many processes run the tests. With 0 they run in pytest's own, as a debugger needs.
JOBS ?= auto
# The tests of `make test`, as an expression of markers. If it is empty, all tests run.
MARKERS ?= not (postgres or faults or clients or browser or packaging or upgrade)
PYTEST = $(WITH_INDEX) $(BIN)/pytest --numprocesses $(JOBS)

# The tests start Python hundreds of times, and each start would compile every module anew.
unexport PYTHONDONTWRITEBYTECODE

# uv does not read pip's settings, so it is told of the index that pip is set up for.
PIP_INDEX = $(shell $(BIN)/python -m pip config list | sed -n "s/.*\.index-url=//p" | head -n 1)
WITH_INDEX = $(addprefix UV_DEFAULT_INDEX=,$(PIP_INDEX))
UV_INSTALL = $(WITH_INDEX) $(BIN)/uv pip install --quiet
INSTALL_HERE = $(UV_INSTALL) --python $(BIN)/python --constraint requirements.lock --editable

.PHONY: run install compile test test-postgres test-faults test-clients test-browser \
	test-packaging test-upgrade test-image lint bench openapi lock

run: $(VENV)/.run
	$(BIN)/novikoff serve $(ARGS)

install: $(VENV)/.clients

# Numba compiles the loops here once, or every test process would do so for itself.
compile: $(VENV)/.dev
	$(BIN)/python -m tests.support.preloaded

test: compile
	$(PYTEST) -m "$(MARKERS)" $(ARGS)

test-postgres test-faults test-clients test-browser test-packaging test-upgrade: test-%: compile
	$(PYTEST) -m $* $(ARGS)

test-clients: $(VENV)/.clients

# It takes root, buildah, debootstrap, docker-compose and Postgres's server. CI leaves it out.
test-image: $(VENV)/.dev
	CI=true $(WITH_INDEX) $(BIN)/pytest tests/image/check_image.py $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.dev $(PEERS)/.ready
	NOVIKOFF_BENCH_PEERS=$(PEERS) $(BIN)/python -m benchmarks $(ARGS)

$(PEERS)/.ready: benchmarks/peers.txt | $(VENV)/.dev
	$(PYTHON) -m venv $(PEERS)
	$(UV_INSTALL) --python $(PEERS)/bin/python --requirement $<
	touch $@

openapi: $(VENV)/.run
	$(BIN)/python -m novikoff.server > openapi.yaml.new
	mv openapi.yaml.new openapi.yaml

lock: $(VENV)/.dev
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# uv takes a fraction of pip's time, but only pip knows its own proxies and certificates.
$(VENV)/.run: pyproject.toml requirements.lock | $(BIN)/uv
	$(INSTALL_HERE) . || $(BIN)/python -m pip install --quiet --constraint requirements.lock --editable .
	touch $@

$(BIN)/uv: | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint requirements.lock uv

$(VENV)/.dev: pyproject.toml requirements.lock | $(BIN)/uv
	$(INSTALL_HERE) '.[dev]'
	touch $@ $(VENV)/.run

$(VENV)/.clients: $(VENV)/.dev
	$(INSTALL_HERE) '.[clients]'
	touch $@
