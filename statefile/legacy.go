package statefile

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/legacy"
)

// wireModule is a module of a state in format 3.
type wireModule struct {
	Path      []string `json:"path"`
	Resources map[string]struct {
		Provider string       `json:"provider"`
		Primary  *wireObject  `json:"primary"`
		Deposed  []wireObject `json:"deposed"`
	} `json:"resources"`
}

type wireObject struct {
	ID         string            `json:"id"`
	Attributes map[string]string `json:"attributes"`
	Tainted    bool              `json:"tainted"`
}

func (m *wireModule) objects() ([]Object, error) {
	var objects []Object
	for _, key := range slices.Sorted(maps.Keys(m.Resources)) {
		resource := m.Resources[key]
		address, err := legacy.Address(m.Path, key)
		if err == nil {
			_, err = addr.Parse(address.String())
		}
		if err != nil {
			return nil, fmt.Errorf("the state's entry for %s: %w", key, err)
		}
		add := func(recorded wireObject, deposed string) {
			object := Object{
				Address: address.String(), Module: string(address.Module), Mode: "managed", Type: address.Type, Name: address.Name,
				Provider: resource.Provider, Tainted: recorded.Tainted, Deposed: deposed, Attributes: legacy.Nest(address.Type, recorded.Attributes),
			}
			if address.Data {
				object.Mode = "data"
			}
			objects = append(objects, object)
		}
		// A failed creation leaves an entry without an id, which Terraform takes for none.
		if resource.Primary != nil && resource.Primary.ID != "" {
			add(*resource.Primary, "")
		}
		for i, deposed := range resource.Deposed {
			add(deposed, strconv.Itoa(i))
		}
	}
	return objects, nil
}
