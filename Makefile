PYTHON ?= python3

.PHONY: demo test test-thorough setup lint

demo: setup
	.venv/bin/python -m statlabs demo

test: setup
	.venv/bin/python -m pytest -n auto --dist loadgroup

test-thorough: setup
	.venv/bin/python -m pytest -n auto --dist loadgroup -m thorough

lint: setup
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache

setup:
	@$(PYTHON) install.py
