package upload

import (
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

const otherWays = "Send the content as text, or call again with no content for an upload link."

// atPath returns the file at a path, or the files directly in a folder. A
// relative path is tried in each import folder.
func (s *Service) atPath(call *verb.Call, name string) ([]verb.File, error) {
	if !call.Local {
		return nil, fault.Forbidden("path_not_allowed", "A path can be read only over stdio, inside ASSAY_IMPORT_DIRS. %s", otherWays).At("path")
	}
	if len(s.importDirs) == 0 {
		return nil, fault.Forbidden("path_not_allowed", "No folder is open for reading: ASSAY_IMPORT_DIRS is not set. %s", otherWays).At("path")
	}
	inside := false
	for _, dir := range s.importDirs {
		relative := name
		if filepath.IsAbs(name) {
			relative, _ = filepath.Rel(dir, name) // On failure it is empty, which is not local.
		}
		if !filepath.IsLocal(relative) {
			continue
		}
		inside = true
		if files, err := list(dir, path.Clean(filepath.ToSlash(relative))); len(files) > 0 || fault.Code(err) == ErrTooLarge.Type {
			return files, err
		}
	}
	folders := strings.Join(s.importDirs, ", ")
	if inside {
		return nil, fault.NotFound("There is no readable file at %s in ASSAY_IMPORT_DIRS (%s).", fault.Quote(name), folders).At("path")
	}
	return nil, fault.Forbidden("path_not_allowed", "%s is outside ASSAY_IMPORT_DIRS (%s). %s", fault.Quote(name), folders, otherWays).At("path")
}

// list reads through os.Root, so that no link or ".." leads out of dir.
func list(dir, name string) ([]verb.File, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	names := []string{name}
	if info, err := root.Stat(name); err == nil && info.IsDir() {
		entries, err := fs.ReadDir(root.FS(), name)
		if err != nil {
			return nil, err
		}
		names = nil
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), ".") {
				names = append(names, path.Join(name, entry.Name()))
			}
		}
	}
	if len(names) > MaxFiles {
		return nil, ErrTooLarge
	}
	var files []verb.File
	for _, name := range names {
		info, err := root.Stat(name)
		if err != nil {
			return nil, err
		}
		if info.Mode().IsRegular() {
			open := func() (io.ReadCloser, error) { return os.OpenInRoot(dir, name) }
			files = append(files, verb.File{Name: path.Base(name), Size: info.Size(), Open: open})
		}
	}
	return files, nil
}
