# Benchmarks of the GPU's JPEG codec and of the floor under a GPU run; docs/performance.md runs them.
# NVJPEG is a folder with nvJPEG's include/ and lib/, if the CUDA toolkit has none.

CODEC_BENCH_OBJECTS := $(call objects,$(wildcard bench/codec/*.cu))
$(CODEC_BENCH_OBJECTS): NVCC_ALL_FLAGS += $(if $(NVJPEG),-I$(NVJPEG)/include)
NVJPEG_LIBS = $(if $(NVJPEG),$(firstword $(wildcard $(NVJPEG)/lib/libnvjpeg.so*)),-lnvjpeg)

$(BUILD)/bench-codec: $(CODEC_BENCH_OBJECTS) $(GPU_OBJECTS) $(HOST_LIBRARY)
	$(LINK) $^ $(LIBS) $(GPU_LIBS) $(NVJPEG_LIBS)

$(BUILD)/bench-floor: $(call objects,bench/floor/floor.cu cuda/driver.cu) $(HOST_LIBRARY)
	$(LINK) $^ $(LIBS) $(GPU_LIBS)

$(BUILD)/bench-crowd: $(call objects,bench/floor/crowd.cu)
	$(LINK) $^ $(GPU_LIBS)

.PHONY: bench-gpu
bench-gpu: $(addprefix $(BUILD)/bench-,codec floor crowd) ## build the GPU codec's benchmarks
