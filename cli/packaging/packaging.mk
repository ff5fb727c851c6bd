# make install, make uninstall   under $(DESTDIR)$(PREFIX)
# make deb                       a Debian package, in $(BUILD)
# make dist                      an archive of the latest commit with the report's page built, in $(BUILD)
# make test-cluster              shards under mpirun, and under a one-node Slurm on loopback
# make lint-packaging            checks the scripts

PREFIX ?= /usr/local
PACKAGING := cli/packaging
VERSION := $(shell sed -n 's/.*define TB_VERSION "\(.*\)"/\1/p' io/results/layout.h)

# Each is SOURCE:PLACE, under the prefix.
INSTALLED_PROGRAMS = $(BUILD)/tumble:bin/tumble $(PACKAGING)/tumble-slurm:bin/tumble-slurm
INSTALLED_DATA = $(BUILD)/tumble.1:share/man/man1/tumble.1 \
    $(BUILD)/tumble.schema.json:share/tumble/tumble.schema.json \
    $(PACKAGING)/completion.bash:share/bash-completion/completions/tumble \
    $(PACKAGING)/completion.zsh:share/zsh/site-functions/_tumble \
    $(foreach page,README.md CHANGELOG.md LICENSE $(shell find docs -type f),$(page):share/doc/tumble/$(page))

.PHONY: install uninstall deb dist test-cluster lint-packaging

$(BUILD)/tumble.1: $(BUILD)/tumble $(PACKAGING)/manual.sh
	@sh $(PACKAGING)/manual.sh $< > $@

$(BUILD)/tumble.schema.json: $(BUILD)/tumble
	@$< schema > $@

# $(call install_under,FOLDER)
define install_under
	@set -e; for file in $(INSTALLED_PROGRAMS); do install -D -m 755 "$${file%:*}" "$(1)/$${file##*:}"; done
	@set -e; for file in $(INSTALLED_DATA); do install -D -m 644 "$${file%:*}" "$(1)/$${file##*:}"; done
endef

install: $(BUILD)/tumble.1 $(BUILD)/tumble.schema.json
	$(call install_under,$(DESTDIR)$(PREFIX))
	@echo "installed $(DESTDIR)$(PREFIX)/bin/tumble"

uninstall:
	@set -e; for file in $(INSTALLED_PROGRAMS) $(INSTALLED_DATA); do rm -f "$(DESTDIR)$(PREFIX)/$${file##*:}"; done
	@for folder in "$(DESTDIR)$(PREFIX)/share/tumble" "$(DESTDIR)$(PREFIX)/share/doc/tumble"; do \
	    [ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete; done

deb: $(BUILD)/tumble.1 $(BUILD)/tumble.schema.json
	@command -v dpkg-shlibdeps > /dev/null || { echo "make deb needs: sudo apt-get install dpkg-dev" >&2; exit 1; }
	@rm -rf $(BUILD)/deb
	$(call install_under,$(BUILD)/deb/usr)
	@sh $(PACKAGING)/deb.sh $(BUILD)/deb $(VERSION) $(BUILD) $(ASSIMP_LIBRARY)

dist:
	@rm -rf $(BUILD)/dist && mkdir -p $(BUILD)/dist
	@git archive --prefix=tumble-$(VERSION)/ -o $(BUILD)/dist/source.tar HEAD
	@tar -xf $(BUILD)/dist/source.tar -C $(BUILD)/dist
	@$(MAKE) page-dist PAGE_DIST=$(abspath $(BUILD))/dist/tumble-$(VERSION)/$(PAGE_SOURCE)/dist
	@tar -c --sort=name --owner=0 --group=0 --numeric-owner --mode=go+rX,go-w --mtime=@$$(git log -1 --format=%ct) \
	    -I 'gzip -9n' -f $(BUILD)/tumble-$(VERSION).tar.gz -C $(BUILD)/dist tumble-$(VERSION)
	@echo $(BUILD)/tumble-$(VERSION).tar.gz

test-cluster: $(BUILD)/tumble
	bash tests/cluster/run.sh $(abspath $<)

lint-packaging:
	shellcheck $(addprefix $(PACKAGING)/,tumble-slurm manual.sh deb.sh completion.bash) tests/cluster/run.sh tests/fuzz/seed.sh
