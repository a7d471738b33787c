package journal

import (
	"context"
	"errors"

	"gcedrift/internal/tfcli"
)

// install has Terraform find the modules that the files now name. Until then it
// neither pulls nor pushes.
func (r *record) install(ctx context.Context, tool tfcli.Tool) error {
	if !r.Installs {
		return nil
	}
	return tool.InstallModules(ctx)
}

// reinstallAfter follows a failure that has put the files back.
func (r *record) reinstallAfter(ctx context.Context, tool tfcli.Tool, failure error) error {
	if failure != nil && r.install(context.WithoutCancel(ctx), tool) != nil {
		return errors.Join(failure, errors.New("the modules need `terraform init`"))
	}
	return failure
}
