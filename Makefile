PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test install lint browser

run: install
	$(BIN)/slicescope app

test: install browser
	$(BIN)/pytest -n 2 --dist loadfile

install: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

browser: install
	@command -v chromium || command -v chromium-browser || command -v google-chrome || $(BIN)/playwright install chromium

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
