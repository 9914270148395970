version: "2"
linters:
  default: standard
  exclusions:
    presets:
      - std-error-handling
    rules:
      # The fields of a type under test are set through reflection, and read by contracts.
      - linters: [unused]
        path: _test\.go$
        text: "^field \\S+ is unused"
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
