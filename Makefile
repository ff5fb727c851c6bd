# make          builds build/tumble
# make demo     installs missing system packages, builds, and runs an example sweep
# make test     the same set-up, then the unit and end-to-end tests
# make lint     formatting, clang-tidy, the layer check, and the linters for scripts
# make bench    speed and accuracy beside other engines; see bench/bench.mk
# make docs     rewrites docs/keys.md from the schema
#
# Variables: CC, CFLAGS, BUILD (the output folder), SANITIZE=1, WERROR=1, and ISAS, the engines to build,
# such as 'scalar avx2'. The engine generic16 has 16 lanes on any CPU, for testing that width.

BUILD ?= build
CFLAGS ?= -O2 -g1
PYTHON ?= /usr/bin/python3
ifeq ($(MAKELEVEL)$(filter -j%,$(MAKEFLAGS)),0)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-print-directory
.DELETE_ON_ERROR:
.SUFFIXES:

# These come after CFLAGS, because the same bits on every machine depend on them.
EXACT := -fno-fast-math -ffp-contract=off -fno-math-errno
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wno-psabi $(if $(WERROR),-Werror)
ifdef SANITIZE
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -DTB_SANITIZED
endif

INCLUDES := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags hdf5 2>/dev/null))
PREPROCESS = -std=c17 -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -I. $(INCLUDES) $(addprefix -DTB_WITH_,$(ISAS)) $(CPPFLAGS)
COMPILE = $(CC) $(PREPROCESS) $(WARNINGS) -fopenmp $(SANITIZERS) $(CFLAGS) $(EXACT)
LINK = $(CC) -fopenmp $(SANITIZERS) $(CFLAGS) $(LDFLAGS)
LDLIBS := -Wl,--as-needed $$(sh io/results/hdf5_libraries.sh $(CC)) -lyaml -ldeflate -lqhull_r -ldl -lm

# Each *.wide.c file is compiled once for each of these.
MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null)
ISAS := scalar $(if $(filter x86_64-%,$(MACHINE)),sse2 avx2 avx512) $(if $(filter aarch64-%,$(MACHINE)),neon)
# Left alone, GCC copies lanes in halves, which stalls the next load of them, and spills the loads that it hoists.
accepted = $(if $(shell $(CC) -Werror $(1) -fsyntax-only -x c /dev/null 2>&1),,$(1))
wide_tuning = $(call accepted,-mmove-max=$(1) -mstore-max=$(1) -fno-code-hoisting)
ISA_scalar := -DTB_LANES=1
ISA_sse2 := -DTB_LANES=4
ISA_neon := -DTB_LANES=4
ISA_avx2 := -DTB_LANES=8 -mavx2 $(call wide_tuning,256)
ISA_avx512 := -DTB_LANES=16 -mavx512f -mavx512dq -mavx512vl $(call wide_tuning,512)
ISA_generic16 := -DTB_LANES=16

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(filter-out %.wide.c,$(1))) \
          $(foreach isa,$(ISAS),$(patsubst %.wide.c,$(BUILD)/objects/%.$(isa).o,$(filter %.wide.c,$(1))))
LIBRARY_OBJECTS := $(call objects,$(call sources,sim io analysis))
CLI_OBJECTS := $(call objects,$(call sources,cli)) $(BUILD)/examples.o
TEST_OBJECTS := $(call objects,tests/support.c $(filter %_test.c,$(call sources,tests)))
EXAMPLES := $(sort $(wildcard configs/*.yaml))

.DEFAULT_GOAL := all

# The parts with needs of their own add to the variables above, and bring their own targets.
-include $(sort $(wildcard */*.mk */*/*.mk))

.PHONY: all demo test run-tests lint format docs clean always
all: $(BUILD)/tumble

$(BUILD)/tumble: $(CLI_OBJECTS) $(LIBRARY_OBJECTS)
	@echo "link $@"
	@$(LINK) -o $@ $^ $(LDLIBS)

$(BUILD)/unit_tests: $(TEST_OBJECTS) $(LIBRARY_OBJECTS)
	@echo "link $@"
	@$(LINK) -o $@ $^ $(LDLIBS) $(shell pkg-config --libs check)

# Holds the compiler's command, so that changing it rebuilds. Nothing is compiled until the packages are there.
$(BUILD)/command: always
	@CC='$(CC)' .ci/packages check build
	@mkdir -p $(@D)
	@echo '$(COMPILE)' | cmp -s - $@ || echo '$(COMPILE)' > $@

define compile
	@echo "cc $<$(if $(1), [$(1)])"
	@mkdir -p $(@D)
	@$(COMPILE) $(if $(1),-DTB_ISA=$(1) $(ISA_$(1))) -MMD -MP -c -o $@ $<
endef

$(BUILD)/objects/%.o: %.c $(BUILD)/command
	$(call compile)

define wide_rule
$$(BUILD)/objects/%.$(1).o: %.wide.c $$(BUILD)/command
	$$(call compile,$(1))
endef
$(foreach isa,$(ISAS),$(eval $(call wide_rule,$(isa))))

$(BUILD)/examples.c: cli/embed_examples.sh configs $(EXAMPLES) $(BUILD)/command
	@sh cli/embed_examples.sh $(EXAMPLES) > $@

$(BUILD)/examples.o: $(BUILD)/examples.c
	$(call compile)

# The packages are installed first, and a second make then finds them.
demo:
	@CC='$(CC)' .ci/packages install build page
	@$(MAKE) all
	$(BUILD)/tumble run configs/toss.yaml -o $(BUILD)/toss.h5
	$(BUILD)/tumble summary $(BUILD)/toss.h5 --sort -travel --top 5
	-$(BUILD)/tumble report $(BUILD)/toss.h5 -o $(BUILD)/toss.html && echo "Open $(BUILD)/toss.html in a browser."

test:
	@CC='$(CC)' .ci/packages install build page test
	@$(MAKE) run-tests
	@$(MAKE) verify-examples

run-tests: $(BUILD)/tumble $(BUILD)/unit_tests
	$(BUILD)/unit_tests
	TUMBLE=$(abspath $(BUILD)/tumble) $(PYTHON) -m pytest -q -rs -n auto -p no:cacheprovider tests/end_to_end

C_FILES = $(sort $(shell find sim io analysis cli tests bench -name '*.[ch]' -o -name '*.cpp'))
TIDIED = $(addprefix tidy/,$(filter %.c,$(C_FILES)))

lint:
	@.ci/packages install build page test lint
	@clang-format --dry-run -Werror $(C_FILES)
	.ci/layers
	shellcheck .ci/run .ci/layers .ci/packages .ci/builds cli/embed_examples.sh io/results/*.sh $(PAGE_SOURCE)/build.sh
	$(PYTHON) -m flake8 --max-line-length 110 tests bench
	$(PYTHON) -m mypy --strict --cache-dir $(BUILD)/mypy bench
	@$(MAKE) lint-page lint-packaging lint-bench $(TIDIED)

# The analyser follows each function for a bounded number of steps, which keeps this to a minute or two.
tidy/%.c: always
	@clang-tidy --quiet $*.c -- $(PREPROCESS) -fopenmp -Xclang -analyzer-config -Xclang max-nodes=6000 2>/dev/null

format:
	@clang-format -i $(C_FILES)

docs: $(BUILD)/tumble
	$(BUILD)/tumble help keys > docs/keys.md

clean:
	rm -rf $(BUILD)

-include $(patsubst %.o,%.d,$(filter %.o,$(LIBRARY_OBJECTS) $(CLI_OBJECTS) $(TEST_OBJECTS)))
