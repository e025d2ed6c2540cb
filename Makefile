PYTHON ?= python3
VENV ?= .venv
# Many tests wait for a browser or a clock, so three keep two cores busy.
JOBS ?= -n 3 --dist worksteal
BIN := $(VENV)/bin
export PATH := $(abspath $(BIN)):$(PATH)
# Or each engine that a test starts compiles its source again.
export PYTHONDONTWRITEBYTECODE :=
WITH_OTHER_PROGRAMS := --ignore tests/browser --ignore tests/protocols/test_pydraughts.py
CORE_TESTS := tests/core tests/batch tests/search tests/learn
PYTHONS ?= 3.10 3.12 3.14
# These check the page's JavaScript, which needs no package and no build to run.
JS_CHECKERS := typescript@~7.1.2 @biomejs/biome@~2.6.12
JS_BIN := $(abspath build/js/node_modules/.bin)
CORE := $(shell find src -name '*.pyx' -o -name '*.px[di]' -o -name '*.h' ! -path '*/checkerboard/*')

# $(call from_conda,FOLDER,PACKAGES)
define from_conda
	@command -v micromamba >/dev/null || { echo "this needs micromamba on PATH" >&2; exit 1; }
	micromamba create --quiet --yes --prefix $(abspath $(1)) --override-channels --channel conda-forge $(2)
endef

.PHONY: match test test-slow test-oldest test-pythons test-release test-checked test-sanitized fuzz lint benchmark clean

match: $(VENV)/.built
	$(BIN)/crownhead match --engine 'name=deep depth=12' --engine 'name=shallow depth=6' --games 40 --concurrency 2

test: $(VENV)/.dev $(VENV)/.built
	$(BIN)/pytest $(JOBS)

test-slow: $(VENV)/.dev $(VENV)/.built
	$(BIN)/pytest -m slow --timeout 0

# The compiled modules in src/ serve, since they use no library's binary interface.
test-oldest: $(VENV)/.dev $(VENV)/.built
	$(PYTHON) -m venv build/oldest
	$(BIN)/python -c 'import importlib.metadata as m; print(*(r.split(";")[0].replace(">=", "==") for r in m.requires("crownhead") if ">=" in r and "dev" not in r), sep="\n")' \
		| build/oldest/bin/python -m pip install --quiet --requirement /dev/stdin httpx hypothesis psutil pytest pytest-timeout pytest-xdist
	PYTHONPATH=$(CURDIR)/src build/oldest/bin/pytest $(JOBS) $(WITH_OTHER_PROGRAMS) $(TESTS)

# Each Python comes from conda-forge, and gets a copy of the project, so that its modules stay out of src/.
test-pythons: $(addprefix test-python-,$(PYTHONS))
test-python-%:
	$(call from_conda,build/python-$*/base,python=$*)
	rm -rf build/python-$*/project && mkdir build/python-$*/project
	git ls-files -z --cached --others --exclude-standard | tar -c --null -T - | tar -x -C build/python-$*/project
	$(MAKE) -C build/python-$*/project test PYTHON=../base/bin/python VENV=.venv

# What the release workflow does to a wheel, in an environment with nothing more than cibuildwheel would give it.
test-release: $(VENV)/.dev
	$(call from_conda,build/actionlint,actionlint shellcheck)
	PATH=build/actionlint/bin:$$PATH actionlint
	$(BIN)/python platforms/try_wheel.py

# These two build a second copy of the package under build/, and leave the one in src/ alone.
test-checked: $(VENV)/.dev
	CROWNHEAD_BUILD=checked $(BIN)/python setup.py -q build --build-lib build/checked/lib
	PYTHONPATH=$(CURDIR)/build/checked/lib $(BIN)/pytest $(JOBS) $(TESTS)

test-sanitized: $(VENV)/.dev
	CROWNHEAD_BUILD=sanitized $(BIN)/python setup.py -q build --build-lib build/sanitized/lib
	PYTHONPATH=$(CURDIR)/build/sanitized/lib PYTHONMALLOC=malloc ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
		LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) $$($(CC) -print-file-name=libstdc++.so.6)" \
		$(BIN)/pytest --capture=sys $(JOBS) $(or $(TESTS),$(CORE_TESTS))

fuzz:
	FUZZ_SCALE=$(or $(FUZZ_SCALE),100) $(MAKE) test-sanitized \
		TESTS='--timeout 0 --durations 12 tests/core/test_fuzz.py tests/protocols/test_fuzz.py'

lint: $(VENV)/.dev build/js/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint $(filter-out %.h,$(CORE))
	$(BIN)/mypy
	cd src/engine/web && $(JS_BIN)/tsc --project jsconfig.json && $(JS_BIN)/biome check --error-on-warnings

benchmark: $(VENV)/.dev $(VENV)/.built
	$(BIN)/pytest benchmarks --timeout 0

clean:
	rm -rf build dist $(VENV)/.built $(shell find src -name '*.so')

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.built: pyproject.toml setup.py $(CORE) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable '.[dev]'
	touch $@ $(VENV)/.built

build/js/.installed: Makefile
	@command -v npm >/dev/null || { echo "this needs Node.js and npm on PATH" >&2; exit 1; }
	npm install --prefix build/js --silent --ignore-scripts --no-audit --no-fund $(JS_CHECKERS)
	touch $@

include platforms/cross.mk
