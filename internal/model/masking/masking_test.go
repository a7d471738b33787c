package masking

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/shell"
)

func TestApplyReachesAllTextAndLeavesTheOriginal(t *testing.T) {
	type kind string
	type result struct {
		Text    string
		Address string `mask:"-"`
		Kind    kind
		Texts   []string
		Value   json.RawMessage
		Labels  map[string]string `json:"labels,omitempty"`
		Inner   *result
		Command shell.Command
	}
	const word = "correct-horse"
	given := func() *result {
		return &result{
			Text: `metadata["pin"] and labels["pin"]`, Address: word, Kind: word, Texts: []string{},
			Value:  json.RawMessage(`{"a":["ab","abc",12345678901234567890]}`),
			Labels: map[string]string{"pin": "1", word: "2", "short": "ab", "plain": "abc"},
			Inner:  &result{Texts: []string{"a " + word, shell.Quote("it's $secret")}, Command: shell.Command{"echo", "--a=" + word}},
		}
	}
	want := &result{
		Text: `metadata["pin"] and labels["(sensitive)"]`, Address: word, Kind: word, Texts: []string{},
		Value:  json.RawMessage(`{"a":["(sensitive)","abc",12345678901234567890]}`),
		Labels: map[string]string{secret.Mask: secret.Mask, "short": secret.Mask, "plain": "abc"},
		Inner:  &result{Texts: []string{"a " + secret.Mask, `"` + secret.Mask + `"`}, Command: shell.Command{"echo", "--a=" + secret.Mask}},
	}
	original := given()
	got := Apply(original, secret.NewMasker([]string{word, "ab", "it's $secret", secret.MapKey("labels", "pin")}).Mask)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if diff := cmp.Diff(given(), original); diff != "" {
		t.Errorf("the original changed:\n%s", diff)
	}
}
