PYTHON ?= python3
COURSE ?= my-course
FIGURE ?= all
BIN = .venv/bin
PYTHON_VERSION := $(shell cat .python-version)
# RUNTIME is what a reader needs. TOOLS adds what the checks need. Their names hold the Python version, so that an
# environment made by an older Python counts as missing.
RUNTIME = .venv/.runtime-$(PYTHON_VERSION)
TOOLS = .venv/.tools-$(PYTHON_VERSION)
VERSION_CHECK = -c 'import sys; sys.exit(sys.version_info < tuple(map(int, "$(PYTHON_VERSION)".split("."))))' 2>/dev/null
# Naming the shell keeps JupyterLab from starting a login shell, which may reset PATH.
LAB = PATH="$(CURDIR)/$(BIN):$$PATH" jupyter lab 00_start_here.ipynb \
	--ServerApp.terminado_settings="{'shell_command': ['$${SHELL:-sh}']}" $(LAB_OPTIONS)

.PHONY: figures reproduce test lab lab-full refresh lint book handouts slides browser wheel-check conda-check
.PHONY: survey mutations tune coverage verdicts bench pins

figures: $(RUNTIME)  ## the papers' figures as PNG, PDF and CSV, in build/
	$(BIN)/rlsupport figure $(FIGURE)

reproduce: $(RUNTIME)  ## run every notebook; figures and verdicts go to build/
	$(BIN)/rlsupport reproduce

test: $(TOOLS)  ## unit tests, and every notebook under nbval
	$(BIN)/pytest -n 2

lab: $(RUNTIME)  ## JupyterLab in your own copy of the student edition; files already there are kept
	$(BIN)/rlsupport notebooks "$(COURSE)" --student
	cd "$(COURSE)" && $(LAB)

lab-full: $(RUNTIME)  ## JupyterLab in notebooks/, with outputs and solutions
	cd notebooks && $(LAB)

refresh: $(RUNTIME)  ## replace the committed outputs and figures with new ones
	$(BIN)/rlsupport reproduce --out build/refresh
	cp build/refresh/notebooks/*.ipynb notebooks/
	cp build/refresh/figures/*.png notebooks/figures/

lint: $(TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

book: $(TOOLS)  ## build/book/index.html
	$(BIN)/python -m tools.publishing.book

handouts: $(TOOLS)  ## a PDF for each of NOTEBOOKS (default: all), in build/handouts
	$(BIN)/python -m tools.publishing.handouts $(NOTEBOOKS)

slides: $(TOOLS)  ## a deck for each of CLASSES (default: all) of the teaching guide, in build/slides
	$(BIN)/python -m tools.publishing.slides $(CLASSES)

browser: book  ## use the book, handouts, slides and JupyterLab in Chromium
	$(BIN)/pytest tests/browser/test_*.py

wheel-check: $(RUNTIME)  ## install from a wheel and from git, and use each outside the checkout
	$(BIN)/python -m tools.check_install

conda-check:  ## create environment.yml with micromamba, and run a notebook in it
	rm -rf build/conda
	micromamba create -q -y -p "$(CURDIR)/build/conda/env" -f environment.yml
	build/conda/env/bin/rlsupport reproduce 01 --out build/conda/results

survey: $(TOOLS)  ## judge the claims over jointly sampled readings; resumes where it stopped
	$(BIN)/python -m tools.survey $(OPTIONS)

mutations: $(TOOLS)  ## break each equation in turn; a notebook or test must fail
	$(BIN)/python -m tools.mutations.mutate

tune: $(TOOLS)  ## rerun the tuning grids
	$(BIN)/python -m tools.tuning.tune

coverage: $(TOOLS)  ## how often the intervals contain the true value
	$(BIN)/python -m tools.interval_coverage

verdicts: $(TOOLS)  ## judge the claims again on fresh seeds
	$(BIN)/python -m tools.fresh_seeds

bench: $(TOOLS)  ## time rlsupport beside release 0.2.0 and its peers
	$(BIN)/pip install -q -c requirements.txt -e '.[bench]'
	$(BIN)/python -m benchmarks $(SECTIONS)

pins:  ## needs uv
	uv pip compile pyproject.toml --upgrade --extra test --extra book --extra browser --extra lint --universal \
		--python-version $(PYTHON_VERSION) --no-header --no-annotate -q -o requirements.txt

$(RUNTIME): pyproject.toml requirements.txt jupyter-server.json
	@$(BIN)/python $(VERSION_CHECK) || $(PYTHON) $(VERSION_CHECK) || \
		{ echo "Install Python $(PYTHON_VERSION) or later, then run: make $(MAKECMDGOALS) PYTHON=python$(PYTHON_VERSION)" >&2; exit 1; }
	@$(BIN)/python $(VERSION_CHECK) || $(PYTHON) -m venv --clear .venv
	$(BIN)/pip install -q -c requirements.txt -e '.[lab]'
	touch $@

$(TOOLS): $(RUNTIME)
	$(BIN)/pip install -q -r requirements.txt
	touch $@
