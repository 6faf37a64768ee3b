# The program again, with the stage that docs/architecture.md gives as its example, added just as
# that page says. The tests run it.

EXAMPLE := $(BUILD)/example
EXAMPLE_PROGRAM := $(BUILD)/tests/imgkiln-example

$(EXAMPLE)/posterize.c: docs/architecture.md
	@mkdir -p $(@D)
	sed -n '/^## Adding a stage/,/^```$$/p' $< | sed '1,/^```c$$/d; $$d' >$@

$(EXAMPLE)/stages/list.inc: src/stages/list.inc docs/architecture.md
	@mkdir -p $(@D)
	{ cat $<; grep -o 'STAGE(stage_[a-z]*)' docs/architecture.md; } >$@

# This stage.c finds the longer list first, and takes the place of the library's.
$(EXAMPLE_PROGRAM): $(EXAMPLE)/posterize.c src/stages/stage.c $(EXAMPLE)/stages/list.inc \
        $(CLI_OBJECTS) $(EMULATED_OBJECTS) $(HOST_LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -I$(EXAMPLE) $(ALL_CPPFLAGS) $(filter-out %.inc,$^) $(LIBS) -lstdc++

test-programs: $(EXAMPLE_PROGRAM)
