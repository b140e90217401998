# Everything runs in a private environment, .venv, which the first command builds.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
KERNELS := $(shell find src -name '*.pxd')
# Independent decoders and emulators, for tests and benchmarks only. Not every platform has each.
JUDGES := hacktools skoolkit z80 mgba python-bps-continued ips-util \
	crunch64 oead ndspy apnds n64img ipl3checksum propack pytmx
export RETROPACK_REQUIRE_COMPILED := 1

.PHONY: demo test lint bench fuzz build clean

demo: build
	$(BIN)/python examples/demo.py build/demo

test: build .venv/judges
	$(BIN)/python -m pytest

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports --no-cache

bench: build .venv/judges
	$(BIN)/python benchmarks/run.py $(if $(CORPUS),--corpus "$(CORPUS)") $(SECTIONS)

FUZZ_SECONDS ?= 600
fuzz: build
	$(PIP) atheris
	$(BIN)/python fuzz/run.py $(FUZZ_SECONDS)

build: .venv/installed
	@$(MAKE) --no-print-directory --silent .venv/compiled

clean:
	rm -rf .venv .fuzz build dist src/*.egg-info
	find src -name '*.so' -delete

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	@echo "Installing and compiling retropack; this takes about a minute, once."
	$(PIP) --editable '.[dev]'
	@touch $@ .venv/compiled

.venv/compiled: setup.py $(KERNELS) $(KERNELS:.pxd=.py)
	$(BIN)/python setup.py --quiet build_ext --inplace
	@touch $@

.venv/judges: .venv/installed
	@for judge in $(JUDGES); do $(PIP) $$judge || echo "$$judge did not install, so its tests will skip"; done
	@touch $@
