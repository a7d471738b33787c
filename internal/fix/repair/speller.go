package repair

import (
	"net/netip"
	"strings"
	"sync"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
)

// speller writes live values as a person would in this configuration.
type speller struct {
	// owner finds the managed object with an id.
	owner    func(id string) *drift.Resource
	analysis *drift.Analysis
	live     *cloud.Index
	masker   func() *secret.Masker
	// inPart is set while a part is written, which may refer to its owner.
	inPart bool
	// refer is told that text is an attribute of a managed object, and returns
	// the string that stands for the reference.
	refer func(owner *drift.Resource, attribute, text string) string
}

func newSpeller(analysis *drift.Analysis, owner func(string) *drift.Resource, refer func(*drift.Resource, string, string) string) speller {
	masker := sync.OnceValue(func() *secret.Masker { return secret.NewMasker(analysis.Secrets()) })
	return speller{owner: owner, analysis: analysis, live: analysis.Input().Cloud, masker: masker, refer: refer}
}

// holdsSecret reports whether text may not be written into a file.
func (s speller) holdsSecret(text string) bool {
	return s.masker().Mask(text) != text || strings.Contains(text, secret.DigestPrefix)
}

// spell gives change.Live in the style of change.Config.
func (s speller) spell(field *schema.Field, change schema.Change) value.Value {
	example := change.Config.Text() + change.Config.Index(0).Text()
	return change.Live.MapStrings(func(text string) string {
		if field.Resolve != nil {
			text = field.Resolve(text, cloud.ParseID(change.ID)).String()
		}
		if field.Link != schema.NoLink {
			return s.link(field.Link, text, example, cloud.ParseID(change.ID))
		}
		if _, err := netip.ParseAddr(text); err == nil && field.Declare != nil {
			reservation := gce.ReservationOf(s.live, cloud.ParseID(change.ID).Project, text)
			if holder := s.owner(reservation); reservation != "" && isReferable(holder, change.ID) {
				return s.refer(holder, "address", text)
			}
		}
		if holder, attribute := s.analysis.Named(text); isReferable(holder, change.ID) {
			return s.refer(holder, attribute, text)
		}
		return shortened(text, change)
	})
}

// isReferable holds for an object that stays as it is, other than the one written.
func isReferable(owner *drift.Resource, writtenID string) bool {
	return owner != nil && owner.ID != writtenID && owner.Action != schema.Delete
}

func (s speller) link(spelling schema.Spelling, link, example string, near cloud.ID) string {
	id, owner := cloud.ParseID(link), s.owner(cloud.Relative(link))
	referable := isReferable(owner, near.String()) || (s.inPart && isReferable(owner, ""))
	if owner == nil && id.Collection == "instanceGroups" {
		// A managed group's instance group has the name of its manager.
		manager := id
		manager.Collection = "instanceGroupManagers"
		if holder := s.owner(manager.String()); isReferable(holder, near.String()) {
			return s.refer(holder, "instance_group", cloud.Link(link))
		}
	}
	isPartial := strings.Contains(example, "/") && !strings.Contains(example, "projects/")
	switch {
	case spelling == schema.NameOrPath && id.Name != "" && isInScope(id, near) && (isPartial || s.holdsSecret(link)):
		// The name alone leaves out a project that is sensitive, or that was not written before.
		return id.Name
	case referable && (spelling == schema.OnlyPath || (isPartial && spelling == schema.Path) ||
		(s.inPart && strings.HasPrefix(example, "projects/"))):
		return s.refer(owner, "id", id.String())
	case referable && spelling == schema.BareName:
		return s.refer(owner, "name", id.Name)
	case referable:
		return s.refer(owner, "self_link", cloud.Link(link))
	case spelling == schema.BareName:
		return cloud.Name(link)
	case id.Name == "":
		return link
	case spelling == schema.NameOrPath && prefersName(example, id) && isInScope(id, near):
		return id.Name
	case spelling == schema.URL || (spelling != schema.OnlyPath && strings.HasPrefix(example, "https://")):
		return cloud.Link(link)
	default:
		return cloud.Relative(link)
	}
}

// prefersName follows the configuration, and else custom, which names networks.
func prefersName(example string, id cloud.ID) bool {
	if example == "" {
		return strings.HasSuffix(id.Collection, "networks")
	}
	return !strings.Contains(example, "/")
}

// isInScope reports whether the provider would find an object by its bare name.
func isInScope(id, near cloud.ID) bool {
	sameRegion := id.Scope == "regions" && id.Collection != "disks" && id.Place == near.Region()
	return id.Project == near.Project && (id.Scope == "global" || id.Location() == near.Location() || sameRegion)
}
