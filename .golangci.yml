version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, gocritic, lll, misspell, nilerr, revive, unconvert, unparam]
  settings:
    depguard: # Imports run one way, as docs/architecture.md lays out. The compiler forbids the remaining cycles.
      rules:
        parts:
          files: ["${config-path}/data/**", "${config-path}/layers/**", "${config-path}/internal/**", "!${config-path}/internal/modelfile/**", "!$test"]
          deny:
            - {pkg: github.com/striate/striate/graph, desc: parts know no model}
            - {pkg: github.com/striate/striate/train, desc: parts know no model}
        models:
          files: ["${config-path}/graph/**", "!$test"]
          deny:
            - {pkg: github.com/striate/striate/train, desc: models know no training}
        core:
          files: ["${config-path}/graph/*.go", "${config-path}/graph/probe/**", "${config-path}/graph/export/**", "${config-path}/graph/view/**", "${config-path}/train/*.go", "${config-path}/train/optim/**", "${config-path}/train/experiment/**", "!$test"]
          deny:
            - {pkg: github.com/striate/striate/graph/, desc: this serves every model alike}
    lll: {line-length: 120, tab-width: 4}
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [color, gray, optimize, optimizer, optimizers]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
