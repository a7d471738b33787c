package gce

import (
	"slices"
	"strconv"
	"strings"

	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// warnOfWidening warns when a firewall rule's live value of one field lets
// through traffic that the configured value does not.
func warnOfWidening(field string) func(schema.Change) *diag.Advice {
	return func(c schema.Change) *diag.Advice {
		configured, live := c.Resource.Config, c.Resource.Live
		allows := !live.Attr("allow").IsEmpty()
		switch {
		case isNew(c):
			if field == "source_ranges" && allows && slices.ContainsFunc(live.Attr(field).Texts(), isEverywhere) {
				return &diag.Advice{Text: "the firewall rule is open to the whole internet; check that it should be"}
			}
			return nil
		case field == "allow" || (allows && field != "deny"):
			if matchesAllOf(field, configured, live) {
				return nil
			}
		case matchesAllOf(field, live, configured):
			return nil
		}
		return &diag.Advice{Text: "the firewall rule was widened: its " + field + " setting lets more traffic through than was configured; check that it should"}
	}
}

func isEverywhere(cidr string) bool { return strings.HasSuffix(cidr, "/0") }

// matchesAllOf reports whether, as far as one field goes, a rule applies to
// all the traffic that another does.
func matchesAllOf(field string, rule, other value.Value) bool {
	mine, theirs := rule.Attr(field), other.Attr(field)
	switch field {
	case "disabled":
		return !mine.True() || theirs.True()
	case "priority":
		return mine.Or(value.Int(defaultPriority)).Int() <= theirs.Or(value.Int(defaultPriority)).Int()
	case "allow", "deny":
		return eachHeld(portRanges(mine), portRanges(theirs), portRange.holds)
	}
	side, _, _ := strings.Cut(field, "_")
	selectsAll := func(rule value.Value) bool {
		return rule.Attr(side+"_ranges").IsEmpty() && rule.Attr(side+"_tags").IsEmpty() && rule.Attr(side+"_service_accounts").IsEmpty()
	}
	if selectsAll(rule) || selectsAll(other) {
		return selectsAll(rule)
	}
	return eachHeld(mine.Texts(), theirs.Texts(), func(a, b string) bool { return a == b || rangeHolds(a, b) })
}

func eachHeld[T any](outer, inner []T, holds func(outer, inner T) bool) bool {
	return !slices.ContainsFunc(inner, func(item T) bool {
		return !slices.ContainsFunc(outer, func(candidate T) bool { return holds(candidate, item) })
	})
}

type portRange struct {
	protocol    string
	first, last int
}

func (r portRange) holds(other portRange) bool {
	return r.protocol == "all" || (r.protocol == other.protocol && r.first <= other.first && other.last <= r.last)
}

func portRanges(blocks value.Value) []portRange {
	var ranges []portRange
	for _, block := range blocks.Items() {
		ports := block.Attr("ports").Texts()
		if len(ports) == 0 {
			ports = []string{"0-65535"}
		}
		for _, port := range ports {
			bounds := strings.Split(port, "-")
			first, _ := strconv.Atoi(bounds[0]) // The API accepts only numbers.
			last, _ := strconv.Atoi(bounds[len(bounds)-1])
			ranges = append(ranges, portRange{strings.ToLower(block.Attr("protocol").Text()), first, last})
		}
	}
	return ranges
}
