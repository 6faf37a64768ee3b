# The CUDA back end: for a card through nvcc, and for the tests through the host emulation.
# NVCC= builds without it. CUDA_ARCH="80 90" picks the architectures.

NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
NVCCFLAGS ?= -O3
CUDA_SOURCES := $(wildcard cuda/*.cu cuda/*/*.cu)

ifeq ($(NVCC),)
GPU_OBJECTS := $(call objects,src/ops/gpu_absent.c)
GPU_NOTE := echo "Built for the CPU alone, since there is no nvcc. For the GPU: make deps-cuda all"
else
CUDA_ROOT := $(abspath $(dir $(realpath $(shell command -v $(NVCC))))..)
# Machine code for the cards in this machine, or with none for each major architecture. A card that
# is newer than nvcc gets the newest as PTX, which its driver compiles at the first start.
NVCC_ARCHS := $(shell $(NVCC) --list-gpu-code | sed -n 's/^sm_\([0-9]*\)$$/\1/p' | sort -n)
CARD_ARCHS := $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | tr -d .)
MAJOR_ARCHS := $(shell printf '%s\n' $(NVCC_ARCHS) | awk '$$1 >= 60 && !seen[int($$1 / 10)]++')
CUDA_ARCH ?= $(or $(filter $(CARD_ARCHS),$(NVCC_ARCHS)),$(MAJOR_ARCHS))
NEWEST_ARCH := $(lastword $(CUDA_ARCH))
NVCC_ALL_FLAGS := -std=c++17 -Icuda $(ALL_CPPFLAGS) $(NVCCFLAGS) \
    $(foreach arch,$(CUDA_ARCH),-gencode arch=compute_$(arch),code=sm_$(arch)) \
    -gencode arch=compute_$(NEWEST_ARCH),code=compute_$(NEWEST_ARCH) \
    -Xcompiler=-Wall,-Wextra,-fno-exceptions,-fno-threadsafe-statics \
    $(if $(WERROR),--Werror=all-warnings -Xcompiler=-Werror)
GPU_OBJECTS := $(call objects,$(CUDA_SOURCES))
# The static runtime lets the program start on a machine with no driver.
GPU_LIBS := $(addprefix -L,$(wildcard $(CUDA_ROOT)/lib64 $(CUDA_ROOT)/lib)) \
    -lcudart_static -ldl -lrt -Wl,--as-needed -lstdc++
GPU_NOTE := true
endif

# Changes when the choice of compiler or architectures does, so that they are rebuilt.
GPU_STAMP := $(BUILD)/cuda-choice
$(GPU_STAMP): FORCE
	@mkdir -p $(@D)
	@echo '$(NVCC) $(CUDA_ARCH)' | cmp -s - $@ || echo '$(NVCC) $(CUDA_ARCH)' >$@
.PHONY: FORCE
FORCE:

$(BUILD)/obj/%.cu.o: %.cu $(GPU_STAMP)
	@mkdir -p $(@D)
	$(NVCC_LAUNCHER) $(NVCC) $(NVCC_ALL_FLAGS) -MMD -MP -MF $(@:.o=.d) -c -o $@ $<

EMULATION_FLAGS := -x c++ -std=c++17 -Itests/emulation -Icuda $(ALL_CPPFLAGS) $(COMMON_FLAGS) \
    -Wno-unknown-pragmas -fno-strict-aliasing -fno-exceptions
emulated = $(patsubst %,$(BUILD)/emulated/%.o,$(1))
EMULATED_OBJECTS := $(call emulated,$(CUDA_SOURCES) $(wildcard tests/emulation/*.cpp))

$(BUILD)/emulated/%.o: %
	@mkdir -p $(@D)
	$(CXX) $(EMULATION_FLAGS) $(CXXFLAGS) -MMD -MP -c -o $@ $<
