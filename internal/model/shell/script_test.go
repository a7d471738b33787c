package shell

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestAScriptKeepsTextAsTextAndStopsAtAnError(t *testing.T) {
	const odd = "it's $(exit 3)\necho no"
	dir := filepath.Join(t.TempDir(), odd)
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	s := NewScript(odd)
	s.Enter(Folder{Path: dir})
	s.Export("WORD", odd)
	s.Paragraph(`sh -c 'printf "%s|%s" "${PWD##*/}" "$WORD"'`, "false", "echo too far")
	out, err := exec.Command("sh", "-c", s.String()).CombinedOutput()
	if err == nil || string(out) != odd+"|"+odd {
		t.Errorf("got %q and %v from:\n%s", out, err, s)
	}
}
