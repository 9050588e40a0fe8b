// Command packaging builds a release in dist/release and tries what can run on this machine.
// It needs Go, git, micromamba and npm, and is run from the root of the repository.
package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
)

const (
	distDir    = "dist"
	buildDir   = "dist/build"
	releaseDir = "dist/release"
)

// release is one build of everything that is published.
type release struct {
	// hostOnly builds for this machine alone, and tagged for the tag at HEAD in place of a snapshot.
	hostOnly, tagged bool
	// address is the repository's, if it has one.
	address string

	tools     string
	version   string
	artifacts []artifact
}

func main() {
	var r release
	flag.BoolVar(&r.hostOnly, "host", false, "build only for this machine, as a quick check")
	flag.BoolVar(&r.tagged, "tagged", false, "build the version that HEAD is tagged with, in place of a snapshot")
	flag.StringVar(&r.address, "repository", "", "the repository's address on GitHub, if not that of the remote origin")
	flag.Parse()
	log.SetFlags(0)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := r.make(ctx)
	stop()
	if err != nil {
		log.Fatal("packaging: ", err)
	}
	log.Printf("Assay %s is in %s.", r.version, releaseDir)
}

func (r *release) make(ctx context.Context) error {
	if _, err := os.Stat(goreleaserConfig); err != nil {
		return fmt.Errorf("run this from the root of the repository: %w", err)
	}
	if err := os.RemoveAll(distDir); err != nil {
		return err
	}
	if err := os.MkdirAll(releaseDir, 0o755); err != nil {
		return err
	}
	for _, step := range []struct {
		name string
		do   func(context.Context) error
	}{
		{"install the tools", r.installTools},
		{"gather the licences", r.writeLicences},
		{"build the archives", r.buildArchives},
		{"pack the bundle", r.packBundle},
		{"describe it for the MCP registry", r.writeRegistryEntry},
		{"write the checksums", r.writeChecksums},
		{"try the archives", r.tryArchives},
		{"try the bundle", r.tryBundle},
		{"try an install from a git URL", r.tryClone},
	} {
		log.Println("--", step.name)
		if err := step.do(ctx); err != nil {
			return fmt.Errorf("%s: %w", step.name, err)
		}
	}
	return nil
}

// writeChecksums lists every file of the release as sha256sum does.
func (r *release) writeChecksums(context.Context) error {
	files, err := os.ReadDir(releaseDir)
	if err != nil {
		return err
	}
	var list bytes.Buffer
	for _, file := range files {
		sum, err := checksum(filepath.Join(releaseDir, file.Name()))
		if err != nil {
			return err
		}
		fmt.Fprintf(&list, "%s  %s\n", sum, file.Name())
	}
	return os.WriteFile(filepath.Join(releaseDir, "checksums.txt"), list.Bytes(), 0o644)
}

func checksum(path string) (string, error) {
	data, err := os.ReadFile(path)
	return fmt.Sprintf("%x", sha256.Sum256(data)), err
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// output runs a command and returns what it printed. A failure carries all that it said.
func output(cmd *exec.Cmd) (string, error) {
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", cmd, err, out, &complaints)
	}
	return strings.TrimSpace(string(out)), nil
}

func run(ctx context.Context, program string, args ...string) error {
	_, err := output(exec.CommandContext(ctx, program, args...))
	return err
}
