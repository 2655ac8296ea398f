version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # avo is meant to be dot-imported, so that a generator reads as assembly.
      - linters: [revive]
        text: dot-imports
        source: github.com/mmcloughlin/avo
formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [elbow]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
