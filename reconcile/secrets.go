package reconcile

import (
	"cmp"
	"strconv"
	"strings"

	"gcedrift/internal/fix/repair"
	"gcedrift/internal/fix/rewrite"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/redact"
)

// sides are the secrets of a configuration before and after its edits.
type sides struct {
	before, after *redact.Secrets
	// copies gives the path under which a unit's configuration knows one of the user's files.
	copies map[string]string
}

func sidesOf(cfg *config.Config, plan *repair.Plan) sides {
	s, contents := sides{before: eval.WrittenSecrets(cfg), copies: map[string]string{}}, map[string][]byte{}
	for i, file := range plan.Files {
		if plan.Copies == nil {
			contents[file.Path] = file.After
		} else if contents[plan.Copies[i].Path] = plan.Copies[i].After; plan.Copies[i].Path != cfg.InputsFile() {
			s.copies[file.Path] = plan.Copies[i].Path
		}
	}
	if edited, err := cfg.With(contents); err == nil {
		s.after = eval.WrittenSecrets(edited)
	}
	return s
}

// mask hides the secrets in a file's diff. The diff is of the real text, so that an edit within a secret still shows.
func (s sides) mask(file rewrite.File, diff string) string {
	var before, after []string
	file.Path = cmp.Or(s.copies[file.Path], file.Path)
	if file.Before != nil {
		before = strings.Split(s.before.Mask(file.Path, file.Before), "\n")
	}
	if s.after != nil {
		after = strings.Split(s.after.Mask(file.Path, file.After), "\n")
	}
	lineOf := func(lines []string, number *int) string {
		if *number++; *number-2 < len(lines) {
			return lines[*number-2]
		}
		return secret.Mask
	}
	var masked strings.Builder
	from, to := 0, 0
	for line := range strings.Lines(diff) {
		text := strings.TrimSuffix(line[1:], "\n")
		switch start := hunkHeader.FindStringSubmatch(line); {
		case start != nil:
			from, _ = strconv.Atoi(start[1])
			to, _ = strconv.Atoi(start[2])
		case from == 0 && to == 0:
		case line[0] == '-':
			text = lineOf(before, &from)
		case line[0] == '+':
			text = lineOf(after, &to)
		case line[0] == ' ':
			text = stricter(text, lineOf(before, &from), lineOf(after, &to))
		}
		masked.WriteString(line[:1] + text + "\n")
	}
	return masked.String()
}

// stricter shows no more of a line than either side does.
func stricter(line, one, other string) string {
	switch {
	case one == line:
		return other
	case other == line || other == one:
		return one
	default:
		return secret.Mask
	}
}

// terraformError marks the text of Terraform's errors, which quote source lines and values.
const terraformError = "Error: "

func (p *presenter) errorText(text string) string {
	if p.messages == nil {
		var all []*redact.Secrets
		for _, root := range p.survey.Roots {
			all = append(all, eval.WrittenSecrets(root.Config))
		}
		if p.patch.after != nil {
			all = append(all, p.patch.after)
		}
		p.messages = redact.NewMessages(all...)
	}
	return p.messages.Mask(text)
}
