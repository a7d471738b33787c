package guard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/tfplan"
)

// A plan does not name the provider's release, so guard goes by the newest. A plan
// does say what is replaced, which is most of what differs between releases.
func typeOf(name string) *schema.Type { return gce.Named(name) }

func isVM(t *schema.Type) bool      { return t.Role == schema.VM }
func isDisk(t *schema.Type) bool    { return t.Role == schema.Disk }
func isAddress(t *schema.Type) bool { return t.Role == schema.Address }

// change is what the plan does with one object of a type that gce describes.
// Every such object in the state has one, if only to say that it is kept.
type change struct {
	address  addr.Instance
	deposed  string
	t        *schema.Type
	action   tfplan.Action
	reason   string
	provider providerBlock
	// id is the object's before the apply, or "" if there is none.
	id string
	// recorded is the state before the refresh, if the refresh changed it.
	recorded, before, after value.Value
	// marks are trees that hold true wherever a value is sensitive.
	marks        []value.Value
	replacePaths []addr.Path
}

// destroys reports whether the live object is deleted. A delete runs with the
// state's deletion_policy, not with the configuration's.
func (c *change) destroys() bool {
	return (c.action == tfplan.Replace || c.action == tfplan.Delete) && c.before.Attr("deletion_policy").Text() != "ABANDON"
}

// stays reports whether the address has an object after the apply.
func (c *change) stays() bool { return c.action != tfplan.Delete && c.action != tfplan.Forget }

// title names the object, as in "VM web-1".
func (c *change) title() string {
	return strings.TrimSpace(c.t.Noun + " " + c.before.Or(c.after).Attr("name").Text())
}

// plan is a tfplan.Plan, indexed for the rules.
type plan struct {
	changes []*change
	// held are the objects in the state, by id.
	held map[string]*change
	// residents are the Google resources in the state, of any type.
	residents []resident
	// acts counts the changes of any type; unjudged are the destroys without a rule.
	acts     int
	unjudged []string
	deferred int
	// unborn are the projects in which Compute Engine starts with this apply.
	unborn  map[string]bool
	secrets []string
}

func parse(data []byte) (*plan, error) {
	doc, err := decode(data)
	if err != nil {
		return nil, err
	}
	p := &plan{held: map[string]*change{}, unborn: map[string]bool{}, deferred: len(doc.Deferred)}
	drift := map[string]*tfplan.Resource{}
	for i, drifted := range doc.Drift {
		drift[drifted.Address+drifted.Deposed] = &doc.Drift[i]
	}
	providers, seen := providersOf(doc), map[string]bool{}
	for _, listed := range doc.Changes {
		seen[listed.Address] = true
		c, err := p.add(listed, cmp.Or(drift[listed.Address+listed.Deposed], drift[listed.PreviousAddress+listed.Deposed]))
		if err != nil {
			return nil, err
		}
		if c != nil {
			c.provider = providers.of(c.address)
		}
	}
	p.addUntargeted(doc.PriorState.Values.Root, seen)
	for name, variable := range doc.Configuration.Root.Variables {
		if variable.Sensitive {
			p.keepSecret(tfplan.Value(doc.Variables[name].Value), value.Bool(true))
		}
	}
	for _, block := range doc.Configuration.Providers {
		p.secrets = append(p.secrets, providerBlock{Provider: block}.constant("access_token").Text())
	}
	return p, nil
}

func (p *plan) add(listed tfplan.Resource, drifted *tfplan.Resource) (*change, error) {
	act, known := listed.Change.Action()
	switch {
	case listed.Address == "" || listed.Type == "" || len(listed.Change.Actions) == 0:
		return nil, fmt.Errorf("a resource change lacks its address, type or actions; %s", howToGetAPlan)
	case listed.Mode == "data":
		return nil, nil
	case !known:
		return nil, fmt.Errorf("%s has the actions %q, which guard does not know; upgrade gcedrift", listed.Address, listed.Change.Actions)
	case act != tfplan.Keep:
		p.acts++
	}
	p.addResident(resident{listed.Address, listed.Type, act, listed.Change.Before})
	t := typeOf(listed.Type)
	if (act == tfplan.Delete || act == tfplan.Replace) && (t == nil || !isJudged(t)) {
		p.unjudged = append(p.unjudged, listed.Address)
	}
	if t == nil {
		if act == tfplan.Create {
			p.noteUnborn(listed)
		}
		return nil, nil
	}
	address, err := addr.Parse(listed.Address)
	if err != nil {
		return nil, err
	}
	c := &change{address: address, deposed: listed.Deposed, t: t, action: act, reason: listed.Reason}
	c.replacePaths = listed.Change.ReplacedFor()
	c.before = p.attributes(c, listed.Change.Before, listed.Change.BeforeSensitive)
	c.after = c.before
	if act != tfplan.Keep {
		after := p.attributes(c, listed.Change.After, listed.Change.AfterSensitive)
		c.after = tfplan.WithUnknowns(after, tfplan.Value(listed.Change.AfterUnknown))
	}
	if drifted != nil {
		c.recorded = p.attributes(c, drifted.Change.Before, drifted.Change.BeforeSensitive)
	}
	p.hold(c)
	return c, nil
}

// addUntargeted adds what a plan made with -target does not list.
func (p *plan) addUntargeted(module tfplan.StateModule, seen map[string]bool) {
	for _, resource := range module.Resources {
		if resource.Mode == "data" || seen[resource.Address] {
			continue
		}
		p.addResident(resident{resource.Address, resource.Type, tfplan.Keep, resource.Values})
		t := typeOf(resource.Type)
		if t == nil {
			continue
		}
		// The address serves only to name the object in a sentence.
		address, _ := addr.Parse(resource.Address)
		c := &change{address: address, t: t, action: tfplan.Keep}
		c.before = p.attributes(c, resource.Values, resource.Sensitive)
		c.after = c.before
		p.hold(c)
	}
	for _, child := range module.Children {
		p.addUntargeted(child, seen)
	}
}

func (p *plan) addResident(r resident) {
	if strings.HasPrefix(r.resourceType, "google_") {
		p.residents = append(p.residents, r)
	}
}

func (p *plan) hold(c *change) {
	p.changes = append(p.changes, c)
	c.id = c.t.ID(c.before, schema.Place{})
	if c.id != "" && (p.held[c.id] == nil || c.destroys()) {
		p.held[c.id] = c
	}
}

func (p *plan) noteUnborn(listed tfplan.Resource) {
	switch listed.Type {
	case "google_project":
		p.unborn[tfplan.Value(listed.Change.After).Attr("project_id").Text()] = true
	case "google_project_service":
		if after := tfplan.Value(listed.Change.After); after.Attr("service").Text() == "compute.googleapis.com" {
			p.unborn[cloud.Name(after.Attr("project").Text())] = true
		}
	}
}

// attributes decodes one side of a change, and notes what is sensitive in it.
func (p *plan) attributes(c *change, values, sensitive json.RawMessage) value.Value {
	attrs := tfplan.Value(values)
	if strings.Contains(string(sensitive), "true") {
		marks := tfplan.Value(sensitive)
		c.marks = append(c.marks, marks)
		p.keepSecret(attrs, marks)
	}
	return attrs
}
