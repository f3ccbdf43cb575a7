version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam]
  settings:
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [color, gray, optimize, optimizer, optimizers]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
