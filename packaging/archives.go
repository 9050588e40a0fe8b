package main

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
)

const goreleaserConfig = ".goreleaser.yaml"

// artifact is an entry of GoReleaser's artifacts.json.
type artifact struct {
	Name, Path, Type, Goos, Goarch string
}

var targetList = regexp.MustCompile(`targets: \[.*\]`)

func (r *release) buildArchives(ctx context.Context) error {
	config, err := os.ReadFile(goreleaserConfig)
	if err != nil {
		return err
	}
	if r.hostOnly {
		// GoReleaser's own flag for this is in its paid edition.
		config = targetList.ReplaceAll(config, []byte("targets: ["+runtime.GOOS+"_"+runtime.GOARCH+"]"))
	}
	configPath := filepath.Join(distDir, "goreleaser.yaml")
	if err := os.WriteFile(configPath, config, 0o644); err != nil {
		return err
	}
	args := []string{"release", "--config", configPath, "--timeout", "2h"}
	if !r.tagged {
		args = append(args, "--snapshot")
	}
	if err := run(ctx, filepath.Join(r.tools, "bin", "goreleaser"), args...); err != nil {
		return err
	}

	var metadata struct{ Version string }
	if err := readJSON(filepath.Join(buildDir, "metadata.json"), &metadata); err != nil {
		return err
	}
	r.version = metadata.Version
	if err := readJSON(filepath.Join(buildDir, "artifacts.json"), &r.artifacts); err != nil {
		return err
	}
	for _, a := range r.artifacts {
		if a.Type == "Archive" {
			if err := os.Link(a.Path, filepath.Join(releaseDir, a.Name)); err != nil {
				return err
			}
		}
	}
	return nil
}
