package shell

import (
	"os/exec"
	"strings"
	"testing"
)

func TestWordsReachTheProgramUnchanged(t *testing.T) {
	words := []string{
		"", "plain", "a b", `vm["a"]`, "it's $HOME `id` $(id)", "two\nlines'", "--zone=a b", "--labels=a=b", "*", "~", "é\x1b[0m",
	}
	script := Comment("a\nexit 3") + "\n" + append(Command{"printf", `%s\0`}, words...).String()
	out, err := exec.CommandContext(t.Context(), "sh", "-c", script).Output()
	if want := strings.Join(words, "\x00") + "\x00"; err != nil || string(out) != want {
		t.Errorf("got %q (%v), want %q", out, err, want)
	}
}
