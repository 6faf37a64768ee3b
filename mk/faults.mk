# A library that the tests preload to make allocations and threads fail. It is never sanitised: it
# passes its calls on to the sanitizer's own allocator.

FAULT_LIBRARY := $(BUILD)/tests/libfaults.so

$(FAULT_LIBRARY): tests/faults/faults.c
	@mkdir -p $(@D)
	$(call step,CC,$<) $(CC) $(ALL_CPPFLAGS) $(filter-out -fsanitize=%,$(ALL_CFLAGS)) \
	    -fPIC -shared -ftls-model=initial-exec -o $@ $< -ldl

test-programs: $(FAULT_LIBRARY)
