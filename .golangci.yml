version: "2"
linters:
  default: standard
  enable: [depguard]
  settings:
    # Imports run one way, as docs/architecture.md sets out. Each rule denies the later stages.
    depguard:
      rules:
        project:
          list-mode: lax
          files: ["**/analyzer/internal/project/**", "!**/analyzer/internal/project/settings/**", "!$test"]
          allow:
            - github.com/tenantvet/tenantvet/analyzer/internal/output/finding
          deny:
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/exec
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/models
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/authz
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/rules
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/engine
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/output
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/replay
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/vethost
        golang:
          list-mode: lax
          files: ["**/analyzer/internal/golang/**", "!$test"]
          allow:
            - github.com/tenantvet/tenantvet/analyzer/internal/output/finding
          deny:
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/sql
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/exec
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/models
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/authz
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/rules
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/engine
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/output
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/replay
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/vethost
        sql:
          list-mode: lax
          files: ["**/analyzer/internal/sql/**", "!**/analyzer/internal/sql/statement/**", "!$test"]
          allow:
            - github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions
          deny:
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/golang
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/exec
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/models
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/authz
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/rules
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/engine
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/output
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/replay
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/vethost
        exec:
          list-mode: lax
          files: ["**/analyzer/internal/exec/**", "**/analyzer/internal/sql/statement/**", "!**/analyzer/internal/exec/driver/**", "!$test"]
          allow:
            - github.com/tenantvet/tenantvet/analyzer/internal/output/finding
            - github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions
          deny:
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/exec/driver
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/models
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/authz
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/rules
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/engine
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/output
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/replay
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/vethost
        models:
          list-mode: lax
          files: ["**/analyzer/internal/models/**", "!$test"]
          deny:
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/exec/driver
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/authz
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/rules
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/engine
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/output
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/replay
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/vethost
        authz:
          list-mode: lax
          files: ["**/analyzer/internal/authz/**", "!$test"]
          allow:
            - github.com/tenantvet/tenantvet/analyzer/internal/output/finding
          deny:
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/exec/driver
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/rules
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/engine
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/output
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/replay
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/vethost
        driver:
          list-mode: lax
          files: ["**/analyzer/internal/exec/driver/**", "!$test"]
          allow:
            - github.com/tenantvet/tenantvet/analyzer/internal/output/finding
          deny:
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/rules
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/engine
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/output
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/replay
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/vethost
        rules:
          list-mode: lax
          files: ["**/analyzer/internal/rules/**", "!$test"]
          allow:
            - github.com/tenantvet/tenantvet/analyzer/internal/output/finding
          deny:
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/exec/driver
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/models
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/engine
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/output
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/replay
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/vethost
        engine:
          list-mode: lax
          files: ["**/analyzer/internal/engine/**", "!$test"]
          allow:
            - github.com/tenantvet/tenantvet/analyzer/internal/output/finding
          deny:
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/output
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/replay
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/vethost
        output:
          list-mode: lax
          files: ["**/analyzer/internal/output/**", "**/analyzer/internal/replay/**", "!$test"]
          deny:
            - pkg: github.com/tenantvet/tenantvet/analyzer/internal/vethost
        parsers:
          list-mode: lax
          files: ["$all", "!**/analyzer/internal/sql/syntax/**", "!$test"]
          deny:
            - pkg: github.com/sqlc-dev
        ssa:
          list-mode: lax
          files: ["$all", "!**/analyzer/internal/golang/ir/**", "!$test"]
          deny:
            - pkg: golang.org/x/tools/go/ssa
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
