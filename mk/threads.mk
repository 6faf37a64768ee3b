# The scheduler under ThreadSanitizer, on the CPU and on emulated lanes.

THREADS_BUILD := $(BUILD)/tsan
# Older sanitizer runtimes cannot cope with all the addresses that a newer kernel may pick.
FIXED_ADDRESSES = $(shell setarch -R true 2>/dev/null && echo setarch -R)

.PHONY: test-threads
test-threads: ## run the scheduler's busiest tests under ThreadSanitizer
	$(MAKE) BUILD=$(THREADS_BUILD) SANITIZE=thread NVCC= all $(THREADS_BUILD)/tests/imgkiln-emulated
	@IMGKILN_BUILD=$(abspath $(THREADS_BUILD)) TSAN_OPTIONS=atexit_sleep_ms=0 $(FIXED_ADDRESSES) \
	    $(PYTHON) -m pytest $(PYTEST_FLAGS) tests/sched/test_threads.py
