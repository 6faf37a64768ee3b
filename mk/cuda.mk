# The CUDA back end: for a card through nvcc, and for the tests through the host emulation.
# NVCC= builds without it. CUDA_ARCH="8.0 9.0" picks the architectures.

NVCCFLAGS ?= -O3
CUDA_SOURCES := $(wildcard cuda/*.cu cuda/*/*.cu)
NO_GPU_OBJECTS := $(call objects,src/ops/gpu_absent.c)

# The stamp holds the compiler and the architectures of the last build, and changes when they do.
# `make install` takes them from there, since sudo has another PATH and none of the variables.
GPU_STAMP := $(BUILD)/cuda-settings
last_built = $(shell sed -n 's/^$(1)=//p' $(GPU_STAMP))
ONLY_INSTALLS := $(if $(filter-out deps manual install uninstall,$(MAKECMDGOALS)),,yes)
ifneq ($(and $(filter install,$(MAKECMDGOALS)),$(ONLY_INSTALLS),$(wildcard $(GPU_STAMP))),)
NVCC ?= $(call last_built,NVCC)
CUDA_ARCH ?= $(call last_built,CUDA_ARCH)
endif
NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))

# An architecture is a compute capability without its dot, as nvcc writes it: 8.6 is 86.
CARD_ARCHS := $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | \
    sed -n 's/^\([0-9]*\)\.\([0-9]\)$$/\1\2/p' | sort -nu)
capabilities = $(shell echo $(1) | sed 's/\([0-9]\)\b/.\1/g')

ifeq ($(strip $(NVCC)),)
GPU_OBJECTS := $(NO_GPU_OBJECTS)
GPU_NOTE := echo "Built for the CPU alone, since there is no nvcc. For the GPU: make deps-cuda all"
else
NVCC_PATH := $(or $(abspath $(shell command -v $(firstword $(NVCC)))),$(firstword $(NVCC)))
NVCC_COMMAND := $(strip $(NVCC_PATH) $(wordlist 2,$(words $(NVCC)),$(NVCC)))
CUDA_ROOT := $(abspath $(dir $(realpath $(NVCC_PATH)))..)
NVCC_ARCHS := $(shell $(NVCC) --list-gpu-code | sed -n 's/^sm_\([0-9]*\)$$/\1/p' | sort -n)
MAJOR_ARCHS := $(shell printf '%s\n' $(NVCC_ARCHS) | awk '$$1 >= 60 && !seen[int($$1 / 10)]++')

# CUDA_ARCH takes the usual spellings: 8.6, 86, sm_86, and lists with commas or semicolons.
ASKED_ARCHS := $(shell echo '$(CUDA_ARCH)' | sed 's/sm_\|compute_\|+PTX\|\.//g; s/[,; ]\+/\n/g' | \
    sort -Vu)
# The default is machine code for the cards in this machine. With none, and for a package, it is
# each major architecture. A card that is newer than nvcc gets the newest as PTX, which its driver
# compiles at the first start.
LOCAL_ARCHS := $(if $(filter deb,$(MAKECMDGOALS)),,$(filter $(NVCC_ARCHS),$(CARD_ARCHS)))
ARCHS := $(strip $(or $(strip $(ASKED_ARCHS)),$(LOCAL_ARCHS),$(MAJOR_ARCHS)))
NEWEST_ARCH := $(lastword $(ARCHS))

# A suffix, as in 90a, asks for one chip's own instructions.
UNKNOWN_ARCHS := $(filter-out $(NVCC_ARCHS) $(NVCC_ARCHS:=a) $(NVCC_ARCHS:=f),$(ARCHS))
CHECK_ARCHS = $(if $(NVCC_ARCHS),,$(error $(NVCC) does not run, or is older than CUDA 11.1)) \
    $(if $(UNKNOWN_ARCHS),$(error $(NVCC) has no code for CUDA_ARCH=$(call capabilities, \
    $(UNKNOWN_ARCHS)), only for $(call capabilities,$(NVCC_ARCHS)). An older card needs an older \
    CUDA toolkit, and a newer card can run the last of these))
OLD_CARDS := $(shell printf '%s\n' $(CARD_ARCHS) | awk -v oldest=$(firstword $(NVCC_ARCHS)) \
    '$$1 < oldest + 0')
OLD_CARD_NOTE = $(if $(OLD_CARDS),echo "Warning: imgkiln cannot use this machine's GPU of compute \
    capability $(call capabilities,$(OLD_CARDS)): $(NVCC) starts at $(call capabilities, \
    $(firstword $(NVCC_ARCHS))). Install an older CUDA toolkit and name its nvcc with NVCC=" >&2)

NVCC_ALL_FLAGS := -std=c++17 -Icuda $(ALL_CPPFLAGS) $(NVCCFLAGS) \
    $(foreach arch,$(ARCHS),-gencode arch=compute_$(arch),code=sm_$(arch)) \
    -gencode arch=compute_$(NEWEST_ARCH),code=compute_$(NEWEST_ARCH) \
    -Xcompiler=-Wall,-Wextra,-fno-exceptions,-fno-threadsafe-statics \
    $(if $(WERROR),--Werror=all-warnings -Xcompiler=-Werror)
GPU_OBJECTS := $(call objects,$(CUDA_SOURCES))
# The static runtime lets the program start on a machine with no driver.
GPU_LIBS := $(addprefix -L,$(wildcard $(CUDA_ROOT)/lib64 $(CUDA_ROOT)/lib)) \
    -lcudart_static -ldl -lrt -Wl,--as-needed -lstdc++
GPU_NOTE = $(OLD_CARD_NOTE)
endif

PRINT_GPU_SETTINGS := printf '%s\n' 'NVCC=$(NVCC_COMMAND)' 'CUDA_ARCH=$(ARCHS)'
$(GPU_STAMP): FORCE
	@$(CHECK_ARCHS) mkdir -p $(@D)
	@$(PRINT_GPU_SETTINGS) | cmp -s - $@ || $(PRINT_GPU_SETTINGS) >$@
.PHONY: FORCE
FORCE:

$(BUILD)/obj/%.cu.o: %.cu $(GPU_STAMP)
	@mkdir -p $(@D)
	$(call step,NVCC,$<)
	$(NVCC_LAUNCHER) $(NVCC) $(NVCC_ALL_FLAGS) -MMD -MP -MF $(@:.o=.d) -c -o $@ $<

EMULATION_FLAGS := -x c++ -std=c++17 -Itests/emulation -Icuda $(ALL_CPPFLAGS) $(COMMON_FLAGS) \
    -Wno-unknown-pragmas -fno-strict-aliasing -fno-exceptions
emulated = $(patsubst %,$(BUILD)/emulated/%.o,$(1))
EMULATED_OBJECTS := $(call emulated,$(CUDA_SOURCES) $(wildcard tests/emulation/*.cpp))

$(BUILD)/emulated/%.o: %
	@mkdir -p $(@D)
	$(call step,CXX,$<) $(CXX) $(EMULATION_FLAGS) $(CXXFLAGS) -MMD -MP -c -o $@ $<
