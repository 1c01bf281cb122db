PYTHON ?= python3

.PHONY: demo study test test-thorough setup lint

demo: setup
	.venv/bin/python -m statlabs demo

study: setup
	.venv/bin/python -m statlabs study $(LAB)
	.venv/bin/python -m jupyterlab my-labs

test: setup
	.venv/bin/python -m pytest -n auto --dist loadgroup

test-thorough: setup
	.venv/bin/python -m pytest -n auto --dist loadgroup -m thorough

lint: setup node_modules
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache
	npm run --silent lint

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	@touch node_modules

setup:
	@$(PYTHON) install.py
