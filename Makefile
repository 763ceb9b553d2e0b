# `make demo` and `make test` set up everything that they need, in $(VENV).
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check
export TABMDP_REQUIRE_C := 1

.PHONY: demo test bench lint format build clean

demo: build
	$(BIN)/tabmdp solve 16x4 --backend accel

test: build $(VENV)/.test
	$(RUN) $(BIN)/python -m pytest -q -n auto $(ARGS)

bench: build $(VENV)/.bench
	$(BIN)/python benchmarks/undiscounted.py $(QVBS)
	$(BIN)/python benchmarks/hard.py
	$(BIN)/python benchmarks/discounted.py $(ARGS)

lint: $(VENV)/.lint $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/types/tabmdp
	find build/types/tabmdp -type l -delete
	ln -s $(abspath $(filter-out %__pycache__,$(wildcard tabmdp/*)) pure accel worlds) build/types/tabmdp/
	cd build/types && $(abspath $(BIN))/mypy --config-file ../../pyproject.toml --strict -p tabmdp

format: $(VENV)/.lint
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

build: $(VENV)/.built

clean:
	rm -rf $(VENV) build *.egg-info _tabmdp*.so

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)
	$(PIP) "setuptools>=70.1" cffi

$(VENV)/.built: $(wildcard csrc/*.[ch] csrc/*/*.[ch]) csrc/build.py setup.py pyproject.toml | $(BIN)/python
	$(PIP) --no-build-isolation --editable .
	touch $@

# The extra of that name in pyproject.toml.
$(VENV)/.test $(VENV)/.lint $(VENV)/.bench: $(VENV)/.%: pyproject.toml | $(VENV)/.built
	$(PIP) --no-build-isolation --editable ".[$*]"
	touch $@
