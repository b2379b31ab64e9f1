# make                 build .venv, and run the reproduction
# make verify          the same, and compare the tables with results/reference
# make suite           the label pairs, and our rankers against a tuned blend of classifiers
# make test            run the tests
# make lint            ruff, mypy, snakefmt and snakemake --lint
# make smoke           run every rule on a few rows, into results/smoke
# make bench           measure speed against the peers; needs DATA_DIR with Banking and MSLR
# make pins            pin the latest releases in envs/; needs uv
#
# DATA_DIR=folder says where the data sets are. CONFIG="key=value ..." and ARGS="..." go to Snakemake.

PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= python$(PYTHON_VERSION)
CORES ?= 8
BIN := .venv/bin
SETTINGS := $(strip $(if $(DATA_DIR),"data_dir=$(DATA_DIR)") $(CONFIG))
OPTIONS := --cores $(CORES) $(if $(SETTINGS),--config $(SETTINGS))
SNAKEMAKE := $(BIN)/snakemake $(ARGS) $(OPTIONS)
QUIET := --quiet rules host
RESOLVE := uv pip compile --quiet --upgrade --universal --python-version $(PYTHON_VERSION) --no-header --no-annotate

.PHONY: all verify suite test lint smoke bench pins

all: .venv/ready
	@$(BIN)/snakemake $(if $(ARGS),$(ARGS),verdicts $(QUIET)) $(OPTIONS)

verify: .venv/ready
	@$(SNAKEMAKE) $(QUIET) -- all verify

suite: .venv/ready
	@$(SNAKEMAKE) $(QUIET) -- suite

test: .venv/ready
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadgroup

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

smoke: .venv/ready
	$(SNAKEMAKE) --configfile workflow/smoke.yaml -- all suite reference
	$(SNAKEMAKE) --configfile workflow/smoke.yaml -- verify

bench: .venv/ready
	$(BIN)/pip install --quiet -r envs/bench.txt
	$(BIN)/python benchmarks/run.py $(or $(DATA_DIR),data) $(ARGS)

pins:
	$(RESOLVE) --extra dev --extra onnx --extra slurm pyproject.toml -o envs/requirements.txt
	$(RESOLVE) --extra bench -c envs/requirements.txt pyproject.toml -o envs/bench.txt
	echo torch | $(RESOLVE) --no-deps - -o envs/torch.txt
	{ printf '# Made by `make pins`.\nchannels: [conda-forge]\ndependencies:\n  - python=$(PYTHON_VERSION)\n  - pip\n  - pip:\n'; \
	  $(RESOLVE) -c envs/requirements.txt pyproject.toml | sed 's/^/      - /'; \
	} > envs/environment.yaml

.venv/ready: envs/requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r envs/requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@
