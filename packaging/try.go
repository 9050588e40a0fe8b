package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxTrial bounds the trial of one program, which is slow under emulation.
const maxTrial = 10 * time.Minute

// emulators run Linux programs that were built for another processor.
var emulators = map[string]string{"arm64": "qemu-aarch64", "amd64": "qemu-x86_64"}

// elsewhere gives do an empty folder outside the checkout.
func elsewhere(do func(dir string) error) error {
	dir, err := os.MkdirTemp("", "assay-release-")
	if err != nil {
		return err
	}
	return errors.Join(do(dir), os.RemoveAll(dir))
}

func (r *release) tryArchives(ctx context.Context) error {
	for _, a := range r.artifacts {
		if a.Type != "Archive" {
			continue
		}
		var emulator []string
		if a.Goarch != runtime.GOARCH {
			emulator = []string{emulators[a.Goarch]}
		}
		if _, err := exec.LookPath(emulators[a.Goarch]); a.Goos != runtime.GOOS || emulator != nil && err != nil {
			log.Println("   not run:", a.Name)
			continue
		}
		if err := elsewhere(func(dir string) error {
			if err := run(ctx, "tar", "-xzf", a.Path, "-C", dir, "--strip-components", "1"); err != nil {
				return err
			}
			for _, name := range []string{"LICENSE", filepath.Base(licencesFile), "README.md", "docs/installing.md", "examples/rotation.json"} {
				if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
					return err
				}
			}
			return installed{home: dir, command: append(emulator, filepath.Join(dir, "assay"))}.try(ctx, r.version)
		}); err != nil {
			return fmt.Errorf("%s: %w", a.Name, err)
		}
		log.Println("   ran:", a.Name)
	}
	return nil
}

// tryBundle starts the bundle as its manifest tells a client to, with the settings at their defaults.
func (r *release) tryBundle(ctx context.Context) error {
	return elsewhere(func(dir string) error {
		if err := run(ctx, mcpb, "unpack", r.bundlePath(), dir); err != nil {
			return err
		}
		var manifest struct {
			Server struct {
				Config struct {
					Args      []string
					Env       map[string]string
					Platforms map[string]struct{ Command string } `json:"platform_overrides"`
				} `json:"mcp_config"`
			}
			Settings map[string]struct{ Default string } `json:"user_config"`
		}
		if err := readJSON(filepath.Join(dir, "manifest.json"), &manifest); err != nil {
			return err
		}
		variables := []string{"${__dirname}", dir}
		for name, setting := range manifest.Settings {
			variables = append(variables, "${user_config."+name+"}", setting.Default)
		}
		fill, config := strings.NewReplacer(variables...).Replace, manifest.Server.Config
		program := installed{home: dir, command: []string{fill(config.Platforms[runtime.GOOS].Command)}}
		for name, value := range config.Env {
			program.env = append(program.env, name+"="+fill(value))
		}
		if err := program.answersClient(ctx, config.Args); err != nil {
			return err
		}
		return program.try(ctx, r.version)
	})
}

// tryClone installs what is committed, and so finds a file that was never added.
func (r *release) tryClone(ctx context.Context) error {
	return elsewhere(func(dir string) error {
		root, err := os.Getwd()
		if err != nil {
			return err
		}
		clone := filepath.Join(dir, "source")
		if err := run(ctx, "git", "clone", "--quiet", "--depth", "1", "file://"+root, clone); err != nil {
			return err
		}
		// These are the archives' flags, so that their compiled packages are reused.
		install := exec.CommandContext(ctx, "go", "install", "-trimpath", "./cmd/assay")
		install.Dir, install.Env = clone, append(os.Environ(), "GOBIN="+dir, "CGO_ENABLED=0")
		if _, err := output(install); err != nil {
			return err
		}
		if err := os.RemoveAll(clone); err != nil {
			return err
		}
		return installed{home: dir, command: []string{filepath.Join(dir, "assay")}}.try(ctx, "")
	})
}

// installed is a copy of Assay that runs with a home folder of its own and none of this process's settings.
type installed struct {
	home         string
	command, env []string
}

func (p installed) with(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, p.command[0], slices.Concat(p.command[1:], args)...)
	cmd.Dir, cmd.Env = p.home, append([]string{"HOME=" + p.home, "TMPDIR=" + p.home, "ASSAY_OFFLINE=true"}, p.env...)
	return cmd
}

// try checks the program's version, runs the demo and opens the console.
func (p installed) try(ctx context.Context, version string) error {
	ctx, cancel := context.WithTimeout(ctx, maxTrial)
	defer cancel()
	for command, want := range map[string]string{"version": "assay " + version, "demo": "Verified"} {
		out, err := output(p.with(ctx, command))
		if err != nil {
			return err
		}
		if !strings.Contains(out, want) {
			return fmt.Errorf("assay %s did not print %q:\n%s", command, want, out)
		}
	}
	return p.servesConsole(ctx)
}

var (
	setUpLink = regexp.MustCompile(`(http://\S+?)/set-up/\S+`)
	assetPath = regexp.MustCompile(`(?:href|src)="(/assets/[^"]+)"`)
)

// servesConsole follows the link that a first start prints, and loads what that page needs.
func (p installed) servesConsole(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	server := p.with(ctx, "serve", "--addr", "127.0.0.1:0")
	printed, err := server.StdoutPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	defer func() {
		stop()
		_ = server.Wait() // It was killed.
	}()
	var link []string
	for lines := bufio.NewScanner(printed); link == nil && lines.Scan(); {
		link = setUpLink.FindStringSubmatch(lines.Text())
	}
	if link == nil {
		return errors.New("assay serve printed no link to the console")
	}
	page, err := get(ctx, link[0])
	if err != nil {
		return err
	}
	assets := assetPath.FindAllStringSubmatch(page, -1)
	if assets == nil || !strings.Contains(page, `type="password"`) {
		return fmt.Errorf("the console's link does not lead to its set-up page:\n%s", page)
	}
	for _, asset := range assets {
		if _, err := get(ctx, link[1]+asset[1]); err != nil {
			return err
		}
	}
	return nil
}

func get(ctx context.Context, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("GET %s: %s", url, response.Status)
	}
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

// answersClient calls a tool over stdio.
func (p installed) answersClient(ctx context.Context, args []string) error {
	ctx, cancel := context.WithTimeout(ctx, maxTrial)
	defer cancel()
	client := mcp.NewClient(&mcp.Implementation{Name: "assay-packaging"}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: p.with(ctx, args...)}, nil)
	if err != nil {
		return err
	}
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "session_context", Arguments: object{"prompt": "Look around"}})
	if err == nil && result.IsError {
		err = fmt.Errorf("session_context was refused: %v", result.Content[0])
	}
	return errors.Join(err, session.Close())
}
