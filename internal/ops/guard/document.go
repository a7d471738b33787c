package guard

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"gcedrift/internal/terraform/legacy"
	"gcedrift/internal/terraform/tfplan"
)

const howToGetAPlan = "run `terraform plan -out=tfplan` and give guard that file, or the output of `terraform show -json tfplan`"

// decode accepts only a whole plan that Terraform finished making.
func decode(data []byte) (*tfplan.Plan, error) {
	doc, err := tfplan.Read(data)
	switch {
	case err != nil:
		return nil, withAdvice(data, err)
	case doc.FormatVersion == "" || (doc.PlannedValues == nil && doc.Changes == nil && !doc.Errored):
		return nil, errors.New("it is JSON, but not a plan; " + howToGetAPlan)
	case !strings.HasPrefix(doc.FormatVersion, "1.") && !strings.HasPrefix(doc.FormatVersion, "0."):
		return nil, fmt.Errorf("its format_version is %q, and guard reads 0.x and 1.x; upgrade gcedrift", doc.FormatVersion)
	case doc.Errored:
		return nil, errors.New("planning failed, so the plan holds only part of the changes; " +
			"fix what `terraform plan` reported and plan again")
	}
	return doc, nil
}

// readAdvice finishes the sentence of each of tfplan's errors.
var readAdvice = map[error]string{
	tfplan.ErrEmpty:    "; check that the command which made it succeeded, or " + howToGetAPlan,
	tfplan.ErrCutShort: "; write it again with `terraform show -json tfplan`",
	tfplan.ErrLog:      ", which lacks the values that guard needs; " + howToGetAPlan,
	tfplan.ErrState:    "; " + howToGetAPlan,
	tfplan.ErrMoreText: "; give one plan, and only the standard output of `terraform show -json`",
}

// withAdvice quotes nothing of the input, which may hold secrets.
func withAdvice(data []byte, err error) error {
	if advice, ok := readAdvice[err]; ok {
		return fmt.Errorf("%w%s", err, advice)
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("it is JSON, but not a plan (the wrong kind of value before byte %d); %s", mistyped.Offset, howToGetAPlan)
	}
	if legacy.IsSavedPlan(data) {
		return errors.New("it is a plan of Terraform 0.11, which has no JSON form; run `gcedrift scan` before the apply instead")
	}
	if bytes.HasPrefix(data, []byte("[command]")) {
		return errors.New("the wrapper of setup-terraform added its own lines; set terraform_wrapper: false")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && syntax.Offset > 1 && bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return fmt.Errorf("the JSON is damaged at byte %d; write it again with `terraform show -json tfplan`", syntax.Offset)
	}
	return errors.New("it is neither a saved plan nor JSON; " + howToGetAPlan)
}
