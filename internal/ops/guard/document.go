package guard

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

const howToGetAPlan = "run `terraform plan -out=tfplan` and give guard that file, or the output of `terraform show -json tfplan`"

// document is what guard needs of `terraform show -json`. Attribute values stay
// encoded, because only those of a few types are ever read.
type document struct {
	FormatVersion string           `json:"format_version"`
	PlannedValues *struct{}        `json:"planned_values"`
	Changes       []changeDocument `json:"resource_changes"`
	Drift         []changeDocument `json:"resource_drift"`
	Deferred      []struct{}       `json:"deferred_changes"`
	Errored       bool             `json:"errored"`
	Variables     map[string]struct{ Value json.RawMessage }
	PriorState    struct {
		Values struct {
			Root stateModule `json:"root_module"`
		}
	} `json:"prior_state"`
	Configuration struct {
		Providers map[string]providerBlock `json:"provider_config"`
		Root      configModule             `json:"root_module"`
	}

	// These tell what else a file is.
	LogLevel string    `json:"@level"`
	Lineage  string    `json:"lineage"`
	Values   *struct{} `json:"values"`
}

type changeDocument struct {
	Address, Mode, Type, Deposed string
	PreviousAddress              string `json:"previous_address"`
	Reason                       string `json:"action_reason"`
	Change                       struct {
		Actions         []string
		Before, After   json.RawMessage
		AfterUnknown    json.RawMessage     `json:"after_unknown"`
		BeforeSensitive json.RawMessage     `json:"before_sensitive"`
		AfterSensitive  json.RawMessage     `json:"after_sensitive"`
		ReplacePaths    [][]json.RawMessage `json:"replace_paths"`
	}
}

type stateModule struct {
	Resources []struct {
		Address, Mode, Type string
		Values              json.RawMessage
		Sensitive           json.RawMessage `json:"sensitive_values"`
	}
	Children []stateModule `json:"child_modules"`
}

type configModule struct {
	Resources []struct {
		Address  string
		Provider string `json:"provider_config_key"`
	}
	Calls     map[string]struct{ Module configModule } `json:"module_calls"`
	Variables map[string]struct{ Sensitive bool }
}

// decode accepts only a whole plan that Terraform finished making.
func decode(data []byte) (*document, error) {
	var doc document
	decoder := json.NewDecoder(bytes.NewReader(data))
	err := decoder.Decode(&doc)
	switch {
	case errors.Is(err, io.EOF):
		return nil, errors.New("it is empty; check that the command which made it succeeded, or " + howToGetAPlan)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the JSON is cut short; write it again with `terraform show -json tfplan`")
	case doc.LogLevel != "":
		return nil, errors.New("it is the log of `terraform plan -json`, which lacks the values that guard needs; " + howToGetAPlan)
	case doc.Lineage != "" || doc.Values != nil:
		return nil, errors.New("it is a state, not a plan; " + howToGetAPlan)
	case err != nil:
		return nil, notJSON(data, err)
	case len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0:
		return nil, errors.New("more text follows the JSON; give one plan, and only the standard output of `terraform show -json`")
	case doc.FormatVersion == "" || (doc.PlannedValues == nil && doc.Changes == nil && !doc.Errored):
		return nil, errors.New("it is JSON, but not a plan; " + howToGetAPlan)
	case !strings.HasPrefix(doc.FormatVersion, "1.") && !strings.HasPrefix(doc.FormatVersion, "0."):
		return nil, fmt.Errorf("its format_version is %q, and guard reads 0.x and 1.x; upgrade gcedrift", doc.FormatVersion)
	case doc.Errored:
		return nil, errors.New("planning failed, so the plan holds only part of the changes; fix what `terraform plan` reported and plan again")
	}
	return &doc, nil
}

// notJSON quotes nothing of the input, which may hold secrets.
func notJSON(data []byte, err error) error {
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("it is JSON, but not a plan (the wrong kind of value before byte %d); %s", mistyped.Offset, howToGetAPlan)
	}
	if bytes.HasPrefix(data, []byte("[command]")) {
		return errors.New("the wrapper of setup-terraform added its own lines; set terraform_wrapper: false")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && syntax.Offset > 1 && bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return fmt.Errorf("the JSON is damaged at byte %d; write it again with `terraform show -json tfplan`", syntax.Offset)
	}
	return errors.New("it is neither a saved plan nor JSON; " + howToGetAPlan)
}
