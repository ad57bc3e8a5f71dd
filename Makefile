PYTHON ?= python3
VENV ?= .venv
PEERS ?= .venv-peers
BIN := $(VENV)/bin

.PHONY: run test test-faults test-clients test-browser test-packaging lint bench openapi lock

run: $(VENV)/.run
	$(BIN)/novikoff serve $(ARGS)

test: $(VENV)/.dev
	$(BIN)/pytest -m "not packaging and not faults and not clients and not browser" $(ARGS)

test-faults: $(VENV)/.dev
	$(BIN)/pytest -m faults $(ARGS)

test-clients: $(VENV)/.clients
	$(BIN)/pytest -m clients $(ARGS)

test-browser: $(VENV)/.dev
	$(BIN)/pytest -m browser $(ARGS)

test-packaging: $(VENV)/.dev
	$(BIN)/pytest -m packaging $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.dev $(PEERS)/.ready
	NOVIKOFF_BENCH_PEERS=$(PEERS) $(BIN)/python -m benchmarks $(ARGS)

$(PEERS)/.ready: benchmarks/peers.txt | $(VENV)/.dev
	$(PYTHON) -m venv $(PEERS)
	$(BIN)/uv pip install --quiet --python $(PEERS)/bin/python --requirement $<
	touch $@

openapi: $(VENV)/.run
	$(BIN)/python -m novikoff.server > openapi.yaml.new
	mv openapi.yaml.new openapi.yaml

lock: $(VENV)/.dev
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint requirements.lock --editable .
	touch $@

$(VENV)/.dev: pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint requirements.lock --editable '.[dev]'
	touch $@ $(VENV)/.run

$(VENV)/.clients: $(VENV)/.dev
	$(BIN)/python -m pip install --quiet --constraint requirements.lock --editable '.[clients]'
	touch $@
