package gcesim

import (
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// accessOf is the hidden object that holds r's IAM policy. It goes by the id, so a new object of an old name has none.
func (t *tx) accessOf(r ref) ref { return r.sibling("access", t.view(r).str("id")) }

func (t *tx) accessPolicy(r ref) doc {
	if access := t.accessOf(r); t.exists(access) {
		return t.view(access)
	}
	return doc{"etag": "ACAB", "version": 1}
}

// getIamPolicy hides conditions from a client that does not ask for version 3.
func getIamPolicy(t *tx, c *call) any {
	policy := t.accessPolicy(c.ref)
	if c.query.Get("optionsRequestedPolicyVersion") == "3" {
		return policy
	}
	policy["version"] = 1
	for _, binding := range policy.children("bindings") {
		if binding.has("condition") {
			binding["role"] = fmt.Sprintf("%s_withcond_%020x", binding.str("role"), crc32.ChecksumIEEE(encodeValue(binding["condition"])))
			binding.drop("condition")
		}
	}
	return policy
}

// setIamPolicy answers with the policy and leaves no operation in the log.
func setIamPolicy(t *tx, c *call) any {
	sent := c.body.tidy().child("policy")
	if sent == nil { // the older form of the request
		sent = c.body
	}
	if sent.has("etag") && sent.str("etag") != t.accessPolicy(c.ref).str("etag") {
		t.fail(&Error{http.StatusConflict, "aborted", "There were concurrent policy changes. Please retry the whole read-modify-write."})
	}
	joined := map[string]doc{}
	for _, binding := range sent.children("bindings") {
		t.require(strings.Contains(binding.str("role"), "roles/"), "Role %s is not supported for this resource.", binding.str("role"))
		t.require(!binding.has("condition") || sent.num("version") == 3, "A policy with conditions must have version 3.")
		key := binding.str("role") + " " + string(binding.child("condition").encode())
		binding["members"] = slices.Concat(joined[key].list("members"), binding.list("members"))
		joined[key] = binding
	}
	policy := doc{"etag": fingerprint(t.store.next()), "version": 1, "auditConfigs": sent["auditConfigs"]}
	for _, key := range slices.Sorted(maps.Keys(joined)) {
		binding := joined[key]
		if binding["members"] = canonicalMembers(binding.strings("members")); len(binding.list("members")) == 0 {
			continue
		}
		policy.add("bindings", binding)
		if binding.has("condition") {
			policy["version"] = 3
		}
	}
	t.put(t.accessOf(c.ref), policy)
	return policy
}

// canonicalMembers sorts members, drops repeats and writes e-mail addresses in lower case.
func canonicalMembers(members []string) []any {
	for i, member := range members {
		if prefix, email, _ := strings.Cut(member, ":"); prefix == "user" || prefix == "group" || prefix == "serviceAccount" {
			members[i] = prefix + ":" + strings.ToLower(email)
		}
	}
	slices.Sort(members)
	var out []any
	for _, member := range slices.Compact(members) {
		out = append(out, member)
	}
	return out
}
