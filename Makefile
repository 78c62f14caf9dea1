# Every target sets up what it needs. PYTHON chooses the interpreter (3.11 to 3.14).
PYTHON ?= python3
BIN := .venv/bin
CORPORA ?= ../shared/corpora
BY_PEOPLE := $(foreach name,events microblog newswire portuguese,$(CORPORA)/labelled/$(name).jsonl)
STORIES := $(foreach name,allsides ecb giveme gva uci wikinews,$(CORPORA)/stories/$(name).jsonl)
CHANGES := .cache/changes.jsonl
SEED ?= 1
# Each starts a broker of its own. Many tests wait on Kafka, so three fill two cores.
JOBS ?= 3

.PHONY: demo compiled quick test lint docs faults image-check bench models vectors results

demo: .venv/.runtime
	@$(BIN)/newsieve demo

# Once, rather than in every test process at the same time.
compiled: .venv/.dev
	@$(BIN)/python -m compileall -q stream
	@$(BIN)/newsieve compile

# Idle BLAS threads spin, and would starve the other test processes.
quick test faults: export OMP_NUM_THREADS = 1

quick: compiled
	$(BIN)/pytest --numprocesses $(JOBS) --dist worksteal -m "not kafka and not slow"

test: compiled
	$(BIN)/pytest --numprocesses $(JOBS) --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Not --quiet, which would pass a broken link.
docs: .venv/.dev
	$(BIN)/mkdocs build --strict

faults: compiled
	FAULT_SEED=$(SEED) FAULT_SCHEDULES=1000 $(BIN)/pytest --numprocesses $(JOBS) tests/faults/test_*schedules.py
	FAULT_SEED=$(SEED) FAULT_SCALE=5 $(BIN)/pytest -s -m kafka tests/faults
	FAULT_SEED=$(SEED) FAULT_SCALE=5 FAULT_SCHEDULES=1000 $(BIN)/pytest -s tests/faults/test_serve_faults.py

# Not in CI. It needs root, buildah and iproute2, and debootstrap for STAND_IN=1.
image-check:
	deploy/check-image $(if $(STAND_IN),--stand-in)

bench: .venv/.dev
	$(BIN)/python -m benchmarks $(or $(EVENTS),$(CORPORA)/unlabelled --articles $(CORPORA)/stories/gva.jsonl)

$(CHANGES): labels/changes.tsv .venv/.dev
	mkdir -p $(@D)
	$(BIN)/python scripts/join_labels.py $(CORPORA) > $@.part
	mv $@.part $@

models: $(CHANGES)
	$(BIN)/newsieve train $(CORPORA)/labelled $(CHANGES) $(STORIES) --distrust-repeats newswire \
		--model-version 3 --output models/default
	for method in lee gamon; do \
		$(BIN)/newsieve train $(BY_PEOPLE) --method $$method --output models/$$method || exit 1; \
	done

vectors: .venv/.dev
	$(BIN)/python scripts/derive_vectors.py

results: $(CHANGES)
	$(BIN)/newsieve evaluate $(CORPORA)/labelled $(CHANGES) $(CORPORA)/facts.jsonl --distrust-repeats newswire \
		$(foreach name,all-novel unseen-words tfidf minhash,--baseline $(name)) --plot docs/images/results.png
	$(BIN)/newsieve evaluate $(STORIES) --model default --method default
	$(BIN)/python scripts/story_background.py $(CORPORA)/unlabelled/reuters.jsonl $(STORIES)
	$(BIN)/python scripts/language_accuracy.py $(CORPORA)/stories/*.jsonl $(CORPORA)/unlabelled/four-languages.jsonl

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml | $(BIN)/python
	@echo "Installing newsieve into .venv"
	@$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ .venv/.runtime
