# Installing, and the two packages: a tarball of the sources, and a Debian package.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
BASH_DIR ?= $(DATADIR)/bash-completion/completions
ZSH_DIR ?= $(DATADIR)/zsh/site-functions
FISH_DIR ?= $(DATADIR)/fish/vendor_completions.d
INSTALL ?= install

# $(call each_installed,ACTION) calls ACTION with each file's mode, source and destination.
define each_installed
	$(call $(1),755,$(PROGRAM),$(BINDIR)/imgkiln)
	$(call $(1),644,$(MAN_PAGE),$(MANDIR)/man1/imgkiln.1)
	$(call $(1),644,$(BASH_COMPLETION),$(BASH_DIR)/imgkiln)
	$(call $(1),644,$(ZSH_COMPLETION),$(ZSH_DIR)/_imgkiln)
	$(call $(1),644,$(FISH_COMPLETION),$(FISH_DIR)/imgkiln.fish)
endef
install_file = $(call step,INSTALL,$(DESTDIR)$(3)) $(INSTALL) -D -m $(1) $(2) "$(DESTDIR)$(3)"
uninstall_file = $(call step,REMOVE,$(DESTDIR)$(3)) rm -f "$(DESTDIR)$(3)"

.PHONY: install uninstall dist deb
install: $(PROGRAM) manual ## install the program, its manual and completions under PREFIX
	$(call each_installed,install_file)

uninstall: ## remove what install put there
	$(call each_installed,uninstall_file)

DIST_NAME := imgkiln-$(VERSION)
dist: ## pack the last commit as build/imgkiln-VERSION.tar.gz
	@mkdir -p $(BUILD)
	$(call step,PACK,$(BUILD)/$(DIST_NAME).tar.gz)
	git archive --prefix=$(DIST_NAME)/ -o $(BUILD)/$(DIST_NAME).tar.gz HEAD

DEB_ROOT := $(BUILD)/deb/debian/imgkiln
deb: $(PROGRAM) manual ## make a Debian package under build/
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(DEB_ROOT) PREFIX=/usr ZSH_DIR=/usr/share/zsh/vendor-completions
	mk/deb.sh $(VERSION) $(BUILD)/deb $(BUILD)
