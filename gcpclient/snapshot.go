package gcpclient

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"gcedrift/internal/model/secret"
)

const snapshotVersion = 1

type snapshot struct {
	Version int `json:"gcedrift_snapshot"`
	Inventory
}

// WriteSnapshot saves an inventory as JSON in a stable order. Login keys,
// metadata whose key names a secret, encryption keys, and every string that
// contains one of secrets (or is one, for those under six bytes) are saved as
// salted digests. Object IDs are kept.
func WriteSnapshot(w io.Writer, inv *Inventory, secrets []string) error {
	saved := snapshot{snapshotVersion, *Merge(inv)}
	hide := newRedactor(secrets)
	for i, object := range saved.Objects {
		var tree any
		decoder := json.NewDecoder(bytes.NewReader(object.JSON))
		decoder.UseNumber()
		err := decoder.Decode(&tree)
		if err == nil {
			saved.Objects[i].JSON, err = json.Marshal(hide.value(tree, false))
		}
		if err != nil {
			return fmt.Errorf("cannot save %s: %w", object.ID, err)
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	return encoder.Encode(saved)
}

// ReadSnapshot reads what WriteSnapshot wrote, also once a shell has redirected it into UTF-16.
func ReadSnapshot(r io.Reader) (*Inventory, error) {
	data, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	var saved snapshot
	err = jsonv2.Unmarshal(data, &saved, fast)
	switch {
	case saved.Version > snapshotVersion:
		return nil, fmt.Errorf("the snapshot is in format %d, and this gcedrift reads format %d; upgrade gcedrift",
			saved.Version, snapshotVersion)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the snapshot is cut off; take another with `gcedrift snapshot`")
	case saved.Version <= 0:
		return nil, errors.New("this is not an inventory snapshot; take one with `gcedrift snapshot`")
	case err != nil:
		return nil, fmt.Errorf("the snapshot is damaged (%w); take another with `gcedrift snapshot`", err)
	}
	for _, object := range saved.Objects {
		if object.ID == "" || object.Collection == "" || !bytes.HasPrefix(object.JSON, []byte("{")) {
			return nil, fmt.Errorf("the snapshot is damaged: the object %q lacks an id, a collection or its json", object.ID)
		}
	}
	return &saved.Inventory, nil
}

type redactor struct {
	salt string
	// eraser finds any of many secrets in one pass over a string.
	eraser *strings.Replacer
	// short are the secrets that would turn up inside other text by chance.
	short map[string]bool
}

func newRedactor(secrets []string) redactor {
	var pairs []string
	short := map[string]bool{}
	for _, text := range secrets {
		if len(text) < secret.Shortest {
			short[text] = true
		} else {
			pairs = append(pairs, text, "")
		}
	}
	return redactor{rand.Text(), strings.NewReplacer(pairs...), short}
}

func (r redactor) value(value any, isSecret bool) any {
	switch value := value.(type) {
	case string:
		return r.text(value, isSecret)
	case []any:
		for i, element := range value {
			value[i] = r.value(element, isSecret)
		}
	case map[string]any:
		r.object(value, isSecret)
	}
	return value
}

func (r redactor) text(text string, isSecret bool) string {
	if text == "" || secret.IsDigest(text) || (!isSecret && !r.holdsSecret(text)) {
		return text
	}
	// A link is compared by its name, so only that becomes a digest if that is enough.
	name := strings.LastIndexByte(text, '/') + 1
	if !isSecret && apiLink.MatchString(text) && !r.holdsSecret(text[:name]) {
		return text[:name] + secret.Digest(r.salt, text[name:])
	}
	return secret.Digest(r.salt, text)
}

var apiLink = regexp.MustCompile(`^https://www\.googleapis\.com/compute/\w+/projects/\S+$`)

func (r redactor) holdsSecret(text string) bool {
	return r.short[text] || len(r.eraser.Replace(text)) < len(text)
}

// secretMembers hold a secret wherever they are. The API should return none of them.
var secretMembers = map[string]bool{
	"rawKey": true, "rsaEncryptedKey": true, "privateKey": true, "sharedSecret": true, "oauth2ClientSecret": true, "accessKey": true,
}

// object knows metadata in both of its shapes: a list of {key, value}, and the
// plain map of an instance group manager.
func (r redactor) object(object map[string]any, isSecret bool) {
	key, _ := object["key"].(string)
	for name, member := range object {
		if metadata, ok := member.(map[string]any); ok && name == "metadata" {
			for key, value := range metadata {
				if secret.IsKey(key) {
					metadata[key] = r.value(value, true)
				}
			}
		}
		hidden := secretMembers[name] || (name == "value" && secret.IsKey(key))
		object[name] = r.value(member, isSecret || hidden)
	}
}
