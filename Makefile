MODULES := . bench contrib/prometheus contrib/otel examples/jetstream examples/ledger
LINT_VERSION := v2.16.0
LINT := $(CURDIR)/bin/$(LINT_VERSION)/golangci-lint
# The template variants, and the explorer's scenarios, that a plain build leaves out.
TAGS := priority scheduled key rate priority,retry batch key,batch,state state
ROW ?= .
# A module that is vetted and linted with the others, but whose tests need Chromium.
BROWSER := internal/verify/browser

each = set -e; for module in $(1); do (cd $$module && $(2)); done

.PHONY: demo generate check-generated test test-386 test-browser pictures cross vet lint conformance verify mutants bench

demo:
	go generate ./examples/dupes
	go run ./examples/dupes

generate:
	go generate ./...

# Works in a copy with no generated files, which also proves that the generator builds without them.
check-generated:
	set -e; copy=$$(mktemp -d); trap 'rm -rf "$$copy"' EXIT; \
	cp -R . "$$copy"; cd "$$copy"; \
	find . \( -name '*_gen.go' -o -name '*_gen_test.go' -o -name pools.schema.json \) -delete; \
	go generate ./...; \
	diff -ru -x .git -x bin "$(CURDIR)" .

# The second run is without the race detector, whose slowness hides some interleavings.
test:
	$(call each,$(MODULES),go test -race -count=1 ./...)
	go test -count=1 ./internal/verify/variants

test-386:
	GOARCH=386 go test -count=1 ./...

test-browser:
	cd $(BROWSER) && go test -race -count=1 ./...

# The manual's pictures of the debug page. This also needs pngquant.
pictures:
	cd $(BROWSER) && go test -count=1 -run TestABusyPool . -pictures $(CURDIR)/docs
	pngquant --force --ext .png --strip --nofs 128 docs/debug-*.png

cross:
	set -e; for target in linux/arm64 windows/amd64 darwin/arm64 js/wasm wasip1/wasm; do \
		GOOS=$${target%/*} GOARCH=$${target#*/} go build ./...; done

vet:
	$(call each,$(MODULES) $(BROWSER),go vet -tags explore ./...)
	set -e; for tag in $(TAGS); do go vet -tags $$tag ./templates; done

$(LINT):
	GOBIN=$(dir $(LINT)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

lint: $(LINT)
	$(call each,$(MODULES) $(BROWSER),$(LINT) run --build-tags explore ./...)
	set -e; for tag in $(TAGS); do $(LINT) run --build-tags $$tag ./templates; done

conformance:
	cd internal/verify/variants && go test -run TestConformance -matrix

# The parts run two at a time, the longest first.
VERIFY := $(addprefix verify-,explorer stress conformance model stress-race flow queues ctl)
.PHONY: $(VERIFY)

verify:
	$(MAKE) -j2 $(VERIFY)

verify-explorer:
	go test -count=1 -timeout 0 ./internal/verify/explore -bound 2 -deeper 10000

verify-stress:
	go test -count=1 -timeout 0 ./internal/verify/variants -run TestStress -stress 200000000

verify-conformance:
	go test -count=20 -race -timeout 0 ./internal/verify/variants -run TestConformance

verify-model:
	go test -count=1 -timeout 0 ./internal/verify/variants -run 'Model|SortedList' -rapid.checks 10000

verify-stress-race:
	go test -count=1 -race -timeout 0 ./internal/verify/variants -run TestStress -stress 10000000

verify-flow:
	go test -count=1 -timeout 0 ./internal/verify/flow -run 'Model|TestStress' -seeds 1000 -stress 10000000
	go test -count=1 -race -timeout 0 ./internal/verify/flow -run TestStress -stress 500000

verify-queues:
	go test -count=1 ./executor/queue -seeds 100

verify-ctl:
	go test -count=1 ./internal/ctl -deep

mutants:
	go run ./internal/verify/mutants

bench:
	cd bench && go run . -row '$(ROW)' $(BENCH_FLAGS)
