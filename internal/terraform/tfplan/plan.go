// Package tfplan reads the JSON form of a plan, as `terraform show -json` prints it.
// Attribute values stay encoded, because only those of a few resources are ever read.
package tfplan

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"gcedrift/internal/model/value"
)

// Plan is what gcedrift needs of a plan.
type Plan struct {
	FormatVersion string    `json:"format_version"`
	PlannedValues *struct{} `json:"planned_values"`
	// Errored means that planning failed, so Changes may lack some.
	Errored bool
	Changes []Resource `json:"resource_changes"`
	// Drift is what the refresh changed in the state.
	Drift      []Resource `json:"resource_drift"`
	Deferred   []struct{} `json:"deferred_changes"`
	Variables  map[string]Variable
	PriorState struct {
		Values struct {
			Root StateModule `json:"root_module"`
		}
	} `json:"prior_state"`
	Configuration struct {
		Providers map[string]Provider `json:"provider_config"`
		Root      ConfigModule        `json:"root_module"`
	}
}

// Variable is the value that a variable of the root was given.
type Variable struct{ Value json.RawMessage }

// Provider is a provider block. A plan holds values only for the arguments that
// are literals. Of any other it lists the references, but not what is made of them.
type Provider struct {
	Expressions map[string]json.RawMessage
	Module      string `json:"module_address"`
}

// StateModule is a module of the refreshed state.
type StateModule struct {
	Resources []StateResource
	Children  []StateModule `json:"child_modules"`
}

// StateResource is an object or a data source as the plan has read it.
type StateResource struct {
	Address, Mode, Type string
	Deposed             string `json:"deposed_key"`
	Values              json.RawMessage
	Sensitive           json.RawMessage `json:"sensitive_values"`
}

// All yields the resources of the module and of those within it.
func (m StateModule) All(yield func(StateResource) bool) {
	for _, resource := range m.Resources {
		if !yield(resource) {
			return
		}
	}
	for _, child := range m.Children {
		for resource := range child.All {
			if !yield(resource) {
				return
			}
		}
	}
}

// ConfigModule is a module of the configuration.
type ConfigModule struct {
	Resources []struct {
		Address     string
		Provider    string `json:"provider_config_key"`
		Expressions map[string]json.RawMessage
	}
	Calls     map[string]struct{ Module ConfigModule } `json:"module_calls"`
	Variables map[string]struct{ Sensitive bool }
}

// What Read may find in place of a plan. Its other errors are those of encoding/json.
var (
	ErrEmpty    = errors.New("it is empty")
	ErrCutShort = errors.New("the JSON is cut short")
	ErrLog      = errors.New("it is the log of `terraform plan -json`")
	ErrState    = errors.New("it is a state, not a plan")
	ErrMoreText = errors.New("more text follows the JSON")
)

// Read decodes a plan of any format version, even one that failed halfway.
func Read(data []byte) (*Plan, error) {
	var file struct {
		Plan
		// These tell what else a file is.
		LogLevel string `json:"@level"`
		Lineage  string
		Values   *struct{}
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	err := decoder.Decode(&file)
	switch {
	case errors.Is(err, io.EOF):
		return nil, ErrEmpty
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, ErrCutShort
	case file.LogLevel != "":
		return nil, ErrLog
	case file.Lineage != "" || file.Values != nil:
		return nil, ErrState
	case err != nil:
		return nil, err
	case len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0:
		return nil, ErrMoreText
	}
	return &file.Plan, nil
}

// Value decodes a part of a plan. It is null for a member that the plan lacks; any other is valid JSON.
func Value(raw json.RawMessage) value.Value {
	v, _ := value.FromJSON(raw)
	return v
}
