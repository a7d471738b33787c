package harm

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

// The joint root calls a copy of each reader's root as a module, with its variable files as
// the arguments, so that one run of Terraform builds or plans a hundred of them.

func (c *checkout) callOf(one *reader) string { return c.id + "_" + one.name }

// texts are the checkout's files, with links followed.
func (c *checkout) texts() map[string]string {
	files := c.bed.Files()
	for name := range c.links {
		files[name] = c.bed.Read(name)
	}
	return files
}

// hasImportBlock holds for a root that Terraform does not take as a module.
func hasImportBlock(files map[string]string, one *reader) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(files)), func(name string) bool {
		return path.Dir(name) == one.dir && path.Ext(name) == ".tf" && importBlock.MatchString(files[name])
	})
}

var importBlock = regexp.MustCompile(`(?m)^import \{`)

// callFor is the module block for a reader. Terraform's own order of variable files holds.
func (c *checkout) callFor(files map[string]string, one *reader) string {
	var declarations string
	given := []string{path.Join(one.dir, "terraform.tfvars")}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if path.Dir(name) == one.dir && strings.HasSuffix(name, ".auto.tfvars") {
			given = append(given, name)
		} else if path.Dir(name) == one.dir && path.Ext(name) == ".tf" {
			declarations += files[name]
		}
	}
	for _, name := range one.varFiles {
		given = append(given, path.Join(one.dir, name))
	}
	call := hclwrite.NewEmptyFile()
	body := call.Body().AppendNewBlock("module", []string{c.callOf(one)}).Body()
	body.SetAttributeRaw("source", hclwrite.TokensForIdentifier(fmt.Sprintf(`"./%s/%s"`, c.callOf(one), one.dir)))
	for _, name := range given {
		file, diagnostics := hclwrite.ParseConfig([]byte(files[name]), name, hcl.InitialPos)
		if diagnostics.HasErrors() {
			c.blame(planFails, diagnostics.Error())
			continue
		}
		for variable, attribute := range file.Body().Attributes() {
			if strings.Contains(declarations, fmt.Sprintf("variable %q", variable)) {
				body.SetAttributeRaw(variable, attribute.Expr().BuildTokens(nil))
			}
		}
	}
	return string(call.Bytes())
}

// onReaders runs Terraform on all readers that can be modules, and again without a checkout whose error stopped it.
func (j joint) onReaders(checkouts []*checkout, args ...string) map[string]*outcome {
	outcomes := map[string]*outcome{}
	for stopped := true; stopped && len(checkouts) > 0; {
		j.gatherReaders(checkouts)
		j.Init()
		result := j.TryTerraform(append(args, "-json", "-parallelism=200")...)
		var byID map[string]*outcome
		if byID, stopped = readEvents(result.Stdout, args[0] == "apply"); byID[""] != nil || result.Exit != 0 && !anyFailed(byID) {
			j.t.Fatalf("Terraform failed in no one scenario: %v\n%s", byID[""], result.Stderr)
		}
		maps.Copy(outcomes, byID)
		checkouts = slices.DeleteFunc(slices.Clone(checkouts), func(c *checkout) bool {
			return byID[c.id] != nil && len(byID[c.id].planErrors) > 0
		})
	}
	return outcomes
}

func (j joint) gatherReaders(checkouts []*checkout) {
	copies, _ := fs.Glob(os.DirFS(j.Dir), "h[0-9]*")
	for _, name := range copies {
		must(j.t, os.RemoveAll(j.Path(name)))
	}
	merged, calls := parseState(""), ""
	for _, c := range checkouts {
		files := c.texts()
		for _, one := range c.readers {
			if hasImportBlock(files, one) {
				continue
			}
			calls += c.callFor(files, one)
			for name, text := range files {
				if !strings.HasSuffix(name, ".tfstate") && path.Base(name) != "backend.tf" {
					text = strings.ReplaceAll(text, "terraform.workspace", fmt.Sprintf("%q", one.workspace))
					j.Write(map[string]string{c.callOf(one) + "/" + name: text})
				}
			}
			for _, resource := range parseState(files[one.statePath()]).Resources {
				resource.Module = strings.TrimSuffix("module."+c.callOf(one)+"."+resource.Module, ".")
				merged.Resources = append(merged.Resources, resource)
			}
		}
	}
	j.Write(map[string]string{"main.tf": calls, stateFile: toJSON(merged)})
}

// scatterReaders gives each reader its part of the state, and its root the lock file.
func (j joint) scatterReaders(checkouts []*checkout) {
	merged := parseState(j.Read(stateFile))
	for _, c := range checkouts {
		for _, one := range c.readers {
			own, module := parseState(""), "module."+c.callOf(one)
			own.TerraformVersion, own.Serial, own.Lineage = merged.TerraformVersion, 1, c.callOf(one)
			for _, resource := range merged.Resources {
				if within, isOwn := strings.CutPrefix(resource.Module+".", module+"."); isOwn {
					resource.Module = strings.TrimSuffix(within, ".")
					own.Resources = append(own.Resources, withoutDependencies(resource))
				}
			}
			c.bed.Write(map[string]string{one.statePath(): toJSON(own), path.Join(one.dir, lockFile): j.Read(lockFile)})
		}
	}
}

// withoutDependencies drops the addresses that only the joint root has.
func withoutDependencies(resource stateResource) stateResource {
	for _, instance := range resource.Instances {
		instance["dependencies"] = json.RawMessage("[]")
	}
	return resource
}
