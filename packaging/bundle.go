package main

import (
	"context"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
)

type object = map[string]any

// bundled lists the programs in the Claude Desktop bundle. Its manifest cannot choose by
// processor: macOS gets a program for both, and Windows on Arm emulates amd64.
var bundled = []struct{ goos, goarch, platform, file string }{
	{"darwin", "all", "darwin", "server/macos/assay"},
	{"windows", "amd64", "win32", "server/windows/assay.exe"},
	{"linux", "amd64", "linux", "server/linux/assay"},
}

func (r *release) bundlePath() string {
	return filepath.Join(releaseDir, "assay_"+r.version+".mcpb")
}

// packBundle completes manifest.json with the version and the programs that were built.
// mcpb validates it before packing.
func (r *release) packBundle(ctx context.Context) error {
	var manifest object
	if err := readJSON("packaging/manifest.json", &manifest); err != nil {
		return err
	}
	server := manifest["server"].(object)
	config := server["mcp_config"].(object)
	files := map[string]string{"LICENSE": "LICENSE", path.Base(licencesFile): licencesFile}
	var platforms []string
	overrides := object{}
	for _, program := range bundled {
		i := slices.IndexFunc(r.artifacts, func(a artifact) bool {
			return a.Type != "Archive" && a.Goos == program.goos && (a.Goarch == program.goarch || r.hostOnly)
		})
		if i < 0 {
			continue
		}
		files[program.file] = r.artifacts[i].Path
		platforms = append(platforms, program.platform)
		server["entry_point"], config["command"] = program.file, "${__dirname}/"+program.file
		overrides[program.platform] = object{"command": config["command"]}
	}
	manifest["version"], manifest["compatibility"], config["platform_overrides"] = r.version, object{"platforms": platforms}, overrides

	dir := filepath.Join(distDir, "bundle")
	for name, source := range files {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755); err != nil {
			return err
		}
		if err := os.Link(source, filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	text, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "manifest.json"), text, 0o644); err != nil {
		return err
	}
	return run(ctx, mcpb, "pack", dir, r.bundlePath())
}
