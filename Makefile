# Needs only Python 3.11 to 3.14. Everything is installed in .venv, at the versions in requirements.lock.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock

.PHONY: run demo test lint dev lock oldest

run: .venv/.run
	$(BIN)/rdlrr serve $(ARGS)

demo: .venv/.demo
	$(BIN)/rdlrr demo

test: .venv/.test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

dev: .venv/.dev

lock: .venv/.run
	$(INSTALL) uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--extra dev pyproject.toml --output-file requirements.lock $(ARGS)

# Old releases use what newer ones have since deprecated, which is no fault of ours.
oldest: .venv/.run
	$(INSTALL) uv
	$(BIN)/uv venv --quiet --clear --python 3.11 .venv/oldest
	$(BIN)/uv pip install --quiet --python .venv/oldest --resolution lowest-direct \
		--requirements pyproject.toml --extra demo --extra heic
	$(BIN)/uv pip install --quiet --python .venv/oldest --editable '.[test]' psutil
	.venv/oldest/bin/pytest -W ignore::DeprecationWarning $(ARGS)

$(BIN)/python:
	@$(PYTHON) deploy/check_platform.py
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml requirements.lock | $(BIN)/python
	@echo "Installing rdlrr in .venv ..."
	$(INSTALL) --editable .
	@touch $@

.venv/.demo: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable '.[demo]'
	@touch $@

.venv/.test: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable '.[test]'
	@touch $@

# face_recognition, the benchmarks' peer, would compile dlib if it chose its own dependencies.
.venv/.dev: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	$(INSTALL) --no-deps face_recognition==1.3.0 'setuptools<80'
	@touch $@
