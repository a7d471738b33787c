// Package statefile reads Terraform and OpenTofu state in format 4, and that of
// Terraform 0.11 in format 3. It binds their entries to other Compute Engine objects.
//
//	state, err := statefile.Parse(data)
//	out, changed, err := statefile.Repoint(data, statefile.Move{
//		Address: "google_compute_instance.db",
//		From:    "projects/p/zones/us-central1-a/instances/db",
//		To:      "projects/p/zones/us-central1-b/instances/db",
//	})
package statefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/legacy"
	"gcedrift/internal/terraform/statedoc"
)

// State is what one workspace tracks.
type State struct {
	Serial           uint64
	Lineage          string
	TerraformVersion string
	// Objects are in the file's order.
	Objects []Object
}

// Object is one instance of a resource or data source.
type Object struct {
	// Address is canonical, as in module.db.google_compute_disk.data["a"].
	Address string
	// Module is "" for the root module.
	Module string
	// Mode is "managed" or "data".
	Mode string
	Type string
	Name string
	// Provider is as in provider["registry.terraform.io/hashicorp/google"].alias.
	Provider string
	Tainted  bool
	// Deposed is the key of an old object that awaits destruction, or "".
	Deposed string
	// Attributes are a part of the bytes that were parsed, not a copy. The flat
	// attributes of Terraform 0.11 are nested as later releases have them.
	Attributes json.RawMessage
	// SensitivePaths are as in metadata["token"] and boot_disk[0].source.
	SensitivePaths []string
}

type wireState struct {
	Version          int            `json:"version"`
	Serial           uint64         `json:"serial"`
	Lineage          string         `json:"lineage"`
	TerraformVersion string         `json:"terraform_version"`
	Resources        []wireResource `json:"resources"`
	Modules          []wireModule   `json:"modules"`

	// These tell other documents from a state.
	FormatVersion string         `json:"format_version"`
	EncryptedData jsontext.Value `json:"encrypted_data"`
	Backend       jsontext.Value `json:"backend"`
}

type wireResource struct {
	Module    string         `json:"module"`
	Mode      string         `json:"mode"`
	Type      string         `json:"type"`
	Name      string         `json:"name"`
	Provider  string         `json:"provider"`
	Instances []wireInstance `json:"instances"`
}

type wireInstance struct {
	IndexKey   jsontext.Value    `json:"index_key"`
	Status     string            `json:"status"`
	Deposed    string            `json:"deposed"`
	Provider   string            `json:"provider"`
	Attributes span              `json:"attributes"`
	Flat       map[string]string `json:"attributes_flat"`
	Sensitive  [][]wireStep      `json:"sensitive_attributes"`
}

// span is where a value lies in the state. Attributes are nearly all of a
// state, so a copy of them would double its memory.
type span struct{ start, end int64 }

func (s *span) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	value, err := decoder.ReadValue()
	s.end = decoder.InputOffset()
	s.start = s.end - int64(len(value))
	return err
}

func (s span) in(data []byte) []byte {
	if s == (span{}) {
		return nil
	}
	return data[s.start:s.end:s.end]
}

type wireStep struct {
	Type  string         `json:"type"`
	Value jsontext.Value `json:"value"`
}

// Parse reads a state. Empty input is an empty state. An error says what to
// do about it, and leaves naming the source to the caller.
func Parse(data []byte) (*State, error) {
	if data = statedoc.Trim(data); len(data) == 0 {
		return &State{}, nil
	}
	var wire wireState
	if err := jsonv2.Unmarshal(data, &wire, jsontext.AllowDuplicateNames(true)); err != nil {
		return nil, unreadable(data, err)
	}
	if err := wire.checkFormat(); err != nil {
		return nil, err
	}
	state := &State{Serial: wire.Serial, Lineage: wire.Lineage, TerraformVersion: wire.TerraformVersion}
	for _, resource := range wire.Resources {
		objects, err := resource.objects(data)
		if err != nil {
			return nil, fmt.Errorf("the state's entry for %s.%s: %w", resource.Type, resource.Name, err)
		}
		state.Objects = append(state.Objects, objects...)
	}
	for _, module := range wire.Modules {
		objects, err := module.objects()
		if err != nil {
			return nil, err
		}
		state.Objects = append(state.Objects, objects...)
	}
	return state, nil
}

