package statedoc

import (
	"crypto/sha256"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

const (
	uniqueLink       = "self_link_unique"
	startupAttribute = "metadata_startup_script"
	startupKey       = "startup-script"
)

// Track makes the provider follow a live value that the entry already holds
// elsewhere: a label, as labels["k"] or terraform_labels["k"], or
// metadata_startup_script.
func (e *Entry) Track(path string) error {
	attributes := e.Instance.Child("attributes")
	if path == startupAttribute {
		metadata := attributes.Child("metadata")
		if script := metadata.Get(startupKey); script != nil {
			attributes.set(startupAttribute, script)
			metadata.remove(startupKey)
			attributes.setChild("metadata", metadata)
			e.Instance.setChild("attributes", attributes)
		}
		return nil
	}
	live := attributes.Child("effective_labels")
	return e.editLabels(path, func(labels *Object, key string) {
		if labels.Get(key) == nil {
			labels.setText(key, live.Text(key))
		}
	})
}

// Untrack makes the provider stop following a label, or the one incarnation of
// an object that self_link_unique, instance_id, disk_id or address_id names.
func (e *Entry) Untrack(path string) error {
	if path != uniqueLink && path != "instance_id" && path != "disk_id" && path != "address_id" {
		return e.editLabels(path, (*Object).remove)
	}
	if attributes := e.Instance.Child("attributes"); attributes.Text(path) != "" {
		attributes.setText(path, "")
		e.Instance.setChild("attributes", attributes)
	}
	return nil
}

func (e *Entry) editLabels(path string, edit func(labels *Object, key string)) error {
	root, key, ok := mapEntry(path)
	if !ok || (root != "labels" && root != "terraform_labels") {
		return fmt.Errorf(`%s is not a label's path, like labels["env"]`, path)
	}
	attributes := e.Instance.Child("attributes")
	for _, name := range []string{root, "terraform_labels"} {
		labels := attributes.Child(name)
		count := len(labels)
		if edit(&labels, key); attributes.Get(name) != nil && len(labels) != count {
			attributes.setChild(name, labels)
		}
	}
	e.Instance.setChild("attributes", attributes)
	return nil
}

func mapEntry(path string) (root, key string, ok bool) {
	traversal, diags := hclsyntax.ParseTraversalAbs([]byte(path), "", hcl.InitialPos)
	if diags.HasErrors() || len(traversal) != 2 {
		return "", "", false
	}
	switch step := traversal[1].(type) {
	case hcl.TraverseAttr:
		return traversal.RootName(), step.Name, true
	case hcl.TraverseIndex:
		if step.Key.Type() == cty.String {
			return traversal.RootName(), step.Key.AsString(), true
		}
	}
	return "", "", false
}

// Digest is the same for two entries that say the same of their object,
// however Terraform laid them out. It is "" for no entry.
func (e *Entry) Digest() string {
	if e == nil {
		return ""
	}
	// Decode has checked the text, so only absent attributes fail, and stay absent.
	attributes, _ := jsontext.AppendFormat(nil, e.Instance.Get("attributes"), jsontext.ReorderRawObjects(true))
	status := e.Instance.Text("status") + string(e.Instance.Get("tainted"))
	return fmt.Sprintf("%x", sha256.Sum256(append(attributes, status...)))
}
