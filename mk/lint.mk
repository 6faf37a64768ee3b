# The checks of form. `make lint FILES='src/files/*'` takes only those files, and so does `format`.

CLANG_FORMAT ?= clang-format
CLANG_TIDY ?= clang-tidy
# `make deps-lint` puts ruff here, since Debian 12 has no package of it.
LINT_TOOLS := $(BUILD)/lint-tools
RUFF ?= $(firstword $(wildcard $(LINT_TOOLS)/bin/ruff) ruff)

FILES ?= $(shell find src cuda tests bench man completions mk .ci -type f 2>/dev/null | sort)
lint_files = $(filter $(1),$(wildcard $(FILES)))
C_FILES = $(call lint_files,%.c %.h %.cpp %.cu %.cuh)
PYTHON_FILES = $(call lint_files,%.py)
TYPED_FILES = $(filter-out tests/%,$(PYTHON_FILES))
SHELL_FILES = $(call lint_files,%.sh %.bash .ci/run)
# What calls NVIDIA's libraries or libvips, to compare with them, needs headers that may be absent.
RIVAL_FILES = $(shell grep -rlE '^.include <(nvjpeg|npp|vips)' bench 2>/dev/null)
TIDY_FILES = $(filter-out $(RIVAL_FILES),$(call lint_files,%.c %.cpp %.cu))

.PHONY: lint lint-format lint-tidy lint-python lint-shell lint-manual lint-layers format
lint: lint-format lint-python lint-shell lint-manual lint-tidy ## check format, lints and types

# A circle of includes lies in no one file, so a run on chosen FILES leaves this out.
lint: $(if $(filter file,$(origin FILES)),lint-layers)
lint-layers: ## check that includes go only downwards, and never in a circle
	@$(PYTHON) mk/layers.py

lint-format:
	@$(if $(C_FILES),$(CLANG_FORMAT) --dry-run --Werror $(C_FILES))

lint-python:
	@$(if $(PYTHON_FILES),$(RUFF) check --quiet $(PYTHON_FILES))
	@$(if $(PYTHON_FILES),$(RUFF) format --quiet --diff $(PYTHON_FILES))
	@$(if $(TYPED_FILES),mypy --no-error-summary $(TYPED_FILES))

lint-shell:
	@$(if $(SHELL_FILES),shellcheck $(SHELL_FILES))

lint-manual: $(if $(call lint_files,man/% completions/%),manual)
	@$(if $^,mandoc -Tlint $(MAN_PAGE) && shellcheck $(BASH_COMPLETION))

# One target a file, so that -j spreads them.
lint-tidy: $(addprefix tidy/,$(TIDY_FILES))
# The static analyser spends its whole budget on any function with a few loops. At its own default,
# ANALYSER_NODES=225000, the whole tree takes a core twenty minutes.
ANALYSER_NODES ?= 10000
TIDY_FLAGS = $(if $(filter %.c,$<),-std=c17 $(ALL_CPPFLAGS),$(EMULATION_FLAGS)) -Itests \
    -Xclang -analyzer-config -Xclang max-nodes=$(ANALYSER_NODES)

tidy/%: % FORCE
	@report=$$($(CLANG_TIDY) --quiet $< -- $(TIDY_FLAGS) 2>&1) || { echo "$$report"; false; }

format: ## format the sources
	@$(if $(C_FILES),$(CLANG_FORMAT) -i $(C_FILES))
	@$(if $(PYTHON_FILES),$(RUFF) format --quiet $(PYTHON_FILES))
