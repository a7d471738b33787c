package tfcli

import (
	"context"
	"os"
	"path/filepath"

	"gcedrift/internal/terraform/byhand"
)

// ForBackend initialises another data directory for a backend configuration, and returns the
// tool that uses it. The checkout's own stays as it is, and lends its providers and modules.
func (t Tool) ForBackend(ctx context.Context, dataDir string, backendConfig []string) (Tool, error) {
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return t, err
	}
	args := append(byhand.InitArguments(backendConfig), "-no-color", "-input=false")
	for name, flag := range map[string]string{"providers": "-lockfile=readonly", "modules": "-get=false"} {
		installed, link := filepath.Join(t.DataDir, name), filepath.Join(dataDir, name)
		// The checkout may have moved since. Where no link can be made, init installs them.
		if _, err := os.Readlink(link); err == nil {
			_ = os.Remove(link)
		}
		if _, err := os.Stat(installed); err == nil && os.Symlink(installed, link) == nil {
			args = append(args, flag)
		}
	}
	t.DataDir = dataDir
	_, err := t.run(ctx, nil, args...)
	return t, err
}
