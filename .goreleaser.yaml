# `go run ./packaging` gathers the licences, runs this, and adds the bundle. See docs/installing.md.
version: 2
project_name: assay
dist: dist/build

snapshot:
  version_template: "{{ incminor .Version }}-snapshot"

builds:
  - main: ./cmd/assay
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X assay/internal/app.Version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]

# The bundle chooses a program by system alone, so its macOS one holds both processors.
universal_binaries:
  - id: universal
    ids: [assay]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - ids: [assay]
    wrap_in_directory: true
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - "{CHANGELOG,README,SECURITY}.md"
      - docs/*.{md,json,png}
      - examples/*.{md,json,yaml}
      - deploy/{assay.service,nginx.conf}
      - src: dist/THIRD_PARTY_LICENSES.txt
        strip_parent: true

# The checksums also cover the bundle, which is made afterwards.
checksum:
  disable: true

changelog:
  disable: true

release:
  disable: true
