# make bench-ops times the op kernels on a card, and NPP's counterparts if the toolkit has NPP.
# NPP=DIR names another folder with its include/ and lib/, and NPP= leaves it out.

NPP ?= $(if $(wildcard $(CUDA_ROOT)/include/npp.h),$(CUDA_ROOT))
NPP_LIBS = $(addprefix -L,$(wildcard $(NPP)/lib64 $(NPP)/lib)) \
    -lnppif_static -lnppig_static -lnppidei_static -lnppc_static -lculibos

BENCH_OPS := $(BUILD)/bench/bench-ops
BENCH_OPS_SOURCES := $(filter-out bench/ops/$(if $(NPP),no_npp,npp).cu,$(wildcard bench/ops/*.cu)) \
    tests/programs/gpu_kernels/apply.c

$(BUILD)/obj/bench/ops/%: NVCC_ALL_FLAGS += -Itests $(if $(NPP),-isystem $(NPP)/include)

$(BENCH_OPS): $(call objects,$(BENCH_OPS_SOURCES)) $(GPU_OBJECTS) $(HOST_LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBS) $(if $(NPP),$(NPP_LIBS)) $(GPU_LIBS)

.PHONY: bench-ops
bench-ops: $(if $(NVCC),$(BENCH_OPS)) ## time the op kernels on a card, against NPP if it is there
	$(if $(NVCC),,$(error the op benchmark needs nvcc))
	$(BENCH_OPS)
