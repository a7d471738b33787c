package rewrite

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"gcedrift/internal/model/diag"
	"gcedrift/internal/terraform/config"
)

func refuse(code diag.Code, summary, byHand string) *Refusal {
	return &Refusal{Diagnostic: diag.New(code, summary, diag.Advice{Text: byHand})}
}

// refusal explains why a task has no candidate left.
func (s *search) refusal(t *task) *Refusal {
	if t.suspicion.unproven {
		text := s.outOfTrials() + " before it could tell whether this edit or another is at fault"
		if t.suspicion.given() {
			text += ": " + t.suspicion.String()
		}
		return refuse(diag.SearchLimit, text, "adopt fewer resources at a time; or "+s.byHand(t))
	}
	if refusal := s.sharedInput(t); refusal != nil {
		return refusal
	}
	switch {
	case t.op == Drop && t.failure.given() && !t.body.Scope.Node().Downloaded:
		return refuse(cmp.Or(t.failure.code, diag.InUse), "it cannot be taken out alone: "+t.failure.String(),
			"take out what depends on it by hand, and run gcedrift again")
	case t.failure.reader != "" && s.files.policy.sibling() != "":
		return refuse(diag.SharedConfig, fmt.Sprintf("no edit changes only %s: %s", t.path, t.failure),
			"give this environment a variable file of its own, declare it in .gcedrift.hcl, and adopt with --environment; "+
				"if no state uses the other file, name it with --var-file too or move it away")
	case t.obstacle != nil:
		refusal := *t.obstacle
		if t.failure.given() {
			refusal.Summary += "; by another way, " + t.failure.String()
		}
		return &refusal
	}
	return refuse(cmp.Or(t.failure.code, diag.NoEdit),
		fmt.Sprintf("no edit changes only %s: %s", t.path, cmp.Or(t.failure.String(), "its value is computed")),
		s.byHand(t))
}

func (s *search) outOfTrials() string {
	return fmt.Sprintf("the search used up its %d trials", s.budget.limit)
}

func (s *search) byHand(t *task) string {
	return fmt.Sprintf("%s for %s alone, at %s", t.instruction(), t.goal.Addr, s.files.line(t.goal.instance.RangeOf(t.path)))
}

const (
	revertIt = "undo the change with gcedrift revert"
	vendorIt = "add --vendor-modules to copy the module into this root and edit it there"
)

// downloadCall returns the call by which the user's own files reach a
// downloaded module, and says where the module comes from.
func downloadCall(node *config.Node) (call *config.Block, origin string) {
	node = node.Download()
	source, _ := node.Call.Text("source")
	if address, err := url.Parse(strings.TrimPrefix(source, "git::")); err == nil && address.Host != "" {
		source = address.Host + address.Path // without credentials
	}
	return node.Call, fmt.Sprintf("module.%s is downloaded from %s", node.Call.Labels[0], source)
}

// downloaded refuses a task that only an edit to the module itself would do.
func downloaded(t *task, node *config.Node) *Refusal {
	_, origin := downloadCall(node)
	if t.op == Ignore {
		return refuse(diag.DownloadedModule, origin+", and a caller cannot add ignore_changes to it",
			fmt.Sprintf("upgrade to a version that ignores %s; or %s", t.path, vendorIt))
	}
	if t.op == Drop {
		return refuse(diag.DownloadedModule, origin+", and no input was found that leaves this instance out", vendorIt)
	}
	return refuse(diag.DownloadedModule, fmt.Sprintf("%s, and no input was found that sets %s", origin, t.path),
		fmt.Sprintf("%s; upgrade to a version with an input for %s; %s; "+
			"or move the instance to a resource of its own, with a moved block, and there %s",
			revertIt, t.stem(), vendorIt, t.instruction()))
}

// sharedInput refuses a task for which a downloaded module has an input, but
// one that sets more than is wanted. It is nil for any other task.
func (s *search) sharedInput(t *task) *Refusal {
	node := t.body.Scope.Node()
	if !node.Downloaded || t.failure.kind != changesOther && t.failure.kind != changesProvider {
		return nil
	}
	call, origin := downloadCall(node)
	if t.inputs[call] == "" {
		return nil
	}
	remedy := "bring what else it reaches into line, and run gcedrift again"
	if s.goals.siblings[t.goal.Addr.Resource()] > 1 {
		remedy = fmt.Sprintf("split the instance off into a module call of its own, under the same name and with a moved block, "+
			"and there %s (with count, taking out any but the last renumbers the rest)", t.instruction())
	}
	refusal := refuse(diag.DownloadedModule,
		fmt.Sprintf("%s, and its input %s reaches more than this instance: %s", origin, t.inputs[call], t.failure),
		fmt.Sprintf("%s; %s; or %s", remedy, revertIt, vendorIt))
	refusal.SharesCall = s.goals.siblings[t.goal.Addr.Resource()] > 1
	return refusal
}
