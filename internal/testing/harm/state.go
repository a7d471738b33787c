package harm

import (
	"encoding/json"
	"strings"
)

const stateFile = "terraform.tfstate"

// state is a state file, read without gcedrift's code.
type state struct {
	Version          int             `json:"version"`
	TerraformVersion string          `json:"terraform_version"`
	Serial           int             `json:"serial"`
	Lineage          string          `json:"lineage"`
	Outputs          struct{}        `json:"outputs"`
	Resources        []stateResource `json:"resources"`
}

type stateResource struct {
	Module    string                       `json:"module,omitempty"`
	Mode      string                       `json:"mode"`
	Type      string                       `json:"type"`
	Name      string                       `json:"name"`
	Provider  string                       `json:"provider"`
	Instances []map[string]json.RawMessage `json:"instances"`
}

// parseState takes a missing or broken file for an empty state, which the next plan shows up.
func parseState(text string) state {
	s := state{Version: 4, TerraformVersion: "1.5.0", Lineage: "harm", Resources: []stateResource{}}
	_ = json.Unmarshal([]byte(text), &s)
	return s
}

func toJSON(value any) string {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		panic(err)
	}
	return string(data) + "\n"
}

// binding ties an address to a Compute object.
type binding struct{ address, resourceType, id string }

func (s state) bindings() (all []binding) {
	for _, r := range s.Resources {
		for _, instance := range r.Instances {
			var attributes struct{ ID string }
			_ = json.Unmarshal(instance["attributes"], &attributes)
			if r.Mode != "managed" || instance["deposed"] != nil || changesByType[r.Type] == nil {
				continue
			}
			address := strings.TrimPrefix(r.Module+"."+r.Type+"."+r.Name, ".")
			if key := instance["index_key"]; key != nil {
				address += "[" + string(key) + "]"
			}
			all = append(all, binding{address, r.Type, attributes.ID})
		}
	}
	return all
}
