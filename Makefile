# Each target installs what it needs into .venv. It takes Python 3.11 or later, with its headers, and a C++ compiler.
PYTHON ?= python3
SHARED ?= ../shared
BIN := .venv/bin
INSTALLED := .venv/installed
WHEEL := .venv/wheel
SANITIZED := .venv/sanitized
CYTHON := $(shell find crawler -name '*.pyx' -o -name '*.pxi')
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: demo test test-wheel lint extension fuzz fuzz-sanitized bench lock test-lowest wheel

demo: $(INSTALLED)
	$(BIN)/tld-census demo

test: $(INSTALLED)
	$(BIN)/pytest -q -n auto --maxprocesses 4

# As users get it, with the checkout out of reach.
test-wheel: wheel
	cd $(WHEEL) && bin/tld-census demo >/dev/null
	$(WHEEL)/bin/pytest -q tests/crawler/parsing tests/structure/test_layouts.py

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The other targets do this by themselves when a Cython source has changed.
extension: $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps --reinstall-package tld-census --editable .

# The page reader's tests, on a build with AddressSanitizer and UBSan. It takes GCC.
fuzz-sanitized: $(INSTALLED)
	CXXFLAGS="$(SANITIZE)" LDFLAGS="$(SANITIZE)" \
		$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps --reinstall --target $(SANITIZED) .
	grep -q __asan_init $(SANITIZED)/crawler/parsing/walk/compiled.*.so
	LD_PRELOAD="$$(g++ -print-file-name=libasan.so) $$(g++ -print-file-name=libstdc++.so)" ASAN_OPTIONS=detect_leaks=0 \
		PYTHONMALLOC=malloc PYTHONPATH=$(SANITIZED) HYPOTHESIS_PROFILE=fuzz \
		$(BIN)/pytest -q --capture=sys --timeout 0 tests/crawler/parsing

fuzz: $(INSTALLED)
	HYPOTHESIS_PROFILE=fuzz $(BIN)/pytest -q -n auto -m hypothesis --timeout 0

# As root: the test web takes ports 80 and 443.
bench: wheel
	PATH="$(CURDIR)/$(WHEEL)/bin:$$PATH" $(WHEEL)/bin/python benchmarks/speed.py --shared $(SHARED)
	$(WHEEL)/bin/python benchmarks/long_list.py $$(mktemp -d)/list

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev pyproject.toml --output-file requirements.lock

test-lowest: $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct --group dev --editable '.[render]'
	.venv/lowest/bin/pytest -q -n auto --maxprocesses 4

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

$(INSTALLED): $(BIN)/uv pyproject.toml requirements.lock $(CYTHON)
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --requirement requirements.lock \
		--reinstall-package tld-census --editable .
	$(BIN)/python -m compileall -q classify crawler registry structure
	touch $@

wheel: $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(PYTHON) $(WHEEL)
	$(BIN)/uv build --quiet --python $(PYTHON) --out-dir $(WHEEL)/dist
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(WHEEL) --requirement requirements.lock $(WHEEL)/dist/*.whl