const pullAdvice = "pass the output of `terraform state pull`"

// unreadable never quotes the input, which may hold secrets.
func unreadable(data []byte, err error) error {
	var syntax *jsontext.SyntacticError
	var semantic *jsonv2.SemanticError
	switch {
	case data[0] != '{':
		return errors.New("this is not a state, which is a JSON object in UTF-8; " + pullAdvice)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the state is cut off after %d bytes; fetch it again, or restore terraform.tfstate.backup or an earlier version from the backend", len(data))
	case errors.As(err, &syntax):
		return fmt.Errorf("the state is not valid JSON at byte %d (%w); fetch it again, or restore a backup", syntax.ByteOffset, syntax.Err)
	case errors.As(err, &semantic):
		return fmt.Errorf("this is not a state: %s has the wrong type; %s", semantic.JSONPointer, pullAdvice)
	}
	return err
}

func (w *wireState) checkFormat() error {
	switch {
	case w.EncryptedData != nil:
		return errors.New("the state is encrypted by OpenTofu; decrypt it with `tofu state pull | gcedrift scan --state -`")
	case w.FormatVersion != "":
		return errors.New("this is the output of `terraform show -json`, not a state; " + pullAdvice)
	case w.Backend != nil && w.Version != 4 && !slices.ContainsFunc(w.Modules, func(m wireModule) bool { return len(m.Resources) > 0 }):
		return errors.New("this file holds the backend's settings, not a state; " + pullAdvice)
	case w.Version <= 0:
		return errors.New("this is not a state: it has no version; " + pullAdvice)
	case w.Version < legacy.StateFormat:
		return fmt.Errorf("the state is in format %d, from Terraform 0.6 or older; %s in Terraform 0.11, which changes nothing", w.Version, pullAdvice)
	case w.Version > 4:
		return fmt.Errorf("the state is in format %d, and this gcedrift reads format 4; upgrade gcedrift", w.Version)
	}
	return nil
}

func (r *wireResource) objects(data []byte) ([]Object, error) {
	address, err := statedoc.Block(r.Module, r.Mode, r.Type, r.Name)
	if err != nil {
		return nil, err
	}
	objects := make([]Object, len(r.Instances))
	for i, instance := range r.Instances {
		if address.Key, err = statedoc.Key(instance.IndexKey); err != nil {
			return nil, err
		}
		objects[i] = Object{
			Address: address.String(), Module: string(address.Module),
			Mode: r.Mode, Type: r.Type, Name: r.Name, Provider: r.Provider,
			Tainted: instance.Status == "tainted", Deposed: instance.Deposed,
			Attributes: instance.Attributes.in(data),
		}
		if objects[i].Attributes == nil && instance.Flat != nil {
			objects[i].Attributes = legacy.Nest(r.Type, instance.Flat)
		}
		// OpenTofu's provider for_each records the provider per instance.
		if instance.Provider != "" {
			objects[i].Provider = instance.Provider
		}
		for _, steps := range instance.Sensitive {
			objects[i].SensitivePaths = append(objects[i].SensitivePaths, pathOf(steps).String())
		}
	}
	return objects, nil
}

// pathOf stops at a step that it cannot spell, such as an element of a set,
// which makes the whole collection sensitive.
func pathOf(steps []wireStep) addr.Path {
	var path addr.Path
	for _, step := range steps {
		var name string
		if step.Type == "get_attr" && jsonv2.Unmarshal(step.Value, &name) == nil {
			path = path.Attr(name)
			continue
		}
		var index struct {
			Value jsontext.Value `json:"value"`
		}
		if jsonv2.Unmarshal(step.Value, &index) != nil {
			break
		}
		key, err := statedoc.Key(index.Value)
		if err != nil || key.IsZero() {
			break
		}
		path = append(path, addr.Step{Key: key})
	}
	return path
}
