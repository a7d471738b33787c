package schema

import (
	"sync"

	"github.com/hashicorp/go-version"

	"gcedrift/internal/resource/facts"
)

// Version is a release of the Google provider. The zero Version is the newest.
type Version struct{ release *version.Version }

// ParseVersion reads a version as a lock file gives it.
func ParseVersion(text string) (Version, error) {
	release, err := version.NewVersion(text)
	return Version{release}, err
}

// Before reports whether v is older than a release such as "5.12".
func (v Version) Before(release string) bool {
	if v.release == nil {
		return false
	}
	isBefore, isKnown := comparisons.Load(comparison{v.release, release})
	if !isKnown {
		isBefore = v.release.LessThan(version.Must(version.NewVersion(release)))
		comparisons.Store(comparison{v.release, release}, isBefore)
	}
	return isBefore.(bool)
}

type comparison struct {
	own   *version.Version
	other string
}

// comparisons holds the answers of Before, which is asked for each object.
var comparisons sync.Map

// Since reports whether v is that release or a later one.
func (v Version) Since(release string) bool { return !v.Before(release) }

func (v Version) minor() facts.Release {
	if release, err := facts.ParseRelease(v.String()); err == nil {
		return release
	}
	return facts.Newest
}

// String is the release, or "" for the zero Version.
func (v Version) String() string {
	if v.release == nil {
		return ""
	}
	return v.release.String()
}
