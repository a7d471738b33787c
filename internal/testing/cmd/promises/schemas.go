package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// schema is the part of JSON Schema that gcedrift's schemas use to describe a document.
type schema struct {
	Defs                 map[string]*schema `json:"$defs"`
	Ref                  string             `json:"$ref"`
	OneOf                []*schema
	Type                 json.RawMessage
	Properties           map[string]*schema
	Required             []string
	AdditionalProperties *schema
	Items                *schema
	Const                json.RawMessage
	Enum                 []json.RawMessage
}

// schemasOf lists what the JSON schemas in docs say that a reader may rely on.
func schemasOf(source string) (all []string, err error) {
	files := os.DirFS(source)
	names, err := fs.Glob(files, "docs/*.schema.json")
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		facts, err := schemaFacts(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path.Join(source, name), err)
		}
		for _, fact := range facts {
			all = append(all, path.Base(name)+": "+fact)
		}
	}
	return all, nil
}

// schemaFacts lists each member by its path in the document, with its type, its
// values and whether it is required. So it does not matter how $defs are arranged.
func schemaFacts(text []byte) ([]string, error) {
	root := new(schema)
	if err := json.Unmarshal(text, root); err != nil {
		return nil, err
	}
	w := &schemaWalk{defs: root.Defs, inside: map[string]bool{}}
	// The choices at the top are separate documents, which share some members' names.
	for _, document := range root.OneOf {
		w.visit(path.Base(document.Ref), document)
	}
	root.OneOf = nil
	w.visit("", root)
	slices.Sort(w.facts)
	return slices.Compact(w.facts), nil
}

type schemaWalk struct {
	defs map[string]*schema
	// inside holds the definitions being visited, so that one may refer to itself.
	inside map[string]bool
	facts  []string
}

func (w *schemaWalk) visit(at string, s *schema) {
	if s == nil {
		return
	}
	if name := path.Base(s.Ref); s.Ref != "" && !w.inside[name] {
		w.inside[name] = true
		w.visit(at, w.defs[name])
		w.inside[name] = false
	}
	for _, choice := range s.OneOf {
		w.visit(at, choice)
	}
	if s.Type != nil {
		w.note(at + " has the type " + strings.Join(strings.Fields(string(s.Type)), ""))
	}
	for _, value := range slices.Concat(s.Enum, []json.RawMessage{s.Const}) {
		if value != nil {
			w.note(at + " may be " + string(value))
		}
	}
	for _, name := range s.Required {
		w.note(at + "." + name + " is required")
	}
	for name, member := range s.Properties {
		w.note(at + "." + name)
		w.visit(at+"."+name, member)
	}
	w.visit(at+".*", s.AdditionalProperties)
	w.visit(at+"[]", s.Items)
}

func (w *schemaWalk) note(fact string) { w.facts = append(w.facts, fact) }
