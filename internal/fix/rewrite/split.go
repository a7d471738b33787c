package rewrite

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/hclgen"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// splitting takes instances of downloaded modules out to calls of their own.
type splitting struct {
	Request
	// moved gives the new address of each instance that goes along, and originals what each instance of a new call is a copy of.
	moved, originals map[addr.Instance]addr.Instance
}

// Split gives each instance, with those beside it that have its key, a copy of its module's call. Only addresses
// change, which it returns. The request has no goals. An error is the refusal of the instance at the same index.
func Split(request Request, instances []*eval.Instance) ([]File, map[addr.Instance]addr.Instance, []error) {
	s := &splitting{request, map[addr.Instance]addr.Instance{}, map[addr.Instance]addr.Instance{}}
	d, refusals := newDraft(newRootFiles(request.Config, request.Others)), make([]error, len(instances))
	for i, instance := range instances {
		refusals[i] = s.copyCall(d, instance)
	}
	if errors.Join(refusals...) != nil {
		return nil, nil, refusals
	}
	files, err := d.finish()
	var at addr.Instance
	if err == nil {
		files, at, err = s.narrow(files)
	}
	for i, instance := range instances {
		if original := request.Before.Instance(cmp.Or(s.originals[at], at)); original == nil || callOfDownload(original) == callOfDownload(instance) {
			refusals[i] = err
		}
	}
	return filesOf(request.Config, files), s.moved, refusals
}

func (s *splitting) copyCall(d *draft, instance *eval.Instance) error {
	node := instance.Body().Scope.Node().Download()
	call, file := node.Call, node.Call.Header.Filename
	switch {
	case node.Parent.Parent != nil || repeatedBy(call) != "" || call.Syntax == nil || len(node.Parent.Module.Parts(call)) > 1:
		return errors.New("the call is repeated, lies in a module, has an override or is written in JSON")
	case !d.policy.private(node.Parent, file) || d.policy.generator(file) != "":
		return errors.New("other environments or roots read the call, or it is generated")
	case isPinnedBelow(d.config.Tree.Module, pinnedBelowOptional):
		return errors.New("required_version rules out a moved block between calls")
	}
	key, from := instance.Addr.Key, string(addr.Module("").Child(call.Labels[0], addr.Key{}))
	name := call.Labels[0] + "_" + strings.Trim(notInName.ReplaceAllString(key.String(), "_"), "_")
	if node.Parent.Module.Named("module", name, "") != nil {
		return fmt.Errorf("there is a module.%s already", name)
	}
	var blocks []string
	for _, other := range s.Before.Instances {
		rest, isInside := strings.CutPrefix(string(other.Addr.Module)+".", from+".")
		copied := other.Addr
		copied.Module = addr.Module(strings.TrimSuffix("module."+name+"."+rest, "."))
		switch {
		case !isInside:
			continue
		case other.Addr.Key.IsZero() && !other.Addr.Data:
			return fmt.Errorf("the new call would make a second %s", other.Addr.Block())
		case s.originals[copied].IsZero():
			s.originals[copied] = other.Addr
		}
		if _, isIndex := key.Index(); other.Addr.Key == key && !other.Addr.Data {
			if isIndex {
				copied = first(copied)
			}
			s.moved[other.Addr], s.originals[copied] = copied, other.Addr
			blocks = append(blocks, hclgen.Block{Type: "moved", Attributes: []hclgen.Attribute{
				{Name: "from", Expr: other.Addr.String()}, {Name: "to", Expr: copied.String()},
			}}.String())
		}
	}
	content := d.config.File(file).Bytes
	body := content[call.Syntax.OpenBraceRange.Start.Byte:call.Syntax.CloseBraceRange.End.Byte]
	text := fmt.Sprintf("\n\n# Split from %s, since its live values differ.\nmodule %q %s\n\n%s", from, name, body, strings.Join(blocks, "\n"))
	d.editor(file).Wrap(&hclsyntax.AnonSymbolExpr{SrcRange: call.Syntax.CloseBraceRange}, "", strings.ReplaceAll(text, "\r\n", "\n"))
	return nil
}

func callOfDownload(instance *eval.Instance) *config.Block {
	return instance.Body().Scope.Node().Download().Call
}

func first(address addr.Instance) addr.Instance {
	address.Key = addr.IntKey(0)
	return address
}

// Resolve has a reference to a copy see the original.
func (s *splitting) Resolve(instance *eval.Instance, attributes []string) (cty.Value, bool) {
	if original := s.Before.Instance(s.originals[instance.Addr]); original != nil {
		instance = original
	}
	return freeze(s.Resolver, s.Before).Resolve(instance, attributes)
}

// narrow takes from each call what the other is to make, and then gives the instances that moved their former values.
// An error comes with the instance that it is about, if there is one.
func (s *splitting) narrow(files map[string][]byte) (map[string][]byte, addr.Instance, error) {
	cfg, err := s.Config.With(files)
	if err != nil {
		return nil, addr.Instance{}, err
	}
	request := Request{Config: cfg, Before: eval.Evaluate(cfg, s), Resolver: s, Others: s.Others}
	kept := slices.Collect(maps.Values(s.moved))
	for _, instance := range request.Before.Instances {
		_, isCopy := s.originals[instance.Addr]
		if _, leaves := s.moved[instance.Addr]; leaves || (isCopy && !instance.Addr.Data && !slices.Contains(kept, instance.Addr)) {
			request.Goals = append(request.Goals, Goal{Addr: instance.Addr, Changes: []Change{{Op: Drop}}})
		}
	}
	for range 2 {
		found, _ := searchFor(request, budgetFor(len(request.Before.Instances)))
		for _, g := range request.Goals {
			if refusal := found.outcomes[g.Addr].Refusal; refusal != nil {
				return nil, g.Addr, errors.New(refusal.Summary)
			}
		}
		files, request.Config, request.Before, request.Goals = overlaid(files, found.files), found.config, found.after, nil
		for _, instance := range found.after.Instances {
			if original := s.Before.Instance(s.originals[instance.Addr]); original != nil && !instance.Addr.Data {
				changes := changesToward(instance.Body(), original.Body(), instance.Args, original.Args, nil)
				request.Goals = append(request.Goals, Goal{Addr: instance.Addr, Changes: changes})
			}
		}
	}
	if changed := changedOutputs(s.Before, request.Before); len(changed) > 0 {
		return nil, addr.Instance{}, errors.New("an output reads the call, and would lose the instance")
	}
	return files, addr.Instance{}, nil
}
