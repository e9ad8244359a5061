# Each target does its own set-up. They need only Python 3.10+, make and git, unless they say more.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PIP = pip install --quiet --disable-pip-version-check
PYTEST = $(BIN)/python -m pytest

.PHONY: help demo test test-host test-oracle lint benchmark install

help:
	@echo 'make demo                   guard a throwaway site and show what happens'
	@echo 'make install PROJECT=DIR    install hedgerow for this user, and guard DIR'
	@echo 'make test                   the tests'
	@echo 'make test-host              the tests with a real Claude Code (Linux, npm, bubblewrap)'
	@echo 'make test-oracle            predictions against what bash touches (Linux, strace)'
	@echo 'make lint                   ruff and pyright'
	@echo 'make benchmark              the time and memory of a hook'

demo: $(VENV)/.has-product
	@$(BIN)/hedgerow demo

test: $(VENV)/.has-test
	$(PYTEST) -q -n auto

test-host: $(VENV)/.has-test
	$(PYTEST) -q -n 2 -m host

test-oracle: $(VENV)/.has-test
	$(PYTEST) -q -n auto -m oracle

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright --pythonpath $(BIN)/python

benchmark: $(VENV)/.has-product
	$(BIN)/python benchmarks/hooks.py

# A copy of its own, outside every project, so that editing this clone never changes a guard.
# Debian's accounting program is also called ledger: if it is there, use `hedgerow ledger`.
OWN = $$HOME/.hedgerow/venv
install:
	$(PYTHON) -m venv "$(OWN)"
	"$(OWN)/bin/python" -m $(PIP) .
	@mkdir -p "$$HOME/.local/bin"
	@ln -sf "$(OWN)/bin/hedgerow" "$$HOME/.local/bin/"
	@command -v ledger >/dev/null || test -e "$$HOME/.local/bin/ledger" \
		|| ln -sf "$(OWN)/bin/ledger" "$$HOME/.local/bin/"
	@case $$PROJECT in \
		'') echo 'Installed. Now run `hedgerow install` in a project.' ;; \
		'~/'*) cd "$$HOME/$${PROJECT#??}" && "$(OWN)/bin/hedgerow" install ;; \
		*) cd "$$PROJECT" && "$(OWN)/bin/hedgerow" install ;; \
	esac
	@command -v hedgerow >/dev/null || echo 'Add ~/.local/bin to PATH to run hedgerow by name.'

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-product: pyproject.toml | $(BIN)/python
	@$(BIN)/python -m $(PIP) -e .
	@touch $@

$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m $(PIP) -e '.[$*]'
	@touch $@ $(VENV)/.has-product
