version: "2"

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        # It returns the refusal that it has just asserted.
        - (*assay/internal/apptest.Client).Refused
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Imports point down the layout: app, surface, trading, research,
      # documents, engine, extract, platform. Tests may wire the whole product.
      rules:
        surface:
          files: ["**/internal/surface/**", "!$test"]
          deny:
            - { pkg: assay/internal/app, desc: app wires the surfaces }
            - { pkg: database/sql, desc: surfaces translate and never query }
        trading:
          files: ["**/internal/trading/**", "!$test", "!**/tradingtest/**"]
          deny:
            - { pkg: assay/internal/app, desc: imports point down }
            - { pkg: assay/internal/surface, desc: imports point down }
        research:
          files: ["**/internal/research/**", "!$test", "!**/skilltest/**"]
          deny:
            - { pkg: assay/internal/app, desc: imports point down }
            - { pkg: assay/internal/surface, desc: imports point down }
            - { pkg: assay/internal/trading, desc: imports point down }
        documents:
          files: ["**/internal/documents/**", "!$test"]
          deny:
            - { pkg: assay/internal/app, desc: imports point down }
            - { pkg: assay/internal/surface, desc: imports point down }
            - { pkg: assay/internal/trading, desc: imports point down }
            - { pkg: assay/internal/research, desc: imports point down }
        pure:
          files: ["**/internal/engine/**", "**/internal/extract/**", "!$test"]
          list-mode: lax
          allow:
            - assay/internal/engine
            - assay/internal/extract
            - assay/internal/platform/fault
            - assay/internal/platform/lazy
          deny:
            - { pkg: assay/internal, desc: "engine and extract import only each other, fault and lazy" }
            - { pkg: database/sql, desc: engine and extract are pure }
            - { pkg: net, desc: engine and extract are pure }
            - { pkg: os, desc: engine and extract are pure }
        extract:
          files: ["**/internal/extract/**", "!$test"]
          deny:
            - { pkg: assay/internal/engine, desc: imports point down }
        platform:
          files: ["**/internal/platform/**", "!$test"]
          list-mode: lax
          allow:
            - assay/internal/platform
            - assay/internal/testenv
          deny:
            - { pkg: assay/internal, desc: platform imports only platform }
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt
