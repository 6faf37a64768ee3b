# Shows the program at work. Without a card that it can use, the demo does not wait for nvcc. It
# links a program for the CPU in a folder of its own, where `make install` cannot pick it up.

CPU_PROGRAM := $(BUILD)/demo/imgkiln
DEMO_PROGRAM := $(if $(filter-out $(OLD_CARDS),$(CARD_ARCHS)),$(PROGRAM),$(CPU_PROGRAM))
DEMO_COMMAND := $(DEMO_PROGRAM) -o out/ 'gray|blur:5,1.5|resize:512x512' samples/

$(CPU_PROGRAM): $(CLI_OBJECTS) $(NO_GPU_OBJECTS) $(HOST_LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBS)
	@$(OLD_CARD_NOTE)

.PHONY: demo
demo: $(DEMO_PROGRAM) ## filter the pictures in samples/ into out/
	$(call step,RUN,$(DEMO_COMMAND)) $(DEMO_COMMAND)
