# Windows under wine, and ARM under qemu, from Debian or Ubuntu on x86-64. All but the system's packages stays in build/.
# The other system's own CPython comes from conda-forge, so micromamba must be on PATH.

CROSS_PYTHON := 3.11
SOURCES := $(shell find src -type f ! -name '*.so' ! -name '*.pyc' ! -path '*.egg-info/*')
# wine 8 lacks a function of the C library that NumPy 2 needs.
CROSS_PACKAGES := numpy==1.26.4 hypothesis psutil pytest pytest-timeout pytest-xdist
# Starting a process is so slow under wine and qemu that tests which start many outlast the usual limit.
EMULATED_TIMEOUT := --timeout 1200

# $(call cross_install,FOLDER,WHEEL PLATFORMS,PACKAGES), with the project's own dependencies
define cross_install
	$(BIN)/python -c 'import importlib.metadata as m; print(*(r for r in m.requires("crownhead") if ";" not in r), sep="\n")' \
		| $(BIN)/python -m pip install --quiet --upgrade --no-compile --target $(1) $(addprefix --platform ,$(2)) \
		--python-version $(CROSS_PYTHON) --only-binary :all: --requirement /dev/stdin $(CROSS_PACKAGES) $(3)
endef

.PHONY: test-windows windows-zip test-windows-zip test-arm test-clang

WINDOWS := $(CURDIR)/build/windows
WINDOWS_SITE := $(WINDOWS)/python/Lib/site-packages
WINE_ENVIRONMENT := WINEPREFIX=$(WINDOWS)/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' LC_ALL=C.UTF-8
# Python there cannot start on a standard stream that is a Unix file, so all of them are pipes.
# A process whose parent was killed while wine created it stays suspended, and would hold the pipe open for ever.
WINDOWS_PYTHON = set -o pipefail; export $(WINE_ENVIRONMENT) WINEPATH='$(WINDOWS)/python;$(WINDOWS)/python/Library/bin'; \
	true | { wine $(WINDOWS)/python/python.exe $(1); status=$$?; wineserver -k; exit $$status; } 2>&1 | cat
test-windows windows-zip test-windows-zip: SHELL := bash

test-windows: $(WINDOWS)/.built
	x86_64-w64-mingw32-gcc -shared -Isrc/engine/protocols/checkerboard tests/protocols/checkerboard/fickle.c -o $(WINDOWS)/fickle.dll
	export FICKLE_DLL=$(WINDOWS)/fickle.dll; $(call WINDOWS_PYTHON,-m pytest -p no:cacheprovider $(EMULATED_TIMEOUT) $(JOBS) $(WITH_OTHER_PROGRAMS) $(TESTS))

windows-zip: $(WINDOWS)/.built
	$(call WINDOWS_PYTHON,platforms/windows_zip.py dist)

# The tests that start the command then start the download's. The engine author's guide draws plots, which it leaves out.
DOWNLOAD_TESTS := tests/project/test_guides.py tests/project/test_download.py tests/cli tests/protocols/test_uci.py \
	tests/protocols/checkerboard/test_plugin.py -k 'not bottom[engine]'
test-windows-zip: windows-zip
	rm -rf $(WINDOWS)/download
	$(BIN)/python -m zipfile --extract "$$(ls -t dist/*-windows.zip | head -1)" $(WINDOWS)/download
	export CROWNHEAD_DOWNLOAD=Z:$(WINDOWS)/download; \
		$(call WINDOWS_PYTHON,-m pytest -p no:cacheprovider $(EMULATED_TIMEOUT) $(JOBS) $(or $(TESTS),$(DOWNLOAD_TESTS)))

$(WINDOWS)/.ready: pyproject.toml | $(VENV)/.dev
	platforms/need wine wine64 gcc-mingw-w64-x86-64 gcc-mingw-w64-i686
	$(call from_conda,$(WINDOWS)/python,--no-pyc --platform win-64 python=$(CROSS_PYTHON))
	$(call cross_install,$(WINDOWS_SITE),win_amd64,colorama httpx matplotlib msgspec resvg_py starlette uvicorn \
		pyinstaller pefile pywin32-ctypes)
	$(WINE_ENVIRONMENT) wine winecfg -v win10
	touch $@

# A file that has left the source must not stay in the download.
$(WINDOWS)/.built: $(WINDOWS)/.ready setup.py $(SOURCES)
	rm -rf $(WINDOWS_SITE)/engine
	_PYTHON_HOST_PLATFORM=mingw-x86_64 SETUPTOOLS_EXT_SUFFIX=.pyd CC=x86_64-w64-mingw32-gcc \
		CFLAGS='-I$(WINDOWS)/python/include -DNDEBUG -fwrapv' LDSHARED='x86_64-w64-mingw32-gcc -shared -s -static-libgcc' \
		$(BIN)/python setup.py -q build --build-lib $(WINDOWS_SITE) \
		build_ext --link-objects $(WINDOWS)/python/python$(subst .,,$(CROSS_PYTHON)).dll
	$(BIN)/python -m engine.protocols.checkerboard.binaries $(WINDOWS_SITE)/engine/protocols/checkerboard
	touch $@

ARM := $(CURDIR)/build/arm
ARM_SITE := $(ARM)/python/lib/python$(CROSS_PYTHON)/site-packages

test-arm: $(ARM)/.built
	$(ARM)/python/bin/emulated -m pytest -p no:cacheprovider $(EMULATED_TIMEOUT) $(JOBS) $(or $(TESTS),$(CORE_TESTS))

# `emulated` passes for the interpreter itself, so that the processes which it starts are emulated too.
$(ARM)/.ready: pyproject.toml | $(VENV)/.dev
	platforms/need qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
	$(call from_conda,$(ARM)/python,--no-pyc --platform linux-aarch64 python=$(CROSS_PYTHON))
	$(call cross_install,$(ARM_SITE),manylinux2014_aarch64 manylinux_2_28_aarch64,matplotlib msgspec starlette)
	printf '#!/bin/sh\nexec qemu-aarch64 -L /usr/aarch64-linux-gnu -0 "$$0" "$${0%%/*}/python" "$$@"\n' >$(ARM)/python/bin/emulated
	chmod +x $(ARM)/python/bin/emulated
	touch $@

$(ARM)/.built: $(ARM)/.ready setup.py $(SOURCES)
	_PYTHON_HOST_PLATFORM=linux-aarch64 SETUPTOOLS_EXT_SUFFIX=.so CC=aarch64-linux-gnu-gcc \
		CFLAGS='-I$(ARM)/python/include/python$(CROSS_PYTHON) -DNDEBUG -fwrapv' LDSHARED='aarch64-linux-gnu-gcc -shared' \
		$(BIN)/python setup.py -q build --build-lib $(ARM_SITE)
	touch $@

test-clang: $(VENV)/.dev
	platforms/need clang
	CC=clang LDSHARED='clang -shared' $(BIN)/python setup.py -q build --build-lib build/clang/lib --build-temp build/clang/temp
	PYTHONPATH=$(CURDIR)/build/clang/lib $(BIN)/pytest $(JOBS) $(TESTS)
