// Package secret tells which values must reach no report, and compares them
// with the digests that stand for them in a snapshot.
package secret

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
)

// Mask is shown in place of a secret.
const Mask = "(sensitive)"

// DigestPrefix starts every digest.
const DigestPrefix = "gcedrift-digest:"

var secretKey = regexp.MustCompile(`(?i)passw(or)?d|passphrase|token|secret|credential|(api|private|access)[-_]?key`)

// IsLoginKey reports whether Google's tools write login keys under this
// metadata key.
func IsLoginKey(key string) bool {
	return key == "ssh-keys" || key == "sshKeys" || key == "windows-keys"
}

// IsKey reports whether the value under a metadata key is a secret.
func IsKey(key string) bool { return IsLoginKey(key) || secretKey.MatchString(key) }

// Digest stands for text in a snapshot. The salt, which must hold no colon,
// defeats precomputed tables.
func Digest(salt, text string) string {
	mac := hmac.New(sha256.New, []byte(salt))
	mac.Write([]byte(text))
	return DigestPrefix + salt + ":" + hex.EncodeToString(mac.Sum(nil))
}

// IsDigest reports whether text came from Digest.
func IsDigest(text string) bool { return strings.HasPrefix(text, DigestPrefix) }

// Equal reports whether two texts are the same, when either may be a digest.
func Equal(a, b string) bool { return a == b || digestOf(a, b) || digestOf(b, a) }

func digestOf(digest, text string) bool {
	rest, ok := strings.CutPrefix(digest, DigestPrefix)
	if !ok {
		return false
	}
	salt, _, _ := strings.Cut(rest, ":")
	return Digest(salt, text) == digest
}
