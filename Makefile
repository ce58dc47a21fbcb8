PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable
# The others are for a GPU, or get an environment of their own.
EXTRAS := torch,onnx,ray,snorkel,chat,tables,dev
# A file's tests share their models, so they stay in one process. Tiny models gain nothing from threads.
JOBS ?= 2
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses $(JOBS) --dist loadfile

.PHONY: demo dev quick test coverage docs allennlp test-allennlp test-resolvers test-extractors test-floors lint

demo: .venv/.core
	$(BIN)/unslant demo

dev: .venv/.dev

quick: .venv/.dev
	$(PYTEST) -m "not slow"

test: .venv/.dev
	$(PYTEST)

coverage: .venv/.dev
	$(PYTEST) --cov --cov-report=term:skip-covered

docs: .venv/.dev
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict

# The real AllenNLP's own environment, which needs Python 3.10 (docs/tasks/allennlp.md).
allennlp: .venv/.core
	$(BIN)/python -m unslant_allennlp

test-allennlp: .venv/.dev allennlp
	UNSLANT_NO_SKIPS=1 $(BIN)/pytest tests/allennlp_oracle

# fastcoref and Stanza, and beside them the transformers 4 that fastcoref was written for (Python 3.11 or 3.12).
RESOLVERS := .venv/resolvers
test-resolvers:
	$(PYTHON) -m venv $(RESOLVERS)
	$(RESOLVERS)/bin/pip install --quiet --constraint constraints.txt --editable ".[fastcoref,stanza]" pytest
	$(RESOLVERS)/bin/pip install --quiet --upgrade --no-deps --target $(RESOLVERS)/older \
		transformers==4.40.2 tokenizers==0.19.1 huggingface-hub==0.36.0 datasets==3.6.0
	UNSLANT_TRANSFORMERS_4=$(CURDIR)/$(RESOLVERS)/older $(RESOLVERS)/bin/pytest tests/resolver_oracles

EXTRACTORS := .venv/extractors
test-extractors:
	$(PYTHON) -m venv $(EXTRACTORS)
	$(EXTRACTORS)/bin/pip install --quiet --constraint constraints.txt --editable ".[torch,chat]" \
		"gliner2[local]" langchain-experimental langchain-openai pytest
	$(EXTRACTORS)/bin/pytest tests/triples/test_recipes.py

# The oldest versions that pyproject.toml allows, but for torch and Ray.
FLOORS := .venv/floors
test-floors:
	$(PYTHON) -m venv $(FLOORS)
	$(PYTHON) .ci/floors.py torch,onnx,chat,tables >$(FLOORS)/constraints.txt
	$(FLOORS)/bin/pip install --quiet --constraint $(FLOORS)/constraints.txt \
		--editable ".[torch,onnx,chat,tables]" pytest hypothesis scikit-learn openpyxl conllu udapi
	OMP_NUM_THREADS=1 $(FLOORS)/bin/pytest $(addprefix tests/,torch_adapters onnx_export e2e chat formats relations)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) ".[$(EXTRAS)]"
	touch $@ .venv/.core
