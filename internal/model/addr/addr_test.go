package addr

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAddressesReadBackAsWritten(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "é", `"`, `\`, "${x}", "%{if}", "\n", "]", ".", " ", "'"})
	for seed := range 200 {
		key := strings.Join(rapid.SliceOf(pieces).Example(seed), "")
		want := Instance{Module: Module("").Child("m", StringKey(key)).Child("n", IntKey(3)), Type: "t", Name: "n", Key: StringKey(key)}
		if got, err := Parse(want.String()); err != nil || got != want {
			t.Fatalf("Parse(%s) = %v, %v", want, got, err)
		}
	}
}

func TestParseRejectsWhatIsNoResource(t *testing.T) {
	for _, text := range []string{"", "a", "module.a", "a.b.c", "a[0].b", "a.b[c]", "a.b[1.5]", "a.b[0][1]"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("Parse(%q) = %v, want an error", text, got)
		}
	}
}

func TestTargetSelectsAsTerraformDoes(t *testing.T) {
	instance, _ := Parse(`module.db["a"].module.vm.google_compute_disk.data[2]`)
	for text, want := range map[string]bool{
		`module.db`:      true,
		`module.d`:       false,
		`module.db["a"]`: true,
		`module.db["b"]`: false,
		`module.db["a"].module.vm.google_compute_disk.data`:    true,
		`module.db["a"].module.vm.google_compute_disk.data[2]`: true,
		`module.db["a"].module.vm.google_compute_disk.data[1]`: false,
		`google_compute_disk.data`:                             false,
	} {
		target, err := ParseTarget(text)
		if err != nil || target.Contains(instance) != want {
			t.Errorf("%s: contains = %v (%v), want %v", text, !want, err, want)
		}
	}
}

func TestPathTreatsAttributeAndKeyAlike(t *testing.T) {
	path := Path{}.Attr("boot_disk").Index(0).Attr("labels").Entry("env")
	if got := path.String(); got != `boot_disk[0].labels["env"]` {
		t.Errorf("String() = %s", got)
	}
	if !path.HasPrefix(path[:3].Attr("env")) || path.HasPrefix(path[:1].Index(1)) {
		t.Error("HasPrefix disagrees with ignore_changes")
	}
}
