package guard

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"gcedrift/gcpclient"
	"gcedrift/internal/load/survey"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/tfplan"
)

// providerBlock is a block with the variables that its arguments may refer to.
type providerBlock struct {
	tfplan.Provider
	variables map[string]tfplan.Variable
}

func (b providerBlock) constant(name string) value.Value {
	return tfplan.Value(b.Expressions[name]).Attr("constant_value")
}

// place is where the block puts a resource, with "" for what cannot be known.
func (b providerBlock) place(environment schema.Place) schema.Place {
	or := func(name, fallback string) string {
		if b.Expressions[name] == nil {
			return fallback
		}
		return cloud.Name(b.constant(name).Text())
	}
	place := schema.Place{
		Project: or("project", environment.Project), Region: or("region", environment.Region), Zone: or("zone", environment.Zone),
	}
	if b.Expressions["region"] == nil {
		place.Region = cmp.Or(place.Region, cloud.RegionOf(place.Zone))
	}
	return place
}

// signIn passes over the settings that the plan does not show, and names them:
// pipelines give Terraform a key file that way, and guard the environment.
func (b providerBlock) signIn() (options gcpclient.Options, hidden []string, err error) {
	options, err = survey.SignIn(func(name string) value.Value {
		setting := b.setting(name)
		if _, isUnknown := setting.FirstUnknown(); isUnknown && name != "universe_domain" {
			hidden = append(hidden, name)
			return value.Null
		}
		return setting
	}, os.Getenv)
	return options, hidden, err
}

// setting is an argument that says how to sign in. One that refers to just one
// variable is taken for its value, which serves for file(var.key) too.
func (b providerBlock) setting(name string) value.Value {
	expression := tfplan.Value(b.Expressions[name])
	if _, isConstant := expression.Attrs()["constant_value"]; isConstant || expression.IsNull() {
		return b.constant(name)
	}
	if references := expression.Attr("references").Texts(); len(references) == 1 && b.Module == "" {
		variable, isVariable := strings.CutPrefix(references[0], "var.")
		given := tfplan.Value(b.variables[variable].Value)
		isFragment := name == "impersonate_service_account" && !given.IsEmpty() && !strings.Contains(given.Text(), "@")
		if isVariable && b.variables[variable].Value != nil && !isFragment {
			return given
		}
	}
	return value.Unknown
}

// providers finds the block of a resource, by its address without any key.
type providers struct {
	blocks map[string]providerBlock
	keys   map[string]string
}

func providersOf(doc *tfplan.Plan) providers {
	found := providers{blocks: map[string]providerBlock{}, keys: map[string]string{}}
	for key, block := range doc.Configuration.Providers {
		found.blocks[key] = providerBlock{block, doc.Variables}
	}
	var visit func(prefix string, module tfplan.ConfigModule)
	visit = func(prefix string, module tfplan.ConfigModule) {
		for _, resource := range module.Resources {
			found.keys[prefix+resource.Address] = resource.Provider
		}
		for name, call := range module.Calls {
			visit(prefix+"module."+name+".", call.Module)
		}
	}
	visit("", doc.Configuration.Root)
	return found
}

// of falls back on the default block, as for a resource that is no longer configured.
func (p providers) of(address addr.Instance) providerBlock {
	name := address.Type + "." + address.Name
	if address.Module != "" {
		module, _ := addr.ParseTarget(string(address.Module)) // It was part of a valid address.
		for _, call := range slices.Backward(module.Calls) {
			name = "module." + call.Name + "." + name
		}
	}
	if block, ok := p.blocks[p.keys[name]]; ok {
		return block
	}
	return p.blocks["google"]
}
