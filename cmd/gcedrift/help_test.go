package main

import (
	"runtime/debug"
	"strings"
	"testing"
)

func TestAdoptsHelpListsEachFlagOnceUnderItsPurpose(t *testing.T) {
	help := gcedrift(t, "", "adopt", "--help").expect(t, 0, "To make the change:\n      --apply ").stdout
	for _, flag := range adoptCommand().Flags {
		if n := strings.Count(help, "\n      --"+flag.Names()[0]+" "); n != 1 {
			t.Errorf("--%s is listed %d times:\n%s", flag.Names()[0], n, help)
		}
	}
}

func TestTheVersionNamesTheCommit(t *testing.T) {
	const commit = "0123456789abcdef0123456789abcdef01234567"
	for _, c := range []struct{ release, module, commit, modified, want string }{
		{"", "(devel)", commit, "false", "devel (commit 0123456789ab)"},
		{"", "v1.2.0+dirty", commit, "true", "v1.2.0+dirty (commit 0123456789ab, with changes)"},
		{"", "v0.0.0-20260302040000-0123456789ab", commit, "false", "v0.0.0-20260302040000-0123456789ab"},
		{"1.2.0", "(devel)", commit, "false", "1.2.0 (commit 0123456789ab)"},
		{"1.2.0", "(devel)", "", "", "1.2.0"},
		{"", "(devel)", "", "", "devel (Go recorded no commit; build in a git clone with -buildvcs=auto to get one)"},
	} {
		settings := []debug.BuildSetting{{Key: "vcs.revision", Value: c.commit}, {Key: "vcs.modified", Value: c.modified}}
		if got := versionOf(c.release, &debug.BuildInfo{Main: debug.Module{Version: c.module}, Settings: settings}); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
