package gce

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"net/url"
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// guarded is a kind of object that has an IAM policy. Three types describe that:
// the whole policy, the binding of one role, and one member of a binding.
//
// The policy's id is OWNER/iam. A binding adds /if/TITLE/HASH where it has a
// condition, and then its role; a member adds /members/MEMBER to that.
type guarded struct {
	// prefix starts the names of the types, and owner is the argument that names the object.
	prefix, collection, scope, owner string
	// hasConditions is unset where the provider asks for a version of the policy that hides them.
	hasConditions bool
}

var (
	instanceIAM   = guarded{"google_compute_instance", "instances", "zones", "instance_name", true}
	diskIAM       = guarded{"google_compute_disk", "disks", "zones", "name", false}
	regionDiskIAM = guarded{"google_compute_region_disk", "disks", "regions", "name", false}
	subnetworkIAM = guarded{"google_compute_subnetwork", "subnetworks", "regions", "subnetwork", true}
)

const (
	policyMark    = "/iam"
	conditionMark = "/if/"
	memberMark    = "/members/"
)

func (g guarded) policy(schema.Version) schema.Type {
	t := g.describe("policy", func(value.Value) (string, bool) { return "", true }, schema.Field{
		Name: "policy_data", Same: samePolicy, Read: func(s schema.Source) value.Value { return policyData(s.API) }, Disrupts: true,
		Warn: warnOfNew("the policy now grants other roles than were configured; check who has them"),
	})
	t.Unlisted, t.Part.MayBeEmpty = true, true
	t.Part.List = func(owner cloud.Object, live *cloud.Index) []cloud.Object {
		policy := live.In(cloud.IAMPolicies, owner.ID)
		if policy.Attr("bindings").IsEmpty() && policy.Attr("auditConfigs").IsEmpty() {
			return nil
		}
		return []cloud.Object{{ID: owner.ID + policyMark, API: policy}}
	}
	return t
}

func (g guarded) binding(schema.Version) schema.Type {
	// A binding that has lost all its members keeps the rest.
	kept := func(name string) schema.Field {
		return schema.Field{Name: name, Read: func(s schema.Source) value.Value {
			if s.API.Len() == 0 {
				return s.Prior.Attr(name)
			}
			return s.API.Attr(name)
		}}
	}
	t := g.describe("binding", bindingKey, kept("role"), kept("condition"),
		schema.Field{Name: "members", Same: strings.EqualFold, Disrupts: true, Warn: warnOfNew("the role has a new member; check that it should")})
	t.Unlisted, t.Part.MayBeEmpty, t.Part.List = true, true, g.bindings
	return t
}

func (g guarded) member(schema.Version) schema.Type {
	key := func(attrs value.Value) (string, bool) {
		binding, isKnown := bindingKey(attrs)
		member := attrs.Attr("member").Text()
		return binding + memberMark + canonicalMember(member), isKnown && member != ""
	}
	t := g.describe("member", key, schema.Field{Name: "member", Same: func(config, state string) bool {
		return canonicalMember(config) == canonicalMember(state)
	}})
	t.Part.List = func(owner cloud.Object, live *cloud.Index) (members []cloud.Object) {
		for _, binding := range g.bindings(owner, live) {
			for _, member := range binding.API.Attr("members").Items() {
				members = append(members, cloud.Object{
					ID: binding.ID + memberMark + canonicalMember(member.Text()), API: binding.API.With("member", member),
				})
			}
		}
		return members
	}
	t.Part.Within = func(id string) []string {
		binding, _, _ := strings.Cut(id, memberMark)
		return []string{ownerOf(id) + policyMark, binding}
	}
	// The provider takes no member that has been deleted.
	t.Foreign = func(member cloud.Object, _ *cloud.Index) bool {
		return strings.HasPrefix(member.API.Attr("member").Text(), "deleted:")
	}
	return t
}

