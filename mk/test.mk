# The tests are run by pytest. Each tests/programs/NAME.c, or NAME/ folder, is a program that they
# call. One named gpu_* links the GPU back end, and is built again as NAME-emulated.

TEST_PROGRAM_NAMES := $(basename $(notdir $(wildcard tests/programs/*.c) \
    $(patsubst %/,%,$(wildcard tests/programs/*/))))
test_sources = $(wildcard tests/programs/$(1).c tests/programs/$(1)/*.c tests/programs/$(1)/*.cu)
GPU_TEST_NAMES := $(filter gpu_%,$(TEST_PROGRAM_NAMES))
HOST_TEST_PROGRAMS := $(addprefix $(BUILD)/tests/,$(filter-out gpu_%,$(TEST_PROGRAM_NAMES)))
CARD_TEST_PROGRAMS := $(addprefix $(BUILD)/tests/,$(GPU_TEST_NAMES))
EMULATED_TEST_PROGRAMS := $(addsuffix -emulated,$(CARD_TEST_PROGRAMS))
EMULATED_PROGRAM := $(BUILD)/tests/imgkiln-emulated
XDIST = $(shell $(PYTHON) -c 'import xdist' 2>/dev/null && echo --numprocesses=auto --maxprocesses=8)
PYTEST = IMGKILN_BUILD='$(abspath $(BUILD))' $(PYTHON) -m pytest $(XDIST) $(PYTEST_FLAGS)

$(BUILD)/obj/tests/%: ALL_CPPFLAGS += -Itests

$(EMULATED_PROGRAM): $(CLI_OBJECTS) $(EMULATED_OBJECTS) $(HOST_LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBS) -lstdc++

# The JPEG codecs of both back ends are tried on the same drawn pictures and files.
$(BUILD)/tests/cpu_jpeg_decode $(BUILD)/tests/cpu_jpeg_encode: \
    $(call objects,$(addprefix tests/programs/gpu_jpeg/,draw.c draw_script.c reference.c))

.SECONDEXPANSION:

$(HOST_TEST_PROGRAMS): $(BUILD)/tests/%: $$(call objects,$$(call test_sources,$$*)) $(HOST_LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBS)

$(CARD_TEST_PROGRAMS): $(BUILD)/tests/%: $$(call objects,$$(call test_sources,$$*)) \
        $(GPU_OBJECTS) $(HOST_LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBS) $(GPU_LIBS)

emulated_test_objects = $(call objects,$(filter %.c,$(1))) $(call emulated,$(filter %.cu,$(1)))
$(EMULATED_TEST_PROGRAMS): $(BUILD)/tests/%-emulated: \
        $$(call emulated_test_objects,$$(call test_sources,$$*)) $(EMULATED_OBJECTS) $(HOST_LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBS) -lstdc++

.PHONY: test test-gpu test-programs card-programs
test-programs: $(PROGRAM) $(HOST_TEST_PROGRAMS) $(EMULATED_PROGRAM) $(EMULATED_TEST_PROGRAMS)
card-programs: test-programs $(CARD_TEST_PROGRAMS)

test: test-programs ## run the tests, with the CUDA sources in host emulation
	@$(PYTEST)

test-gpu: card-programs ## run the tests on a card, with compute-sanitizer
	@IMGKILN_ON_CARD=1 $(PYTEST)
