package e2e

import (
	"cmp"
	"flag"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gcedrift/internal/resource/schema"
	"gcedrift/internal/testing/testbed"
	"gcedrift/reconcile"
)

var rarePattern = flag.String("rare", "", "run the cases of rare.txtar that match this, on every provider, in place of the pinned ones")

// pinnedRare are the cases that once went wrong. All of them take minutes.
var pinnedRare = map[string]string{
	"7.33.0": `^(threads-(0-4|1-4|0-4-u)|turbo-(1-2-i|2-0-i|1-3-t|3-1-e)|sev-1-3|stack-0-1|weekly-(1-2-i|2-1-i|1-3|0-3-u)|limit-1-0|deadline-2-3|recovery-1-0|tenant-(1-0|1-0-e|1-3-e|1-2-e)|` +
		`igmp-1-2-e|pinned-1-2|vmkey-1-2|datakey-2-0|dataaccount-2-0|forced-(1-0-i|1-2|1-3|3-1)|diskkey-(1-0|0-2|2-1)|consistent-(2-1|1-2-i))$`,
	"4.84.0": `^(stack-(1-2|2-1)|tenant-(1-3|0-1)|recovery-0-1|threads-1-2)-e$|^unread-1-0$`,
}

func TestRareArgumentsChangedOutside(t *testing.T) {
	t.Parallel()
	for _, version := range testbed.Providers {
		pattern := cmp.Or(*rarePattern, pinnedRare[version])
		if pattern == "" {
			continue
		}
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			release, err := schema.ParseVersion(version)
			if err != nil {
				t.Fatal(err)
			}
			wanted := regexp.MustCompile(pattern)
			cases := slices.DeleteFunc(rareCases(t, release), func(c rareCase) bool { return !wanted.MatchString(c.name) })
			bed := testbed.New(t, testbed.Options{Provider: version})
			adoption := changeAndAdopt(t, bed, cases)
			if *rarePattern == "" && release.Since("7.0") {
				expectRareEdits(t, bed, adoption)
			}
		})
	}
}

// changeAndAdopt checks the predictions before and after the cases' changes,
// and that only the edited templates are left to apply after an adoption.
func changeAndAdopt(t *testing.T, bed *testbed.Bed, cases []rareCase) reconcile.Adoption {
	t.Helper()
	root := filesOf(t, "rare-root.txtar")
	replayCalls(bed, root["before.calls"])
	bed.Write(map[string]string{"attachments.tf": root["attachments.tf"]})
	for _, c := range cases {
		c.prepare(bed)
	}
	bed.Apply()
	for address, finding := range scanned(t, bed, 0) {
		t.Errorf("%s was just applied, but: %s %+v", address, finding.Summary, finding.Attributes)
	}

	replayCalls(bed, root["after.calls"])
	for _, c := range cases {
		c.change(bed)
	}
	planned := bed.Plan().Changes()
	expectPredicted(t, bed.Gcedrift("scan", "--format=json").Expect(2), planned)

	adoption := jsonOf[reconcile.Adoption](t, bed.Gcedrift("adopt", "--write", "--partial", "--script", "adopt.sh", "--format=json",
		"--unmanaged", "--name=*-u", "--import-blocks"))
	refused := map[string]bool{}
	for _, refusal := range adoption.Refusals {
		// Only an ignored block can stand in the way.
		if refused[*refusal.Finding.Address] = true; !strings.HasSuffix(refusal.Finding.Object, "-i") || !strings.Contains(refusal.Reason, "cannot stand beside") {
			t.Errorf("%s is refused: %s", refusal.Finding.Object, refusal.Reason)
		}
	}
	bed.Sh("sh adopt.sh").Expect(0)
	maps.DeleteFunc(planned, func(address string, _ testbed.Action) bool {
		return !strings.HasSuffix(address, "-e") && !refused[address]
	})
	after := bed.Plan()
	after.Expect(planned)
	for _, c := range cases {
		if c.unmanaged && after.Actions["google_compute_"+c.kind+"."+strings.ReplaceAll(c.name, "-", "_")] == "" {
			t.Errorf("%s is not imported", c.name)
		}
	}
	return adoption
}

// expectRareEdits checks what an empty plan does not show.
func expectRareEdits(t *testing.T, bed *testbed.Bed, adoption reconcile.Adoption) {
	t.Helper()
	for file, unwanted := range map[string]string{"pinned-1-2.tf": "2001:db8", "vmkey-1-2.tf": "cryptoKeyVersions", "limit-1-0.tf": "ignore_changes", "recovery-1-0.tf": "ignore_changes"} {
		if text := bed.Read(file); strings.Contains(text, unwanted) {
			t.Errorf("%s has %s:\n%s", file, unwanted, text)
		}
	}
	expectMentions(t, bed.Read("stack-0-1.tf"), "IPV4_IPV6")
	var warnings strings.Builder
	for _, warning := range adoption.Warnings {
		warnings.WriteString(warning.Text + "\n")
	}
	expectMentions(t, warnings.String(),
		"diskkey-1-0: the disk is no longer encrypted", "datakey-2-0: the disk is no longer encrypted",
		"diskkey-0-2: the disk is encrypted with a customer-supplied key", "diskkey-2-1: the configuration keeps its customer-supplied key")
}
