package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"

	"github.com/google/jsonschema-go/jsonschema"
)

//go:embed server.json
var entryTemplate string

// registryModule is the MCP registry's own source, which holds its published schemas.
const registryModule = "github.com/modelcontextprotocol/registry@v1.8.0"

// gitHubAddress matches a repository's HTTPS and SSH addresses.
var gitHubAddress = regexp.MustCompile(`^(?:(?:https|ssh)://)?(?:[^@/]+@)?github\.com[:/]([\w-]+)/([\w.-]+?)(?:\.git)?/?$`)

// writeRegistryEntry fills in server.json and validates it. The entry names the bundle's
// download address, so without a repository on GitHub it is only validated.
func (r *release) writeRegistryEntry(ctx context.Context) error {
	address := r.address
	if address == "" {
		address, _ = output(exec.CommandContext(ctx, "git", "remote", "get-url", "origin"))
	}
	sum, err := checksum(r.bundlePath())
	if err != nil {
		return err
	}
	values := map[string]string{"OWNER": "OWNER", "REPOSITORY": "REPOSITORY", "VERSION": r.version, "BUNDLE": filepath.Base(r.bundlePath()), "BUNDLE_SHA256": sum}
	home := gitHubAddress.FindStringSubmatch(address)
	if home != nil {
		values["OWNER"], values["REPOSITORY"] = home[1], home[2]
	} else if r.address != "" {
		return fmt.Errorf("%s is not a repository on GitHub", r.address)
	}
	entry := registryEntry(values)
	if err := validateEntry(ctx, entry); err != nil {
		return err
	}
	if home == nil {
		log.Println("   server.json is valid, but is left out: the remote origin is not on GitHub, and -repository is not given.")
		return nil
	}
	return os.WriteFile(filepath.Join(releaseDir, "server.json"), entry, 0o644)
}

var placeholder = regexp.MustCompile(`\$\{\w+\}`)

func registryEntry(values map[string]string) []byte {
	return []byte(placeholder.ReplaceAllStringFunc(entryTemplate, func(name string) string { return values[name[2:len(name)-1]] }))
}

// validateEntry checks an entry against the schema that it names.
func validateEntry(ctx context.Context, entry []byte) error {
	download := exec.CommandContext(ctx, "go", "mod", "download", "-json", registryModule)
	download.Dir = os.TempDir() // Inside the module, the download would be added to go.sum.
	downloaded, err := output(download)
	if err != nil {
		return err
	}
	var module struct{ Dir string }
	if err := json.Unmarshal([]byte(downloaded), &module); err != nil {
		return err
	}
	var fields object
	if err := json.Unmarshal(entry, &fields); err != nil {
		return err
	}
	date := path.Base(path.Dir(fmt.Sprint(fields["$schema"])))
	var schema jsonschema.Schema
	if err := readJSON(filepath.Join(module.Dir, "internal/validators/schemas", date+".json"), &schema); err != nil {
		return err
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return err
	}
	return resolved.Validate(fields)
}
