# make verify-examples   checks every example against its baseline
# make baselines         rewrites those baselines, after a change that is meant to move the bits

.PHONY: verify-examples baselines
verify-examples: $(BUILD)/tumble
	$(BUILD)/tumble verify --repeat 128 $(EXAMPLES)

baselines: $(BUILD)/tumble
	$(BUILD)/tumble verify --repeat 128 --update $(EXAMPLES)
