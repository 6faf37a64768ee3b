# The man page and the completions: templates, filled in from the option table and the stages.

MANUAL_GENERATOR := $(BUILD)/manual-generator
MAN_PAGE := $(BUILD)/man/imgkiln.1
BASH_COMPLETION := $(BUILD)/completions/imgkiln.bash
ZSH_COMPLETION := $(BUILD)/completions/_imgkiln
FISH_COMPLETION := $(BUILD)/completions/imgkiln.fish
MANUAL_FILES := $(MAN_PAGE) $(BASH_COMPLETION) $(ZSH_COMPLETION) $(FISH_COMPLETION)
MANUAL_DATE = $(shell date -u $(if $(SOURCE_DATE_EPOCH),-d @$(SOURCE_DATE_EPOCH)) +%F)

.PHONY: manual
manual: $(MANUAL_FILES) ## build the man page and the shell completions
test-programs: manual

$(MANUAL_GENERATOR): $(call objects,$(wildcard man/generator/*.c) src/cli/option_table.c) \
        $(HOST_LIBRARY)
	$(LINK) $^ $(LIBS)

$(MANUAL_FILES): $(BUILD)/%: %.in $(MANUAL_GENERATOR)
	@mkdir -p $(@D)
	$(call step,GEN,$@)
	sed 's/@VERSION@/$(VERSION)/; s/@DATE@/$(MANUAL_DATE)/' $< | $(MANUAL_GENERATOR) >$@
