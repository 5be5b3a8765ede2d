PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
QT_PACKAGES := $(shell cat assets/crowdgauge_assets/qt-packages.txt)
TEST_PACKAGES := g++ xvfb xauth xdotool python3-gi gir1.2-gst-rtsp-server-1.0 gstreamer1.0-plugins-good tzdata mosquitto strace
# Without -noreset the server restarts whenever its last client leaves, which xdotool does many times a second.
ON_XVFB := QT_QPA_PLATFORM=xcb xvfb-run --auto-servernum --server-args="-screen 0 1600x1000x24 -nolisten tcp -noreset"

# The tests start hundreds of processes, each of which would otherwise compile its libraries anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run screenshots install test test-install lint benchmark soak benchmark-finetuning benchmark-gpu ptx

run: install
	$(BIN)/crowdgauge demo

install: $(VENV)/.base

# Tests of live behaviour mostly wait, so the others compute meanwhile, and give way to them.
test: $(VENV)/.dev
ifdef ARGS
	$(ON_XVFB) $(BIN)/pytest $(ARGS)
else
	OMP_NUM_THREADS=1 nice $(BIN)/pytest -q -p no:cacheprovider -m 'not live and not install' & computing=$$!; \
	$(ON_XVFB) $(BIN)/pytest -q -m 'live and not install'; live=$$?; wait $$computing && exit $$live
endif

test-install: $(VENV)/.dev
	$(ON_XVFB) $(BIN)/pytest -m install

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(VENV)/.dev
	$(BIN)/crowdgauge bench
	$(ON_XVFB) $(BIN)/python -m benchmarks.cpu
	$(ON_XVFB) $(BIN)/python -m benchmarks.control_room
	$(ON_XVFB) $(BIN)/python -m benchmarks.fleet
	$(BIN)/python -m benchmarks.node
	$(BIN)/python -m benchmarks.commands

soak: $(VENV)/.dev
	$(ON_XVFB) $(BIN)/python -m benchmarks.soak $(MINUTES)

benchmark-finetuning: $(VENV)/.dev
	$(BIN)/python -m benchmarks.finetuning

benchmark-gpu: $(VENV)/.dev
	$(BIN)/python -m benchmarks.gpu

screenshots: $(VENV)/.dev
	$(ON_XVFB) $(BIN)/python scripts/make_screenshots.py

ptx: $(VENV)/.dev
	$(BIN)/python scripts/make_ptx.py > engine/crowdgauge_engine/kernel/fusion.ptx

$(VENV)/.base: pyproject.toml assets/crowdgauge_assets/qt-packages.txt
	@scripts/install-packages python3-venv $(QT_PACKAGES)
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: name it, as in make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet $(PIP_OPTIONS) --editable .
	@touch $@

$(VENV)/.dev: PIP_OPTIONS := --no-compile
$(VENV)/.dev: $(VENV)/.base Makefile
	$(BIN)/pip install --quiet $(PIP_OPTIONS) --editable '.[train,dev]' & pip=$$!; \
	scripts/install-packages $(TEST_PACKAGES); system=$$?; wait $$pip && exit $$system
	@touch $@