// describe is what the three types share. key gives the end of an id, and whether that is known.
func (g guarded) describe(kind string, key func(attrs value.Value) (string, bool), fields ...schema.Field) schema.Type {
	t := schema.Type{
		Name: g.prefix + "_iam_" + kind, Noun: "IAM " + kind, Role: schema.Access,
		Collection: g.collection, Scope: g.scope, Lookup: cloud.IAMPolicies,
		Links: schema.Links{Local: map[string]string{g.owner: g.collection}},
		Part: &schema.Part{
			Owner: ownerOf, Import: iamImportID, Overwrites: true,
			ID: func(attrs value.Value, defaults schema.Place) string {
				owner := defaults.ID(attrs, g.scope, g.collection, attrs.Attr(g.owner))
				if tail, isKnown := key(attrs); isKnown && owner != "" {
					return owner + policyMark + tail
				}
				return ""
			},
			Follow: withOwner,
		},
	}
	switch g {
	case diskIAM:
		t.Counterpart = regionDiskIAM.prefix + "_iam_" + kind
	case regionDiskIAM:
		t.Counterpart = diskIAM.prefix + "_iam_" + kind
	}
	t.Fields = fields
	t.Fields = append(t.Fields,
		schema.Field{Name: "id", Output: true, Unreported: true, Read: func(s schema.Source) value.Value { return s.Prior.Attr("id") }},
		schema.Field{Name: "etag", Unreported: true, Read: func(s schema.Source) value.Value {
			return s.Cloud.In(cloud.IAMPolicies, ownerOf(s.Object.ID)).Attr("etag")
		}},
		projectField(ownerOf),
		schema.Field{Name: t.ScopeAttribute(), Declare: schema.Always, Read: placeOfOwner},
		schema.Field{Name: g.owner, Same: sameNameOrPath, Link: schema.NameOrPath, Read: func(s schema.Source) value.Value {
			if recorded := s.Prior.Attr(g.owner); s.Cloud.Canonical(recorded.Text()) == ownerOf(s.Object.ID) {
				return recorded.MapStrings(cloud.Relative)
			}
			return value.String(ownerOf(s.Object.ID))
		}},
	)
	return t
}

func (g guarded) bindings(owner cloud.Object, live *cloud.Index) (bindings []cloud.Object) {
	for _, binding := range live.In(cloud.IAMPolicies, owner.ID).Attr("bindings").Items() {
		if key, _ := bindingKey(binding); g.hasConditions || binding.Attr("condition").IsNull() {
			bindings = append(bindings, cloud.Object{ID: owner.ID + policyMark + key, API: binding})
		}
	}
	return bindings
}

// bindingKey tells a binding from the others of its policy, in the API's form or the state's.
func bindingKey(binding value.Value) (key string, isKnown bool) {
	role, condition := binding.Attr("role").Text(), binding.Attr("condition")
	if condition.IsList() {
		condition = condition.Index(0)
	}
	if !condition.IsNull() {
		hash := crc32.ChecksumIEEE([]byte(condition.Attr("expression").Text() + "\n" + condition.Attr("description").Text()))
		key = fmt.Sprintf("%s%s/%08x", conditionMark, url.PathEscape(condition.Attr("title").Text()), hash)
	}
	_, isOpen := condition.FirstUnknown()
	return key + "/" + role, role != "" && !isOpen
}

// iamImportID is the owner, and then the role, the member and the condition's title, as far as the id has them.
func iamImportID(id string, _ schema.Place) string {
	rest, title := strings.TrimPrefix(id, ownerOf(id)+policyMark), ""
	if conditional, isConditional := strings.CutPrefix(rest, conditionMark); isConditional {
		segments := strings.SplitN(conditional, "/", 3)
		title, _ = url.PathUnescape(segments[0]) // bindingKey escaped it.
		rest = segments[len(segments)-1]
	}
	role, member, _ := strings.Cut(strings.TrimPrefix(rest, "/"), memberMark)
	return strings.Join(slices.DeleteFunc([]string{ownerOf(id), role, member, title}, func(word string) bool { return word == "" }), " ")
}

// canonicalMember lowers the case of an e-mail address. Other principals are case-sensitive.
func canonicalMember(member string) string {
	kind, name, _ := strings.Cut(member, ":")
	if name == "" || strings.HasPrefix(kind, "principal") {
		return member
	}
	return kind + ":" + strings.ToLower(name)
}

// policyData spells a policy as the state does: with sorted keys, and <, > and & escaped.
func policyData(policy value.Value) value.Value {
	var kept struct {
		AuditConfigs []any `json:"auditConfigs,omitempty"`
		Bindings     []any `json:"bindings,omitempty"`
	}
	if json.Unmarshal(policy.JSON(), &kept) != nil {
		return value.Null
	}
	text, _ := json.Marshal(kept) // It was decoded from JSON.
	return value.String(string(text))
}

// samePolicy overlooks order, case, and how the members of a role are spread over bindings.
func samePolicy(config, state string) bool {
	a, errA := value.FromJSON([]byte(config))
	b, errB := value.FromJSON([]byte(state))
	return errA == nil && errB == nil && maps.Equal(grantsOf(a), grantsOf(b))
}

func grantsOf(policy value.Value) map[string]bool {
	grants := map[string]bool{"version " + cmp.Or(policy.Attr("version").Text(), "0"): true, "etag " + policy.Attr("etag").Text(): true}
	for _, binding := range policy.Attr("bindings").Items() {
		key, _ := bindingKey(binding)
		for _, member := range binding.Attr("members").Texts() {
			grants[key+memberMark+canonicalMember(member)] = true
		}
	}
	for _, audit := range policy.Attr("auditConfigs").Items() {
		for _, log := range audit.Attr("auditLogConfigs").Items() {
			for _, member := range append(log.Attr("exemptedMembers").Texts(), "") {
				grants[audit.Attr("service").Text()+" "+log.Attr("logType").Text()+" "+member] = true
			}
		}
	}
	return grants
}
