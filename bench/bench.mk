# make bench                     speed and accuracy beside Bullet and ODE; writes $(BUILD)/bench/results.json
# make bench PEERS=DIR           and beside Jolt and MuJoCo, if they are installed under that prefix
# make bench BENCH=--help        options that choose workloads, peers and parts, and the number of rounds
# make bench-docs                rewrites the tables and the plot of docs/performance.md from that JSON
.PHONY: bench bench-docs lint-bench

PEERS ?= /usr/local
JOLT_CONFIG := $(wildcard $(PEERS)/lib/cmake/Jolt/JoltConfig.cmake)
PEER_NAMES := bullet ode $(if $(JOLT_CONFIG),jolt) $(if $(wildcard $(PEERS)/include/mujoco/mujoco.h),mujoco)
PEER_HEADERS := bench/workload.h bench/peers/peer.h
PEER_COMPILE = $(CXX) -std=c++17 -O2 -DNDEBUG -Wall -Wextra $(if $(WERROR),-Werror) -I.
PEER_PREFIX = -L$(PEERS)/lib -Wl,-rpath,$(abspath $(PEERS)/lib)

# Jolt's headers must see the options that its library was built with. They are in its CMake package, apart
# from those that depend on the kind of build, of which this takes the fastest: Distribution.
jolt_options = $(shell sed -n 's/^ *INTERFACE_COMPILE_$(1) "\(.*\)"/\1/p' $(JOLT_CONFIG) | \
                       sed 's/\\$$<\\$$<[^>]*>[^>]*>//g' | tr ';' ' ')

PEER_FLAGS_bullet = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags bullet))
PEER_LIBS_bullet = $(shell pkg-config --libs bullet)
PEER_FLAGS_ode = $(shell pkg-config --cflags ode)
PEER_LIBS_ode = $(shell pkg-config --libs ode)
PEER_FLAGS_jolt = -isystem $(PEERS)/include $(addprefix -D,$(call jolt_options,DEFINITIONS)) $(call jolt_options,OPTIONS)
PEER_LIBS_jolt = $(PEER_PREFIX) -lJolt
PEER_FLAGS_mujoco = -isystem $(PEERS)/include
PEER_LIBS_mujoco = $(PEER_PREFIX) -lmujoco

$(BUILD)/bench/driver.o: bench/peers/driver.cpp $(PEER_HEADERS)
	@echo "c++ $<"
	@mkdir -p $(@D)
	@$(PEER_COMPILE) -c -o $@ $<

$(addprefix $(BUILD)/bench/,$(PEER_NAMES)): $(BUILD)/bench/%: bench/peers/%.cpp $(BUILD)/bench/driver.o $(PEER_HEADERS)
	@echo "c++ $<"
	@$(PEER_COMPILE) $(PEER_FLAGS_$*) -o $@ $< $(BUILD)/bench/driver.o $(PEER_LIBS_$*)

# The library's objects are those of the program. Their list is complete only once every part has added to it.
$(BUILD)/bench/export: $(BUILD)/objects/bench/export.o $(BUILD)/tumble
	@echo "link $@"
	@mkdir -p $(@D)
	@$(LINK) -o $@ $< $(LIBRARY_OBJECTS) $(LDLIBS)

bench/scenes/terrain.obj: bench/terrain.py
	$(PYTHON) $< > $@

bench:
	@CC='$(CC)' .ci/packages install build bench
	@$(MAKE) all $(addprefix $(BUILD)/bench/,export $(PEER_NAMES)) bench/scenes/terrain.obj
	@$(PYTHON) bench/compare.py $(BUILD) --built '$(PEER_NAMES)' --compiler "$$($(CC) --version | head -n 1)" $(BENCH)

bench-docs:
	$(PYTHON) bench/page.py $(BUILD)/bench/results.json docs

lint-bench: $(addprefix tidy/bench/peers/,$(addsuffix .cpp,driver $(PEER_NAMES)))

tidy/bench/peers/%.cpp: always
	@clang-tidy --quiet bench/peers/$*.cpp -- -std=c++17 -I. $(PEER_FLAGS_$*) \
	    -Xclang -analyzer-config -Xclang max-nodes=6000 2>/dev/null

-include $(BUILD)/objects/bench/export.d
