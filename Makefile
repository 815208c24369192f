PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

# Installing compiles nothing, so each module must keep its bytecode from its first import.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint

run: $(INSTALLED)
	$(BIN)/streamlit run app.py

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(INSTALLED): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile -r requirements.txt
	touch $@
