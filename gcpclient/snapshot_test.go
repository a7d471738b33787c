package gcpclient

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gcedrift/internal/model/secret"
)

func TestTheStoredSnapshotOpensAndIsWrittenBackAlike(t *testing.T) {
	stored, err := os.ReadFile("../testdata/formats/snapshot-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	inv, err := ReadSnapshot(strings.NewReader("\ufeff" + strings.ReplaceAll(string(stored), "\n", "\r\n")))
	if err != nil {
		t.Fatal(err)
	}
	var again bytes.Buffer
	err = WriteSnapshot(&again, inv, nil)
	if diff := cmp.Diff(string(stored), again.String()); err != nil || diff != "" || len(inv.Objects) != 1 {
		t.Error(err, diff)
	}
}

func TestASnapshotHoldsDigestsInPlaceOfSecrets(t *testing.T) {
	const vm = `{"description":"uses hush-1 here","disks":[{"diskEncryptionKey":{"rawKey":"hush-2"}}],"n":18446744073709551615,` +
		`"metadata":{"items":[{"value":"hush-3","key":"ssh-keys"},{"key":"role","value":"db"}]},"z":{"metadata":{"db_password":"hush-4"}}}`
	inv := &Inventory{Objects: []Object{{"projects/p/zones/z/instances/a", "instances", []byte(vm)}}}
	var saved bytes.Buffer
	if err := WriteSnapshot(&saved, inv, []string{"", "hush-1"}); err != nil {
		t.Fatal(err)
	}
	text := saved.String()
	if strings.Contains(text, "hush") || !strings.Contains(text, `"db"`) || !strings.Contains(text, "18446744073709551615") ||
		string(inv.Objects[0].JSON) != vm {
		t.Fatal(text)
	}
	digests := regexp.MustCompile(`gcedrift-digest:[^"]+`).FindAllString(text, -1)
	for i, want := range []string{"uses hush-1 here", "hush-2", "hush-3", "hush-4"} {
		if !secret.Equal(digests[i], want) {
			t.Errorf("digest %d is not that of %q", i, want)
		}
	}
}

func TestReadSnapshotSaysWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		`{"version":4}`:                          "not an inventory snapshot",
		`{"gcedrift_snapshot":2,"objects":7}`:    "upgrade gcedrift",
		`{"gcedrift_snapshot":1,"objects":[`:     "cut off",
		`{"gcedrift_snapshot":1,"objects":7}`:    "damaged",
		`{"gcedrift_snapshot":1,"objects":[{}]}`: "damaged",
	} {
		if _, err := ReadSnapshot(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", text, err, want)
		}
	}
}
