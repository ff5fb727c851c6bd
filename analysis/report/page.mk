# The report's page: its styles and script, bundled by Node.js and embedded in the program. Without Node.js,
# or with PAGE=no, the program is built without it and `tumble report` says what it needs.
#
# make lint-page    type-checks and lints the page
# make page-tools   installs what lint-page and the tests of the page and of glTF need
# make page-dist    writes the built page to PAGE_DIST, for a release; a page found there is used as it is

PAGE_SOURCE := analysis/report/page
PAGE_DIST ?= $(PAGE_SOURCE)/dist
# One folder for every BUILD, since nothing in it depends on the C compiler.
PAGE_WORK ?= build/page
PAGE_SCRIPT = PAGE='$(PAGE)' sh $(PAGE_SOURCE)/build.sh $(PAGE_WORK)
CLI_OBJECTS += $(BUILD)/report_page.o

.PHONY: lint-page page-tools page-tools-if-possible page-dist

# The script leaves the file alone unless the page has changed.
$(BUILD)/report_page.c: always
	@$(PAGE_SCRIPT) embed $@

$(BUILD)/report_page.o: $(BUILD)/report_page.c $(BUILD)/command
	$(call compile)

page-tools:
	@$(PAGE_SCRIPT) tools

# Without the tools, the tests that need them say that they skipped.
run-tests: page-tools-if-possible
page-tools-if-possible:
	@[ '$(PAGE)' = no ] || $(PAGE_SCRIPT) tools || true

lint-page:
	@$(PAGE_SCRIPT) lint

page-dist:
	@$(PAGE_SCRIPT) dist $(PAGE_DIST)
