# make fuzz         runs every reader under libFuzzer, ASan and UBSan, for FUZZ_SECONDS each (default 600)
# make fuzz-NAME    one of them
# make fuzz-short   a fixed number of inputs from a fixed seed, for CI
#
# The corpus grows in $(FUZZ_BUILD)/NAME/corpus, and an input that fails is saved beside it.

FUZZ_SECONDS ?= 600
FUZZ_OPTIONS ?= -max_total_time=$(FUZZ_SECONDS)
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_NAMES := $(filter-out harness,$(basename $(notdir $(wildcard tests/fuzz/*.c))))

.PHONY: fuzz fuzz-short fuzzers $(addprefix fuzz-,$(FUZZ_NAMES))
fuzz: $(addprefix fuzz-,$(FUZZ_NAMES))

fuzz-short:
	@rm -rf $(addprefix $(FUZZ_BUILD)/,$(FUZZ_NAMES))
	@$(MAKE) fuzz FUZZ_OPTIONS='-seed=1 -runs=2000'

fuzzers:
	@$(MAKE) BUILD=$(FUZZ_BUILD) CC=clang SANITIZE=1 ISAS=scalar CFLAGS='-O1 -gline-tables-only -fsanitize=fuzzer-no-link' \
	    $(addprefix $(FUZZ_BUILD)/fuzz_,$(FUZZ_NAMES))

FUZZ_OBJECTS := $(call objects,$(wildcard tests/fuzz/*.c))
$(addprefix $(BUILD)/fuzz_,$(FUZZ_NAMES)): $(BUILD)/fuzz_%: $(BUILD)/objects/tests/fuzz/%.o \
                                           $(BUILD)/objects/tests/fuzz/harness.o $(LIBRARY_OBJECTS)
	@echo "link $@"
	@$(LINK) -fsanitize=fuzzer -o $@ $^ $(LDLIBS)

$(addprefix fuzz-,$(FUZZ_NAMES)): fuzz-%: fuzzers $(BUILD)/tumble
	@sh tests/fuzz/seed.sh $* $(FUZZ_BUILD)/$*/corpus $(BUILD)/tumble
	@cd $(FUZZ_BUILD)/$* && if ../fuzz_$* -timeout=120 -rss_limit_mb=4096 $(FUZZ_OPTIONS) corpus > log 2>&1; \
	    then echo "fuzz $*: $$(grep -a ^Done log)"; else tail -n 60 log; exit 1; fi

-include $(FUZZ_OBJECTS:.o=.d)
