# `make run` and `make test` set up all that they need. System packages come through apt, on Debian
# and Ubuntu; elsewhere they are left to you.

VENV ?= .venv
BIN := $(VENV)/bin

QT_PACKAGES := libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 \
	libx11-xcb1 fonts-dejavu-core libportaudio2 $(addprefix libxcb-,cursor0 icccm4 util1 image0 \
	keysyms1 randr0 render0 render-util0 shape0 shm0 sync1 xfixes0 xkb1)
# The tests open a real window, make audio files, and check exports with their real readers.
TEST_PACKAGES := xvfb xauth xdotool openbox sox ffmpeg espeak-ng sctk

.PHONY: run test lint setup-run setup-test clean

run: setup-run
	$(BIN)/sfd gui $(FILES)

test: setup-test
	$(BIN)/pytest $(TESTS)

lint: setup-test
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

setup-run: $(VENV)/.installed
	@sh .ci/system packages $(QT_PACKAGES)

setup-test: $(VENV)/.installed-dev
	@sh .ci/system packages $(QT_PACKAGES) $(TEST_PACKAGES)

$(BIN)/pip:
	@sh .ci/system venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/pip
	@sh .ci/system compiler $(BIN)/python
	$(BIN)/pip install --editable ".[dev]"
	@touch $@ $(VENV)/.installed

clean:
	rm -rf $(VENV) build *.egg-info
