# make bench PHOTOS=DIR makes the input sets from the large JPEG photographs in DIR, and times
# imgkiln against each peer that is installed. BENCH_SCALE=1 gives the full sets, about 20 GB.
# BENCH_FLAGS go to bench/compare.py.

BENCH_SETS ?= $(BUILD)/bench/sets
BENCH_SCALE ?= 0.1

.PHONY: bench
bench: $(PROGRAM) ## time the program against libvips, OpenCV and Pillow; needs PHOTOS=DIR
	$(if $(PHOTOS),,$(error name a folder of large JPEG photographs: make bench PHOTOS=DIR))
	@mkdir -p $(BUILD)/bench
	$(PYTHON) -B bench/make_sets.py '$(PHOTOS)' $(BENCH_SETS) --scale $(BENCH_SCALE)
	$(PYTHON) -B bench/compare.py $(BENCH_SETS) --program $(PROGRAM) \
	    --json $(BUILD)/bench/results.json $(BENCH_FLAGS)
