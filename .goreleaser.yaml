version: 2
project_name: elbow

before:
  hooks:
    - mkdir -p .completions
    - sh -c 'for shell in bash zsh fish; do go run . completion $shell > .completions/elbow.$shell; done'

builds:
  - env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]

archives:
  - files: [README.md, CHANGELOG.md, LICENSE, docs, { src: loaders/demo/SOURCES.md, dst: docs/demo-data.md }]
    format_overrides:
      - { goos: windows, formats: [zip] }

nfpms:
  - formats: [deb]
    maintainer: The elbow authors
    description: Terminal data explorer for scree plots, KNN tuning and synthetic-data metrics
    license: MIT
    section: science
    contents:
      - { src: LICENSE, dst: /usr/share/doc/elbow/copyright }
      - { src: README.md, dst: /usr/share/doc/elbow/README.md }
      - { src: docs, dst: /usr/share/doc/elbow/docs, type: tree }
      - { src: loaders/demo/SOURCES.md, dst: /usr/share/doc/elbow/demo-data.md }
      - { src: .completions/elbow.bash, dst: /usr/share/bash-completion/completions/elbow }
      - { src: .completions/elbow.zsh, dst: /usr/share/zsh/vendor-completions/_elbow }
      - { src: .completions/elbow.fish, dst: /usr/share/fish/vendor_completions.d/elbow.fish }

changelog:
  disable: true
