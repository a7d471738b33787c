package redact

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/datafile"
	"gcedrift/internal/terraform/splice"
)

// read is a call that reads a secret from the file that name gives.
type read struct {
	node  *config.Node
	name  hclsyntax.Expression
	path  []string
	reach reach
}

// filesOf lists the real paths that a call reads. It is not sure if its argument depends on a repetition or a resource.
func (s *Secrets) filesOf(r read) (paths []string, sure bool) {
	key := demandKey{node: r.node, expr: r.name}
	found, ok := s.files[key]
	if !ok {
		var names []string
		names, found.sure = s.evaluate(r.node, r.name)
		for _, name := range names {
			found.paths = append(found.paths, config.RealPath(s.config.Abs(name)))
		}
		s.files[key] = found
	}
	return found.paths, found.sure
}

type filesRead struct {
	paths []string
	sure  bool
}

func (s *Secrets) mayRead(r read, path string) bool {
	paths, sure := s.filesOf(r)
	if isNamed := slices.Contains(paths, config.RealPath(path)); sure || isNamed {
		return isNamed
	}
	// A key file that is read as it is will not be one of the tables that get edited.
	if len(r.path) == 0 && r.reach != marked {
		return false
	}
	if name, ok := r.name.(*hclsyntax.TemplateExpr); ok && len(name.Parts) > 0 {
		if end, ok := constant(name.Parts[len(name.Parts)-1]); ok {
			return strings.HasSuffix(path, filepath.Base(end))
		}
	}
	return true
}

// parseData returns nil for a file that is not a collection in any format.
func parseData(path string, content []byte) *datafile.File {
	formats := []datafile.Format{datafile.JSON, datafile.YAML, datafile.CSV}
	if strings.EqualFold(filepath.Ext(path), ".csv") {
		slices.Reverse(formats)
	}
	for _, format := range formats {
		if file, err := datafile.Parse(format, content); err == nil && !file.Root().IsScalar() {
			return file
		}
	}
	return nil
}

// inData finds the secrets in a file that functions read.
func (s *Secrets) inData(path string, content []byte) []splice.Span {
	file := parseData(path, content)
	d := dataWalk{names: s.names, content: content, seen: map[dataVisit]bool{}}
	for _, r := range s.reads {
		if !s.mayRead(r, path) {
			continue
		}
		if file == nil || len(r.path) == 0 || r.path[0] != decoded {
			return []splice.Span{{End: len(content)}}
		}
		d.follow(file.Root(), r.path[1:], r.reach)
	}
	if file != nil {
		d.byName(file.Root())
	}
	return d.spans
}

type dataWalk struct {
	names   names
	content []byte
	spans   []splice.Span
	// seen keeps aliases from being expanded.
	seen map[dataVisit]bool
}

type dataVisit struct {
	part  datafile.Part
	path  string
	reach reach
}

func (d *dataWalk) isNew(visit dataVisit) bool {
	seen := d.seen[visit]
	d.seen[visit] = true
	return !seen
}

func (d *dataWalk) text(part datafile.Part) string {
	return string(d.content[part.Span().Start:part.Span().End])
}

func (d *dataWalk) follow(part datafile.Part, path []string, reach reach) {
	if part.IsScalar() {
		if isWhole(path) && reach.covers(d.text(part)) {
			d.spans = append(d.spans, part.Span())
		}
		return
	}
	if len(path) == 0 && part.IsMapping() && reach&objects == 0 || !d.isNew(dataVisit{part, strings.Join(path, "\x01"), reach}) {
		return
	}
	if len(path) == 0 && reach&structure != 0 {
		d.spans = append(d.spans, part.Span())
	}
	for key, child := range part.Entries() {
		if part.IsMapping() && leadsTo(path, key) || !part.IsMapping() && entersList(path) {
			d.follow(child, rest(path), reach)
		}
	}
}

// covers judges a scalar by how it is written.
func (r reach) covers(scalar string) bool {
	switch _, err := strconv.ParseFloat(scalar, 64); {
	case slices.Contains([]string{"", `""`, "''", "null", "~"}, scalar) || r.spares(scalar):
		return false
	case scalar == "true" || scalar == "false":
		return r&structure != 0
	default:
		return err != nil || r&numbers != 0
	}
}

func (d *dataWalk) byName(part datafile.Part) {
	if part.IsScalar() || !d.isNew(dataVisit{part: part}) {
		return
	}
	for key, child := range part.Entries() {
		if reach := d.names.reachOf(key); reach != 0 {
			d.follow(child, nil, reach)
		}
		if isLabel(key) && child.IsScalar() {
			if reach := d.names.reachOf(strings.Trim(d.text(child), `"'`)); reach != 0 {
				d.follow(part, []string{"value"}, reach)
			}
		}
		d.byName(child)
	}
}
