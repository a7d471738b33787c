package guard

import (
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/shell"
)

// adviseNewType names the runbook for a plan that replaces a disk, or a VM, over the type of the disk.
func (j *judge) adviseNewType(f *Finding, path addr.Path) {
	c := f.about
	isType := (isDisk(c.t) && path.String() == "type") || (isVM(c.t) && path.String() == "boot_disk[0].initialize_params[0].type")
	if planned := c.after.At(path); isType && !planned.IsUnknown() && planned.Text() != "" {
		command := shell.Command{"gcedrift", "runbook", "disk", f.Address}
		if j.dir != "." {
			command = append(command, j.dir)
		}
		f.advise("to change the type and keep the data, replace the disk by a copy:", append(command, "--to-type", cloud.Name(planned.Text())))
	}
}
