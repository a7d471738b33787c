package redact

import (
	"regexp"
	"strings"

	"gcedrift/internal/model/secret"
)

// reach says which values are secret, besides text and the text in lists.
type reach uint8

const (
	texts reach = 1 << iota
	numbers
	objects
	// structure is the rest: keys, switches and the comments between them.
	structure

	// marked is the reach of what Terraform itself hides.
	marked = texts | numbers | objects | structure
)

var (
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	separator = regexp.MustCompile(`[^a-z0-9]+`)
	// A name is secret for certain if it ends in one of these, or in one and its encoding.
	secretEnd = regexp.MustCompile(`(passw(or)?d|passphrase|token|secret|credential|(^|_)(pass|pwd?|pin|psk|creds)|` +
		`(api|private|access|secret|raw|encrypted|encryption|client|license|account|auth|signing|master|shared|app)_?key|` +
		`auth_string|conn_str|connection_string)s?(_(wo|raw|rsa|pem|b64|base64|hash|json|data|value|string|text|plain|plaintext|\d+))*$`)
	secretWord = regexp.MustCompile(`(passw(or)?d|passphrase|token|secret|credential|(api|private|access)_?key)s?_`)
	// These say something about a secret, and are none.
	aboutEnd = regexp.MustCompile(`_(id|name|path|file|dir|link|url|uri|endpoint|project|region|zone|location|version|length|size|count|` +
		`ttl|lifetime|period|time|days|type|format|algorithm|policy|role|scope|member|accessor|email|account|prefix|suffix|label|tag|` +
		`enabled|required|manager|server|vm|disk)s?$`)
)

// names remembers the reach of each name, since a fleet repeats them.
type names map[string]reach

// reachOf is zero for an argument or key whose name says nothing of a secret.
func (n names) reachOf(name string) reach {
	found, ok := n[name]
	if ok {
		return found
	}
	words := separator.ReplaceAllString(strings.ToLower(wordStart.ReplaceAllString(name, "${1}_$2")), "_")
	switch {
	case secretEnd.MatchString(words) && strings.Contains(name, "-"):
		// An object under such a key is more likely a VM, such as vault-token.
		found = texts | numbers
	case secretEnd.MatchString(words):
		found = texts | numbers | objects
	case secret.IsLoginKey(name), secretWord.MatchString(words) && !aboutEnd.MatchString(words):
		found = texts
	}
	n[name] = found
	return found
}

// pointer matches what tells where a secret is kept: a resource of Google's, or a key file.
var pointer = regexp.MustCompile(`^["']?(projects/|[\w./~-]+\.json["']?$)`)

// spares holds for a text that a name alone does not make secret.
func (r reach) spares(text string) bool { return r != marked && pointer.MatchString(text) }

// namesASecret holds for the argument by which Secret Manager's resources refer to one.
func namesASecret(blockLabels []string, argument string) bool {
	return argument == "secret" && len(blockLabels) == 2 && strings.HasPrefix(blockLabels[0], "google_secret_manager_")
}

// isLabel holds for the argument that names the "value" beside it.
func isLabel(name string) bool { return name == "name" || name == "key" }

// NewNameTest returns a test of whether a name says for certain that its text is a secret.
// A bare "secret" is too often the name of one.
func NewNameTest() func(name, text string) bool {
	known := names{}
	return func(name, text string) bool {
		reach := known.reachOf(name)
		return reach&numbers != 0 && name != "secret" && name != "secrets" && !reach.spares(text)
	}
}
