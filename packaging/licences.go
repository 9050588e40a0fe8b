package main

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const licencesFile = "dist/THIRD_PARTY_LICENSES.txt"

const licencesPreface = `Assay includes the works below, each under its own licence.

The source of each Go module, unmodified, is available with "go mod download PATH@VERSION".
That includes those under the Mozilla Public License 2.0, and the Public Suffix List in
golang.org/x/net, which is under that licence too. SQLite is in the public domain.

This software is based in part on the work of the Independent JPEG Group and of the FreeType Team.
`

// works maps the name of each included work to the files that hold its licences.
type works map[string][]string

func (r *release) writeLicences(ctx context.Context) error {
	all, err := linkedModules(ctx, "./cmd/assay")
	if err != nil {
		return err
	}
	goroot, err := output(exec.CommandContext(ctx, "go", "env", "GOROOT"))
	if err != nil {
		return err
	}
	pdfium := filepath.Join(r.tools, "lib/python*/site-packages/pypdfium2-*/licenses/BUILD_LICENSES")
	emscripten := filepath.Join(r.tools, "lib/emscripten-*")
	for name, pattern := range map[string]string{
		"Go":                               filepath.Join(goroot, "LICENSE"),
		"uPlot":                            "internal/surface/console/assets/uplot-LICENSE.txt",
		"PDFium, and what it bundles":      filepath.Join(pdfium, "*.*"),
		"PDFium's runtime: Emscripten":     filepath.Join(emscripten, "LICENSE"),
		"PDFium's runtime: musl":           filepath.Join(emscripten, "system/lib/libc/musl/COPYRIGHT"),
		"PDFium's runtime: LLVM libraries": filepath.Join(emscripten, "system/lib/libcxx/LICENSE.TXT"),
	} {
		// A Python folder may be linked under two names, so one of each file is kept.
		found, _ := filepath.Glob(pattern)
		slices.SortFunc(found, func(a, b string) int { return strings.Compare(filepath.Base(a), filepath.Base(b)) })
		all[name] = slices.CompactFunc(found, func(a, b string) bool { return filepath.Base(a) == filepath.Base(b) })
	}
	text, err := all.text()
	if err != nil {
		return err
	}
	return os.WriteFile(licencesFile, text, 0o644)
}

// linkedModules finds the licences of every other module that a program links on any system.
// A package can have a licence of its own, so each folder up to its module's is read.
func linkedModules(ctx context.Context, program string) (works, error) {
	const format = "{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}"
	found, seen := works{}, map[string]bool{}
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, processor := range []string{"amd64", "arm64"} {
			list := exec.CommandContext(ctx, "go", "list", "-deps", "-f", format, program)
			list.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor)
			packages, err := output(list)
			if err != nil {
				return nil, err
			}
			for line := range strings.Lines(packages) {
				fields := strings.Split(strings.TrimSpace(line), "\t")
				module, root := fields[0], fields[1]
				for dir := fields[2]; len(dir) >= len(root) && !seen[dir]; dir = filepath.Dir(dir) {
					seen[dir] = true
					found[module] = append(found[module], licencesIn(dir)...)
				}
			}
		}
	}
	return found, nil
}

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents|third_party_licenses)`)

// licencesIn returns a folder's licence files, and those in a folder that is named for licences.
func licencesIn(dir string) (files []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case !licenceName.MatchString(entry.Name()) || filepath.Ext(path) == ".go":
		case entry.IsDir():
			inside, _ := filepath.Glob(filepath.Join(path, "*"))
			files = append(files, inside...)
		default:
			files = append(files, path)
		}
	}
	return files
}

// text joins the licences. It fails for a work that has none, which must not be shipped.
func (w works) text() ([]byte, error) {
	out := bytes.NewBufferString(licencesPreface)
	rule := strings.Repeat("=", 80)
	for _, name := range slices.Sorted(maps.Keys(w)) {
		if len(w[name]) == 0 {
			return nil, fmt.Errorf("no licence was found for %s", name)
		}
		for _, path := range w[name] {
			licence, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(out, "\n%s\n%s: %s\n%[1]s\n\n%[4]s\n", rule, name, filepath.Base(path), bytes.TrimSpace(licence))
		}
	}
	return out.Bytes(), nil
}
