# Sets up a Debian or Ubuntu machine.

BUILD_PACKAGES := build-essential libavif-dev libdeflate-dev libexpat1-dev libgif-dev \
    libheif-dev libjpeg-dev liblcms2-dev libpng-dev libtiff-dev libutf8proc-dev libwebp-dev \
    libxxhash-dev
TEST_PACKAGES := python3-numpy python3-opencv python3-pil python3-pytest python3-pytest-xdist \
    python3-pip python3-scipy python3-yaml \
    fish imagemagick jq libavif-bin libimage-exiftool-perl libvips-tools mandoc parallel pngcheck \
    pngquant strace tesseract-ocr webp x265 zsh
LINT_PACKAGES := clang clang-format clang-tidy libclang-rt-dev mandoc mypy python3-venv shellcheck
# Debian lacks these, which the tests compare with. Their own needs are among the packages above.
TEST_WHEELS := braceexpand==0.1.7 imagehash==4.3.2 webdataset==1.0.2
WHEEL_FOLDER := build/test-packages
RUFF_VERSION := 0.17.8

DEPS_GOALS := $(filter deps deps-%,$(MAKECMDGOALS))
OTHER_GOALS := $(filter-out $(DEPS_GOALS),$(MAKECMDGOALS))
# `make deps demo` need not wait for what only the tests use.
ONLY_BUILDS := $(and $(OTHER_GOALS),$(if $(filter-out all demo install deb,$(OTHER_GOALS)),,yes))

define install-deps
	@mk/packages.sh $(BUILD_PACKAGES) $(if $(ONLY_BUILDS),,$(TEST_PACKAGES))
	@$(if $(ONLY_BUILDS),true,test -d $(WHEEL_FOLDER)) || \
	    $(PYTHON) -m pip install --quiet --no-deps --target $(WHEEL_FOLDER) $(TEST_WHEELS)

endef

define install-deps-cuda
	@$(if $(NVCC),true,mk/packages.sh nvidia-cuda-toolkit) || { \
	    echo "Debian has nvidia-cuda-toolkit in non-free and Ubuntu in multiverse: enable that."; \
	    false; } >&2

endef

define install-deps-lint
	@mk/packages.sh $(LINT_PACKAGES)
	@$(RUFF) --version 2>/dev/null | grep -qx 'ruff $(RUFF_VERSION)' || { \
	    /usr/bin/python3 -m venv $(LINT_TOOLS) && \
	    $(LINT_TOOLS)/bin/pip install --quiet ruff==$(RUFF_VERSION); }

endef

# Make brings an included file up to date before all else, even under -j, and then starts afresh.
# So the other goals wait for the packages, and find the compilers and the Python among them.
IS_DRY_RUN := $(findstring n,$(MAKE_LETTERS))
ifneq ($(and $(DEPS_GOALS),$(if $(MAKE_RESTARTS)$(IS_DRY_RUN),,yes)),)
include $(BUILD)/deps-installed
$(BUILD)/deps-installed: FORCE
	$(foreach goal,$(DEPS_GOALS),$(install-$(goal)))
	@mkdir -p $(@D) && touch $@
endif

.PHONY: deps deps-cuda deps-lint
deps: ## install the packages that building and testing need, but not CUDA
deps-cuda: ## install the distribution's CUDA compiler, unless there is an nvcc
deps-lint: ## install the tools that lint and fuzz need
deps deps-cuda deps-lint:
	@true
