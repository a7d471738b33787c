package statedoc

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/legacy"
)

// An id template names its variable parts in braces, each after the attribute
// that holds it. The part called {*} is the collection.
const (
	zonalID    = "projects/{project}/zones/{zone}/{*}/{name}"
	regionalID = "projects/{project}/regions/{region}/{*}/{name}"
	globalID   = "projects/{project}/global/{*}/{name}"
)

// partID is the id template of a type that stands for part of an object, or "".
func partID(resourceType string) string {
	if t := gce.Named(resourceType); t != nil && t.Part != nil {
		return t.Part.Template
	}
	return ""
}

// nestedType is the type of that name if it works out its ids itself, as those of a router's parts do, or nil.
func nestedType(resourceType string) *schema.Type {
	if t := gce.Named(resourceType); t != nil && t.Part != nil && t.Part.Template == "" && t.Collection != cloud.Project {
		return t
	}
	return nil
}

// Binding is the parts of an id, by the name of the attribute that holds each.
type Binding struct {
	template string
	parts    map[string]string
}

// ParseID splits the id of an object of a resource type.
func ParseID(resourceType, id string) (Binding, error) {
	templates := []string{zonalID, regionalID, globalID}
	if special := partID(resourceType); special != "" {
		templates = []string{special}
	}
	for _, template := range templates {
		if parts, ok := match(template, id); ok {
			return Binding{template, parts}, nil
		}
	}
	return Binding{}, fmt.Errorf("%q is not an id like %s", id, strings.Replace(templates[0], "*", "collection", 1))
}

func match(template, id string) (map[string]string, bool) {
	wanted, got := strings.Split(template, "/"), strings.Split(id, "/")
	if len(wanted) != len(got) {
		return nil, false
	}
	parts := map[string]string{}
	for i, segment := range wanted {
		name := strings.Trim(segment, "{}")
		if got[i] == "" || (name == segment && got[i] != segment) {
			return nil, false
		}
		if name != segment {
			parts[name] = got[i]
		}
	}
	return parts, true
}

// String is the id.
func (b Binding) String() string {
	segments := strings.Split(b.template, "/")
	for i, segment := range segments {
		if segment[0] == '{' {
			segments[i] = b.parts[strings.Trim(segment, "{}")]
		}
	}
	return strings.Join(segments, "/")
}

// SameKind reports whether two ids lie in the same collection and kind of location.
func (b Binding) SameKind(other Binding) bool {
	return b.template == other.template && b.parts["*"] == other.parts["*"]
}

// BoundID is the id of the object that the provider would read for an entry.
// It goes by project, location and name, as the provider does, since the id
// attribute may be out of step with them.
func BoundID(resourceType string, attributes Object) string {
	id := attributes.Text("id")
	if t := nestedType(resourceType); t != nil {
		attrs, _ := value.FromJSON(attributes.raw()) // It was read as JSON.
		return cmp.Or(t.ID(attrs, schema.Place{}), id)
	}
	// A membership's id ends in its VM as that was configured, which may be a link.
	if count := strings.Count(partID(resourceType), "/"); count > 0 && strings.Count(id, "/") > count {
		id = strings.Join(append(strings.Split(id, "/")[:count], path.Base(id)), "/")
	}
	binding, err := ParseID(resourceType, id)
	if err != nil {
		// Before 3.0 an id was a bare name.
		if part, isPart := fromAttributes(partID(resourceType), attributes); isPart {
			binding = part
		} else if binding, err = ParseID(resourceType, relative(attributes.Text("self_link"))); err != nil {
			return id
		}
	}
	for name := range binding.parts {
		if text := attributes.Text(name); text != "" {
			binding.parts[name] = path.Base(text)
		}
	}
	return binding.String()
}

// ID is the BoundID of an entry, or "" for none.
func (e *Entry) ID() string {
	if e == nil {
		return ""
	}
	return BoundID(e.Resource.Text("type"), e.Instance.Child("attributes"))
}

// IsBoundTo reports whether an entry stands for the object with this id, or with this import id.
func (e *Entry) IsBoundTo(id string) bool {
	if e == nil {
		return false
	}
	bound := e.ID()
	if e.isFlat() && legacy.ImportID(e.Resource.Text("type"), bound) == id {
		return true
	}
	if t := nestedType(e.Resource.Text("type")); t != nil && bound != id {
		return t.ImportID(bound, schema.Place{}) == id || e.Instance.Child("attributes").Text("id") == id
	}
	// A metadata item's import id is longer than its id.
	return bound == id || strings.HasSuffix(id, "/meta-data/"+bound)
}

// Bind makes an entry stand for another object.
func (e *Entry) Bind(to Binding) {
	attributes := e.Instance.Child("attributes")
	old := attributes.Text("project")
	from, _ := ParseID(e.Resource.Text("type"), e.ID()) // Without one, every part counts as changed.
	to.assign(&attributes, from, old)
	if attributes.setText("id", to.String()); e.isFlat() {
		attributes.setText("id", to.shortID())
		e.Instance.setText("id", to.shortID())
	}
	if link := attributes.Text("self_link"); link != "" {
		// A link holds the project's id, also where the entry has its number.
		target := to.String()
		if was := strings.Split(relative(link), "/"); old == to.parts["project"] && len(was) > 1 {
			target = strings.Replace(target, "projects/"+old+"/", "projects/"+was[1]+"/", 1)
		}
		attributes.setText("self_link", strings.TrimSuffix(link, relative(link))+target)
	}
	// A template is read by the numeric id in this link, when there is one.
	if attributes.Text(uniqueLink) != "" {
		attributes.setText(uniqueLink, "")
	}
	e.Instance.setChild("attributes", attributes)
	if identity := e.Instance.Child("identity"); identity != nil {
		to.assign(&identity, from, old)
		e.Instance.setChild("identity", identity)
	}
}

// assign leaves a part unset if it stays the same: the provider would take a new value there for a change.
func (b Binding) assign(fields *Object, from Binding, oldProject string) {
	for name, part := range b.parts {
		if fields.Get(name) != nil && (fields.Text(name) != "" || part != from.parts[name]) {
			fields.setText(name, b.respell(fields.Text(name), part, oldProject))
		}
	}
}

// respell writes a part in the form of the value that it replaces: a bare
// name, or a link. A link into another project stays there.
func (b Binding) respell(old, part, oldProject string) string {
	link, err := ParseID("", relative(old))
	if err != nil {
		return part
	}
	if link.parts["project"] == oldProject {
		link.parts["project"] = b.parts["project"]
	}
	link.parts["name"] = part
	if zone := b.parts["zone"]; zone != "" {
		link.parts["zone"] = zone
		link.parts["region"] = zone[:max(0, strings.LastIndexByte(zone, '-'))]
	} else if region := b.parts["region"]; region != "" {
		link.parts["region"] = region
	}
	return strings.TrimSuffix(old, relative(old)) + link.String()
}

func relative(link string) string { return link[max(0, strings.Index(link, "projects/")):] }

// Family groups the types that own the same kind of object. Others, such as
// IAM policies, share its id without owning it.
func Family(resourceType string) string {
	if t := gce.Named(resourceType); t != nil && t.Role == schema.VM {
		return t.Collection
	}
	return resourceType
}
