# Libraries that the tests preload, to make allocations fail or to stand in for a file system. They
# are never sanitised, since they pass their calls on to the sanitizer.

FAULT_LIBRARIES := $(patsubst tests/faults/%.c,$(BUILD)/tests/lib%.so,$(wildcard tests/faults/*.c))

$(FAULT_LIBRARIES): $(BUILD)/tests/lib%.so: tests/faults/%.c tests/faults/next.h
	@mkdir -p $(@D)
	$(call step,CC,$<) $(CC) $(ALL_CPPFLAGS) $(filter-out -fsanitize=%,$(ALL_CFLAGS)) \
	    -fPIC -shared -ftls-model=initial-exec -o $@ $< -ldl

test-programs: $(FAULT_LIBRARIES)
