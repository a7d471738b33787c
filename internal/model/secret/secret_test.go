package secret

import (
	"strings"
	"testing"
)

func TestDigestEqualsOnlyItsText(t *testing.T) {
	digest := Digest("salt", "hunter2")
	if strings.Contains(digest, "hunter2") || !IsDigest(digest) {
		t.Errorf("digest = %s", digest)
	}
	if !Equal(digest, "hunter2") || !Equal("hunter2", digest) || Equal(digest, "hunter3") {
		t.Error("a digest must equal its text and no other")
	}
}

func TestKeysThatNameASecret(t *testing.T) {
	for key, want := range map[string]bool{
		"ssh-keys": true, "windows-keys": true, "DB_PASSWORD": true, "join-token": true, "api_key": true,
		"startup-script": false, "enable-oslogin": false, "block-project-ssh-keys": false,
	} {
		if IsKey(key) != want {
			t.Errorf("IsKey(%q) = %v", key, !want)
		}
	}
}
