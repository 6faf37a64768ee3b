# The formats that a build can do without, as FOLDER:HEADER. Where the header is missing, or WITHOUT
# names the folder, only src/codec/FOLDER/FOLDER_format.c is compiled, with -DWITHOUT_LIBRARY. It
# still recognises such a file, and fails it with the name of the package to install.
OPTIONAL_FORMATS := avif:avif/avif.h heif:libheif/heif.h tiff:tiffio.h gif:gif_lib.h

ifeq ($(origin WITHOUT),undefined)
WITHOUT := $(shell printf '\043if !__has_include(<%s>)\n%s\n\043endif\n' \
    $(foreach format,$(OPTIONAL_FORMATS),$(word 2,$(subst :, ,$(format))) \
        $(firstword $(subst :, ,$(format)))) | $(CC) $(CPPFLAGS) -E -P -x c - 2>/dev/null)
endif

format_source = $(foreach folder,$(1),src/codec/$(folder)/$(folder)_format.c)
LEFT_OUT := $(filter-out $(call format_source,$(WITHOUT)),$(wildcard $(WITHOUT:%=src/codec/%/*.c)))
HOST_SOURCES := $(filter-out $(LEFT_OUT),$(HOST_SOURCES))
$(call objects,$(call format_source,$(WITHOUT))): ALL_CPPFLAGS += -DWITHOUT_LIBRARY

# It changes when a header comes or goes.
FORMATS_STAMP := $(BUILD)/formats-left-out
$(FORMATS_STAMP): FORCE
	@mkdir -p $(@D)
	@echo '$(strip $(WITHOUT))' | cmp -s - $@ || { echo '$(strip $(WITHOUT))' >$@; \
	    $(if $(strip $(WITHOUT)),echo 'Building without $(strip $(WITHOUT)): see make deps' >&2;) }
$(call objects,$(wildcard src/codec/*/*_format.c)): $(FORMATS_STAMP)
