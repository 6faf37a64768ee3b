# Each tests/fuzz/NAME.c is a libFuzzer target, and tests/fuzz/NAME_seeds.py DIR writes its starting
# inputs; tests/fuzz/NAME.dict is its dictionary, if it has one. FUZZ_NAMES picks among them.
# Logs and failing inputs are left in $(FUZZ_BUILD); `$(FUZZ_BUILD)/fuzzers/NAME FILE` replays one.

FUZZ_NAMES ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_CC ?= clang
FUZZ_SECONDS ?= 60
FUZZ_RUNS ?= 20000
FUZZ_BUILD := $(BUILD)/fuzz

$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.c.o $(HOST_LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer $^ $(LIBS)

# $(call fuzz,NAME,FLAGS,FOLDER): new finds go to FOLDER, which later runs start from.
define fuzz
	rm -rf $(FUZZ_BUILD)/seeds/$(1)
	mkdir -p $(FUZZ_BUILD)/seeds/$(1) $(3)
	$(PYTHON) -B tests/fuzz/$(1)_seeds.py $(FUZZ_BUILD)/seeds/$(1)
	$(FUZZ_BUILD)/fuzzers/$(1) $(2) -timeout=30 -artifact_prefix=$(FUZZ_BUILD)/$(1)- \
	    $(addprefix -dict=,$(wildcard tests/fuzz/$(1).dict)) $(3) $(FUZZ_BUILD)/seeds/$(1) \
	    >$(FUZZ_BUILD)/$(1).log 2>&1 || { tail -n 100 $(FUZZ_BUILD)/$(1).log; false; }
	echo "$(1): $$(tail -n 1 $(FUZZ_BUILD)/$(1).log)"
endef

LONG_FUZZ_RUNS := $(addprefix fuzz-long-,$(FUZZ_NAMES))
SHORT_FUZZ_RUNS := $(addprefix fuzz-short-,$(FUZZ_NAMES))
.PHONY: fuzz fuzz-short fuzzers $(LONG_FUZZ_RUNS) $(SHORT_FUZZ_RUNS)

fuzz: $(LONG_FUZZ_RUNS) ## fuzz each parser for FUZZ_SECONDS, with clang's libFuzzer
fuzz-short: $(SHORT_FUZZ_RUNS) ## fuzz each parser for FUZZ_RUNS inputs, from a fixed seed

# Each of their inputs is compressed and read back.
fuzz-short-png_rows: FUZZ_RUNS = 600
fuzz-short-scans: FUZZ_RUNS = 5000

fuzzers:
	$(MAKE) BUILD=$(FUZZ_BUILD) CC='$(FUZZ_CC)' CFLAGS='-O1 -g' NVCC= \
	    SANITIZE=fuzzer-no-link,address,undefined $(addprefix $(FUZZ_BUILD)/fuzzers/,$(FUZZ_NAMES))

$(LONG_FUZZ_RUNS): fuzz-long-%: fuzzers
	@$(call fuzz,$*,-max_total_time=$(FUZZ_SECONDS),$(FUZZ_BUILD)/corpus/$*)

$(SHORT_FUZZ_RUNS): fuzz-short-%: fuzzers
	@rm -rf $(FUZZ_BUILD)/short/$*
	@$(call fuzz,$*,-seed=1 -runs=$(FUZZ_RUNS),$(FUZZ_BUILD)/short/$*)
