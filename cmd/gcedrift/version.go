package main

import (
	"cmp"
	"runtime/debug"
	"strings"
)

// release is set by the release build.
var release string

func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = &debug.BuildInfo{}
	}
	return versionOf(release, info)
}

// versionOf adds the commit to a version that does not name it, as a tag does not.
func versionOf(release string, info *debug.BuildInfo) string {
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	name, commit := cmp.Or(release, strings.Trim(info.Main.Version, "()"), "devel"), settings["vcs.revision"]
	switch {
	case commit == "" && name == "devel":
		return "devel (Go recorded no commit; build in a git clone with -buildvcs=auto to get one)"
	case strings.Contains(name, commit[:min(len(commit), 7)]):
		return name
	case settings["vcs.modified"] == "true":
		return name + " (commit " + commit[:min(len(commit), 12)] + ", with changes)"
	}
	return name + " (commit " + commit[:min(len(commit), 12)] + ")"
}
