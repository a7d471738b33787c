package gce

import (
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

const (
	scriptKey       = "startup-script"
	scriptAttribute = "metadata_startup_script"
	scriptWarning   = "the startup script was changed outside Terraform and runs as root at every boot; read it before you commit it"
)

// instanceMetadataFields share the live metadata out between the map and the
// startup script's own attribute, by what the state already holds.
func instanceMetadataFields(v schema.Version) []schema.Field {
	scriptIsApart := func(state value.Value) bool {
		if v.Before("4.0") {
			return state.Attr("metadata").Attr(scriptKey).IsNull()
		}
		return !state.Attr(scriptAttribute).IsEmpty()
	}
	return []schema.Field{
		{
			Name: "metadata", Kind: schema.Metadata,
			Read: func(s schema.Source) value.Value {
				metadata := metadataOf(s.API.Attr("metadata"))
				if scriptIsApart(s.State) {
					return metadata.With(scriptKey, value.Null)
				}
				return metadata
			},
			Warn: warnOfScript,
		},
		{
			Name: scriptAttribute,
			Read: func(s schema.Source) value.Value {
				if scriptIsApart(s.State) {
					return metadataOf(s.API.Attr("metadata")).Attr(scriptKey)
				}
				return value.Null
			},
			ActionOf: func(c schema.Change) schema.Action {
				if v.Since("6.14") && onlyChangesPlace(c) {
					return schema.Update
				}
				return schema.Replace
			},
			Warn: warnOfNew(scriptWarning),
		},
	}
}

// warnOfScript covers the keys for Linux and Windows, inline and by URL.
func warnOfScript(c schema.Change) *diag.Advice {
	if !hasPrefix(c.Key, scriptKey, "windows-"+scriptKey) {
		return nil
	}
	return warnOfNew(scriptWarning)(c)
}

func onlyChangesPlace(c schema.Change) bool {
	inMap := func(vm value.Value) value.Value { return vm.Attr("metadata").Attr(scriptKey) }
	return (c.Live.IsEmpty() && value.Equal(c.Config, inMap(c.Resource.Live))) ||
		(c.Config.IsEmpty() && value.Equal(c.Live, inMap(c.Resource.Config)))
}

// TrackStartupScript rewrites the state of an imported VM so that its startup
// script is in the attribute where the configuration has it. It returns that
// attribute, or "" when nothing needs to move.
func TrackStartupScript(config, imported value.Value) (value.Value, string) {
	script := imported.Attr("metadata").Attr(scriptKey)
	if script.IsEmpty() || config.Attr(scriptAttribute).IsEmpty() {
		return imported, ""
	}
	metadata := imported.Attr("metadata").With(scriptKey, value.Null)
	return imported.With("metadata", metadata).With(scriptAttribute, script), scriptAttribute
}
