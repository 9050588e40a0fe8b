package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// condaPackages come from conda-forge. The last two are wanted only for their licence texts:
// go-pdfium embeds PDFium, built by Emscripten, and carries the licences of neither.
var condaPackages = []string{"goreleaser=2.11.2", "pypdfium2=5.13.0", "emscripten=4.0.9"}

// mcpb is the bundle format's own tool, at the version in package-lock.json.
const mcpb = "packaging/node_modules/.bin/mcpb"

// installTools keeps the conda packages in the user's cache, in a folder named after them.
func (r *release) installTools(ctx context.Context) error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	r.tools = filepath.Join(cache, "assay-packaging", strings.ReplaceAll(strings.Join(condaPackages, "_"), "=", "-"))
	complete := filepath.Join(r.tools, ".complete")
	if _, err := os.Stat(complete); err != nil {
		if err := os.RemoveAll(r.tools); err != nil {
			return err
		}
		create := []string{"create", "--quiet", "--yes", "--no-deps", "--prefix", r.tools, "--channel", "conda-forge"}
		if err := run(ctx, "micromamba", append(create, condaPackages...)...); err != nil {
			return err
		}
		if err := os.WriteFile(complete, nil, 0o644); err != nil {
			return err
		}
	}
	return run(ctx, "npm", "ci", "--prefix", "packaging", "--no-audit", "--no-fund", "--ignore-scripts")
}
