package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"strings"
)

// Backend says where the state is kept.
type Backend struct {
	// Type is "cloud" for a cloud block, and empty when there is no backend.
	Type string
	// Settings holds the block's constants, merged with Config or else with the
	// partial configuration given to terraform init. A nested setting is named
	// like "workspaces.name".
	Settings map[string]string
	// Config is Options.BackendConfig.
	Config []string
}

func (r *Root) readBackend(module *Module, options Options, src *source) error {
	for _, settings := range module.All("terraform") {
		if block := settings.Child("backend"); block != nil && len(block.Labels) == 1 {
			r.Backend = Backend{Type: block.Labels[0], Settings: constants(block)}
		} else if block := settings.Child("cloud"); block != nil {
			r.Backend = Backend{Type: "cloud", Settings: constants(block)}
		}
	}
	switch {
	case r.Backend.Type == "" && len(options.BackendConfig) > 0:
		return fmt.Errorf("%s has no backend block, so the backend configuration would change nothing", r.Home())
	case r.Backend.Type == "":
		return nil
	case r.Unit != nil:
		maps.Copy(r.Backend.Settings, r.Unit.Backend)
		return nil
	case options.BackendConfig != nil:
		r.Backend.Config = options.BackendConfig
		return r.readBackendConfig(src)
	}
	return r.readInitialised(src)
}

// readBackendConfig tells a setting from a file as terraform init does: by an equals sign.
func (r *Root) readBackendConfig(src *source) error {
	for _, given := range r.Backend.Config {
		if key, text, isSetting := strings.Cut(given, "="); isSetting {
			r.Backend.Settings[key] = text
			continue
		}
		content, err := src.read(r.Abs(given))
		if err != nil {
			return fmt.Errorf("backend configuration: %w", err)
		}
		file, err := parseFile(r.Abs(given), content, valuesFile, src.dialect(r.Dir))
		if err != nil {
			return err
		}
		maps.Copy(r.Backend.Settings, constants(file.Body))
	}
	return nil
}

func (r *Root) readInitialised(src *source) error {
	name := filepath.Join(r.DataDir, "terraform.tfstate")
	content, err := src.read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var initialised struct {
		Backend struct {
			Type   string
			Config map[string]any
		}
	}
	if err := json.Unmarshal(content, &initialised); err != nil {
		return fmt.Errorf("%s: %w; run terraform init", name, err)
	}
	if initialised.Backend.Type == r.Backend.Type {
		Flatten(r.Backend.Settings, "", initialised.Backend.Config)
	}
	return nil
}

func constants(block *Block) map[string]string {
	settings := map[string]string{}
	for _, attribute := range block.Attributes {
		if text, ok := constantText(attribute.Expr); ok {
			settings[attribute.Name] = text
		}
	}
	for _, child := range block.Blocks {
		for name, text := range constants(child) {
			settings[child.Type+"."+name] = text
		}
	}
	return settings
}

// Flatten adds a backend's decoded JSON settings to those that Backend.Settings holds.
func Flatten(settings map[string]string, prefix string, values map[string]any) {
	for name, value := range values {
		switch value := value.(type) {
		case map[string]any:
			Flatten(settings, prefix+name+".", value)
		case string, bool, float64:
			settings[prefix+name] = fmt.Sprint(value)
		}
	}
}
