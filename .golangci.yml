version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, intrange, misspell, nolintlint, revive, unconvert, usestdlibvars]
  settings:
    errcheck:
      # A pool's Close cannot fail; it returns an error to be an io.Closer.
      exclude-functions:
        - (*github.com/poolgen/poolgen/pools.FixedPool).Close
        - (*github.com/poolgen/poolgen/pools.CachedPool).Close
        - (*github.com/poolgen/poolgen/pools.ScheduledPool).Close
        - (*github.com/poolgen/poolgen/examples/tour.Parser).Close
        - (*github.com/poolgen/poolgen/examples/tour.Pager).Close
  exclusions:
    rules:
      # The shims' names are documented by the packages that they stand in for.
      - {path: internal/verify/explore/shim/, linters: [revive], text: "^exported:"}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
