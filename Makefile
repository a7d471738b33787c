GO ?= go
SEED ?= 1
BENCH ?= Targets
# The last release. make promises holds the checkout to it.
RELEASE := 146d0ce2d3743efb86b8e282d664b665a9dfc6aa
# Chromium is the one test tool that is not installed into .tools/.
BROWSER_TAG := $(if $(shell command -v chromium),browser)

.PHONY: build test short lint promises tools facts conformance harm repositories migrations bench dist clean

build:
	$(GO) build -buildvcs=auto -o bin/gcedrift ./cmd/gcedrift

# An apply mostly sleeps, so more tests run at once than there are cores.
test: tools
	$(GO) test -tags '$(BROWSER_TAG)' -parallel 6 -timeout 40m ./...
	$(if $(BROWSER_TAG),,@echo 'Install chromium to test the HTML report in a browser too.')

short:
	$(GO) test -short ./...

# Cached findings hold absolute paths, so a cache shared with another checkout loses their nolint comments.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache
lint:
	scripts/install-tools.sh lint
	.tools/lint/bin/golangci-lint run --timeout 20m ./...
	scripts/lint-examples.sh

promises:
	$(GO) run ./internal/testing/cmd/promises $(RELEASE)

tools:
	scripts/install-tools.sh

# PROVIDER=7.34.0 takes up a release; TYPES='url_map route' asks about types in every release.
facts:
	$(GO) run ./internal/testing/cmd/facts -release '$(PROVIDER)' $(TYPES)

conformance: SCENARIOS ?= 2000
conformance: tools
	$(GO) run ./internal/testing/cmd/conformance -scenarios $(SCENARIOS) -seed $(SEED)

harm: SCENARIOS ?= 600
harm: tools
	$(GO) test -v -count 1 -timeout 90m ./internal/testing/harm -run 'TestHarm$$' -scenarios $(SCENARIOS) -seed $(SEED)

repositories: SCENARIOS ?= 300
repositories: tools
	$(GO) test -v -count 1 -timeout 90m ./internal/testing/harm -run 'TestRepositories$$' -scenarios $(SCENARIOS) -seed $(SEED)

migrations: tools
	$(GO) test -v -count 1 -timeout 90m ./internal/testing/e2e -run TestMigration -migrations

bench: tools
	$(GO) run ./internal/testing/cmd/bench -parts '$(BENCH)'

dist:
	scripts/dist.sh

clean:
	rm -rf bin dist
