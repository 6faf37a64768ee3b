# What is committed but made by the program: the sample pictures, and the page on the stages.

STAGE_PAGE := $(BUILD)/docs/stages.md

.PHONY: docs samples
test-programs: $(STAGE_PAGE)

$(STAGE_PAGE): man/stages.md.in $(BUILD)/manual-generator
	@mkdir -p $(@D)
	$(call step,GEN,$@) $(BUILD)/manual-generator <$< >$@

docs: $(STAGE_PAGE) $(PROGRAM) ## remake docs/stages.md and its pictures
	$(call step,GEN,docs/stages.md) cp $(STAGE_PAGE) docs/stages.md
	$(call step,GEN,docs/images) sh man/pictures.sh $(PROGRAM) docs

# The pictures are made from the samples, so those come first when both are asked for.
docs: $(filter samples,$(MAKECMDGOALS))

samples: $(PROGRAM) ## remake the pictures in samples/
	$(call step,GEN,samples) sh man/pictures.sh $(PROGRAM) samples
