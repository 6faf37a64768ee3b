# `make help` lists the targets. Everything is built under $(BUILD).

BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
VERSION := $(shell sed -n 's/^\#define IMGKILN_VERSION "\(.*\)"/\1/p' src/core/base.h)

# Each step prints one short line. V=1 prints its commands instead, and `make -s` prints neither.
VERBOSE := $(filter-out 0,$(V))
MAKE_LETTERS := $(firstword -$(MAKEFLAGS))
step = $(if $(VERBOSE)$(findstring s,$(MAKE_LETTERS)),,printf '  %-8s %s\n' $(1) "$(2)";)
ifeq ($(VERBOSE),)
.SILENT:
endif

# SANITIZE=address,undefined or SANITIZE=thread, with a BUILD of its own. WERROR=1 for CI.
COMMON_FLAGS := -Wall -Wextra -Wshadow $(if $(WERROR),-Werror) -pthread -ffp-contract=off \
    $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
ALL_CPPFLAGS := -Isrc -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 $(CPPFLAGS)
ALL_CFLAGS := -std=c17 $(COMMON_FLAGS) -Wvla -Wstrict-prototypes -Wmissing-prototypes $(CFLAGS)
LIBS := -ljpeg -lpng -lwebp -ldeflate -llcms2 -lexpat -lutf8proc -ldl -lm $(LDLIBS)
LINK = $(call step,LINK,$@) $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@

objects = $(patsubst %,$(BUILD)/obj/%.o,$(1))

CLI_SOURCES := $(wildcard src/cli/*.c)
HOST_SOURCES := $(filter-out $(CLI_SOURCES) src/ops/gpu_absent.c, \
    $(wildcard src/*/*.c src/*/*/*.c src/*/*/*/*.c))
CLI_OBJECTS := $(call objects,$(CLI_SOURCES))
HOST_LIBRARY := $(BUILD)/libhost.a
PROGRAM := $(BUILD)/imgkiln

.PHONY: all clean help
.DELETE_ON_ERROR:
.SECONDARY:

all: $(PROGRAM) ## build the program, with CUDA if nvcc is found

include mk/cuda.mk
include $(filter-out mk/cuda.mk,$(sort $(wildcard mk/*.mk)))

$(PROGRAM): $(CLI_OBJECTS) $(GPU_OBJECTS) $(HOST_LIBRARY) $(GPU_STAMP)
	$(LINK) $(filter %.o %.a,$^) $(LIBS) $(GPU_LIBS)
	@$(GPU_NOTE)

$(HOST_LIBRARY): $(call objects,$(HOST_SOURCES))
	@rm -f $@
	$(call step,AR,$@) $(AR) rcs $@ $^

# The ops' plain C is written to be vectorised, which GCC only does fully at -O3, and
# for a square root only if it need not set errno.
$(BUILD)/obj/src/cpu/%: ALL_CFLAGS += -fno-math-errno $(if $(filter -O2,$(CFLAGS)),-O3)

$(BUILD)/obj/%.c.o: %.c
	@mkdir -p $(@D)
	$(call step,CC,$<) $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

clean: ## remove all that was built
	rm -rf $(BUILD)

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' Makefile mk/*.mk | expand -t 14

-include $(shell find $(BUILD)/obj $(BUILD)/emulated -name '*.d' 2>/dev/null)
