version: "2"
run:
  build-tags:
    - browser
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
    - unconvert
    - unparam
    - usetesting
  settings:
    # The layers of docs/contributing/architecture.md. Each rule denies the project's own
    # packages, but for those that it allows.
    depguard:
      rules:
        model:
          list-mode: lax
          files: ["**/internal/model/**", "!$test"]
          allow: [gcedrift/internal/model]
          deny: &layer
            - {pkg: gcedrift, desc: "it lies in a later layer; see docs/contributing/architecture.md"}
        resource:
          list-mode: lax
          files: ["**/internal/resource/**", "!$test"]
          allow: [gcedrift/internal/model, gcedrift/internal/resource]
          deny: *layer
        terraform:
          list-mode: lax
          files: ["**/internal/terraform/**", "!$test"]
          allow: [gcedrift/internal/model, gcedrift/internal/resource, gcedrift/internal/terraform, gcedrift/hclgen]
          deny: *layer
        drift:
          list-mode: lax
          files: ["**/internal/drift/**", "!$test"]
          allow: [gcedrift/internal/model, gcedrift/internal/resource, gcedrift/internal/terraform/config, gcedrift/internal/terraform/eval]
          deny: *layer
        load:
          list-mode: lax
          files: ["**/internal/load/**", "!$test"]
          allow:
            [gcedrift/internal/model, gcedrift/internal/resource, gcedrift/internal/terraform, gcedrift/internal/drift,
            gcedrift/internal/load, gcedrift/gcpclient, gcedrift/statefile]
          deny: *layer
        fix:
          list-mode: lax
          files: ["**/internal/fix/**", "!$test"]
          allow:
            [gcedrift/internal/model, gcedrift/internal/resource, gcedrift/internal/terraform, gcedrift/internal/drift,
            gcedrift/internal/fix, gcedrift/hclgen]
          deny: *layer
        apply:
          list-mode: lax
          files: ["**/internal/apply/**", "!$test"]
          allow:
            [gcedrift/internal/model, gcedrift/internal/resource, gcedrift/internal/terraform, gcedrift/internal/apply,
            gcedrift/statefile]
          deny: *layer
        middle:
          list-mode: lax
          files:
            ["**/internal/resource/**", "**/internal/drift/**", "**/internal/fix/**", "**/internal/ops/revert/**",
            "**/internal/ops/runbook/**", "!$test"]
          deny:
            - {pkg: net/http, desc: the middle takes values and returns values}
            - {pkg: os/exec, desc: the middle takes values and returns values}
            - {pkg: gcedrift/gcpclient, desc: the middle takes values and returns values}
            - {pkg: gcedrift/internal/load, desc: the middle takes values and returns values}
            - {pkg: gcedrift/internal/apply, desc: the middle takes values and returns values}
            - {pkg: gcedrift/internal/terraform/tfcli, desc: the middle takes values and returns values}
        product:
          list-mode: lax
          files: ["!**/internal/testing/**", "!$test"]
          deny:
            - {pkg: gcedrift/internal/testing, desc: it is for tests only}
        simulator:
          list-mode: strict
          files: ["**/internal/testing/gcesim/**", "!$test"]
          allow: [$gostd]
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
