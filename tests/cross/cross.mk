# The two builds that tests/cross/tape.h describes. .ci/builds makes and runs them.
#
# $(BUILD)/to_tape     native, with the libraries
# $(BUILD)/from_tape   without them; needs CPPFLAGS=-DTB_FROM_TAPE=1

TAPE_SOURCES := $(call sources,tests/cross)
TAPE_OBJECTS := $(call objects,$(TAPE_SOURCES))
TAPE_DIVERSIONS = $(shell sed -n 's/.*DIVERTED(\([a-z_A-Z0-9]*\));/-Wl,--wrap=\1/p' $(TAPE_SOURCES))

$(BUILD)/to_tape: $(CLI_OBJECTS) $(LIBRARY_OBJECTS) $(TAPE_OBJECTS)
	@echo "link $@"
	@$(LINK) -o $@ $^ $(TAPE_DIVERSIONS) $(LDLIBS)

$(BUILD)/from_tape: $(CLI_OBJECTS) $(LIBRARY_OBJECTS) $(TAPE_OBJECTS)
	@echo "link $@"
	@$$($(CC) -print-prog-name=nm) -u $^ | \
	    sed -n 's/^ *U \(\(H5\|yaml_\|libdeflate_\|qh_\).*\)/PROVIDE(\1 = absent_library);/p' | sort -u > $@.ld
	@$(LINK) -o $@ $^ $@.ld $(TAPE_DIVERSIONS) -lm

-include $(TAPE_OBJECTS:.o=.d)
