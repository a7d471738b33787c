// Package backend fetches a root's state: from local files and Cloud Storage
// directly, and from every other backend through Terraform. It never writes.
package backend

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"gcedrift/internal/terraform/statedoc"
	"gcedrift/internal/terraform/tfcli"
)

// ErrNoState marks a root and workspace that have never been applied.
var ErrNoState = errors.New("no state")

const defaultWorkspace = "default"

// Source says where a root keeps its state.
type Source struct {
	Dir       string
	DataDir   string
	Workspace string
	// Unit is the folder of the Terragrunt unit that Dir is the working copy of, or "".
	Unit string
	// Config is nil for the backend that the root is initialised for.
	Config []string
	// Type is the backend's type; "" is local.
	Type     string
	Settings map[string]string
	// Override replaces the backend: a file, "-" for Stdin, or gs://BUCKET/OBJECT.
	Override string
	Stdin    io.Reader
	// TerraformBin and OpenTofu choose the program, as tfcli.Find does.
	TerraformBin string
	OpenTofu     bool
	// Environ is nil for this process's environment.
	Environ []string
}

// Read returns the state in UTF-8, and words for where it came from.
func Read(ctx context.Context, source Source) (data []byte, origin string, err error) {
	if source.Override != "" {
		data, origin, err = source.readOverride(ctx)
	} else {
		data, origin, err = source.readBackend(ctx)
	}
	// Only a byte-order mark calls for a copy.
	if err == nil && len(data) > 0 && data[0] >= utf8.RuneSelf {
		// PowerShell redirects into UTF-16.
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err == nil && len(statedoc.Trim(data)) == 0 {
		err = source.noState(origin)
	}
	return data, origin, err
}

func (s Source) noState(origin string) error {
	if s.Override != "" {
		return fmt.Errorf("%w in %s, which --state names; pass the output of `terraform state pull`", ErrNoState, origin)
	}
	return fmt.Errorf("%w for the workspace %q in %s; run gcedrift where you run `terraform apply`, "+
		"choose another --workspace, or pass --state", ErrNoState, s.workspace(), origin)
}

func (s Source) readOverride(ctx context.Context) ([]byte, string, error) {
	if s.Override == "-" {
		if s.Stdin == nil {
			return nil, "standard input", nil
		}
		data, err := io.ReadAll(s.Stdin)
		return data, "standard input", err
	}
	if rest, ok := strings.CutPrefix(s.Override, "gs://"); ok {
		bucket, object, _ := strings.Cut(rest, "/")
		if bucket == "" || object == "" {
			return nil, s.Override, fmt.Errorf("--state %s: name an object, as in gs://BUCKET/PREFIX/default.tfstate", s.Override)
		}
		if s.Type != "gcs" {
			s.Settings = nil
		}
		return s.download(ctx, bucket, object)
	}
	data, err := os.ReadFile(s.Override)
	if err != nil {
		err = fmt.Errorf("--state: %w", err)
	}
	return data, s.Override, err
}

func (s Source) readBackend(ctx context.Context) (data []byte, origin string, err error) {
	switch {
	case s.isLocal():
		origin = s.localPath()
		if data, err = os.ReadFile(origin); errors.Is(err, os.ErrNotExist) {
			err = nil
		}
	case s.isGCS():
		data, origin, err = s.download(ctx, s.Settings["bucket"], s.prefix()+s.workspace()+stateSuffix)
	default:
		return s.pull(ctx)
	}
	// Only OpenTofu can decrypt its state, which ends with this member.
	if bytes.Contains(data[max(0, len(data)-64):], []byte(`"encryption_version"`)) {
		s.OpenTofu = true
		return s.pull(ctx)
	}
	return data, origin, err
}

func (s Source) pull(ctx context.Context) ([]byte, string, error) {
	origin := "the " + cmp.Or(s.Type, "local") + " backend"
	tool, done, err := s.tool(ctx)
	defer done()
	if err != nil {
		return nil, origin, fmt.Errorf("cannot read %s: %w; or pass --state", origin, err)
	}
	data, err := tool.StatePull(ctx)
	return data, origin, err
}

// Workspaces lists the backend's workspaces in order. The local and gcs
// backends list only those that have a state.
func Workspaces(ctx context.Context, source Source) (names []string, err error) {
	switch {
	case source.Override != "":
		return []string{source.workspace()}, nil
	case source.isLocal():
		names, err = source.localWorkspaces()
	case source.isGCS():
		names, err = source.gcsWorkspaces(ctx)
	default:
		tool, done, failure := source.tool(ctx)
		defer done()
		if err = failure; err == nil {
			names, err = tool.Workspaces(ctx)
		}
	}
	slices.Sort(names)
	return names, err
}

func (s Source) isLocal() bool { return s.Type == "" || s.Type == "local" }

// isGCS leaves a bucket that is not known here for Terraform to find or ask for.
func (s Source) isGCS() bool { return s.Type == "gcs" && s.Settings["bucket"] != "" }

func (s Source) workspace() string { return cmp.Or(s.Workspace, defaultWorkspace) }

// IsCheap reports whether the state is read without Terraform.
func (s Source) IsCheap() bool { return s.isLocal() || s.isGCS() }

// Location is the same for two sources of one state.
func (s Source) Location() string {
	switch {
	case s.Override != "":
		return s.Override
	case s.isLocal():
		return s.localPath()
	case s.isGCS():
		return "gs://" + s.Settings["bucket"] + "/" + s.prefix() + s.workspace() + stateSuffix
	}
	return fmt.Sprint(s.Type, s.Settings, s.workspace())
}

// tool reaches the backend. done removes what that took, also after an error.
func (s Source) tool(ctx context.Context) (tool tfcli.Tool, done func(), err error) {
	tool, err = tfcli.In(cmp.Or(s.Unit, s.Dir), s.TerraformBin, s.OpenTofu)
	tool.DataDir, tool.Workspace, tool.Environ = s.DataDir, s.Workspace, s.Environ
	if err != nil || s.Config == nil {
		return tool, func() {}, err
	}
	dir, err := os.MkdirTemp("", "gcedrift-backend-")
	if err == nil {
		tool, err = tool.ForBackend(ctx, dir, s.Config)
	}
	return tool, func() { _ = os.RemoveAll(dir) }, err
}

// inDir resolves a path as Terraform does, which runs in the root.
func (s Source) inDir(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Dir, path)
}

func (s Source) workspaceDir() string {
	return s.inDir(cmp.Or(s.Settings["workspace_dir"], "terraform.tfstate.d"))
}

func (s Source) localPath() string {
	if s.workspace() == defaultWorkspace {
		return s.inDir(cmp.Or(s.Settings["path"], "terraform.tfstate"))
	}
	return filepath.Join(s.workspaceDir(), s.Workspace, "terraform.tfstate")
}

func (s Source) localWorkspaces() ([]string, error) {
	entries, err := os.ReadDir(s.workspaceDir())
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	names := []string{defaultWorkspace}
	for _, entry := range entries {
		if entry.Name() != defaultWorkspace {
			names = append(names, entry.Name())
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		s.Workspace = name
		info, err := os.Stat(s.localPath())
		return err != nil || info.Size() == 0
	}), nil
}
