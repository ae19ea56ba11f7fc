version: 2
project_name: converge-gate

before:
  hooks:
    # Not under dist/, which must be empty when the build starts.
    - go run ./internal/tools/clidoc .generated

builds:
  - main: ./cmd/converge-gate
    env: [CGO_ENABLED=0]
    targets:
      - linux_amd64_v1
      - linux_arm64
      - darwin_amd64_v1
      - darwin_arm64
      - windows_amd64_v1
      - windows_arm64
    flags: [-trimpath, -buildvcs=true]
    # Go stamps the commit, and whether the tree was clean, under -buildvcs.
    ldflags:
      - -s -w
      - -X {{ .ModulePath }}/internal/reading.buildVersion=v{{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README*
      - docs
      - src: .generated/man/*
        dst: man
      - src: .generated/completions/*
        dst: completions

checksum:
  name_template: checksums.txt

changelog:
  use: git

release:
  draft: true
  prerelease: auto
