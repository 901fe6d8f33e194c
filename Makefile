GOLANGCI_VERSION := 2.12.2
GOLANGCI := $(or $(wildcard .tools/conda/bin/golangci-lint),go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_VERSION))

VERSION ?= 0.1.0
PLATFORMS ?= linux/amd64 linux/arm64 darwin/arm64
DIST ?= dist
CROWD ?= 60
TESTFLAGS ?=

# Building, linting and packaging use one set of flags, and so compile each package once between them.
RELEASE := CGO_ENABLED=0 GOFLAGS="$$GOFLAGS -trimpath"

.PHONY: build run test lint lint-go lint-js format dist clean

build:
	$(RELEASE) go build -o bin/stanchion ./cmd/stanchion

run: build
	bin/stanchion demo --crowd $(CROWD)

# Never cached: go test cannot see that the binary which e2e builds has changed.
test:
	go test -count=1 -vet=off $(TESTFLAGS) ./...

lint: lint-go lint-js

lint-go:
	@unformatted=$$(git ls-files -co --exclude-standard '*.go' | xargs gofmt -l) && test -z "$$unformatted" || \
		{ echo "run make format: $$unformatted"; exit 1; }
	$(RELEASE) go vet ./...
	$(RELEASE) $(GOLANGCI) run

lint-js: node_modules/.package-lock.json
	node_modules/.bin/biome ci --error-on-warnings
	node_modules/.bin/tsc --checkJs

format: node_modules/.package-lock.json
	go fmt ./...
	node_modules/.bin/biome check --write

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund

dist:
	$(RELEASE) bash deploy/package.sh $(VERSION) $(DIST) $(PLATFORMS)

clean:
	rm -rf bin dist
