# A digest of the source that decides the results. Runs are resumed, and shards joined, only under the same
# one. It is the same for every compiler and CPU, as the results are.
ENGINE_SOURCES := $(sort $(shell find sim io analysis/run -name '*.[ch]'))
CLI_OBJECTS += $(BUILD)/engine_digest.o

$(BUILD)/engine_digest.c: $(ENGINE_SOURCES) $(BUILD)/command
	@echo "const char TB_ENGINE_DIGEST[] = \"$$(cat $(ENGINE_SOURCES) | sha256sum | cut -c 1-12)\";" > $@

$(BUILD)/engine_digest.o: $(BUILD)/engine_digest.c
	$(call compile)
