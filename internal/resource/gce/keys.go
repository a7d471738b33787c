package gce

import (
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// Warnings for a change of encryption, which an empty plan would otherwise hide.
const (
	keyLostWarning     = "the disk is no longer encrypted with the configured key; check that this was meant"
	keySuppliedWarning = "the disk is encrypted with a customer-supplied key, which the API does not return; a replacement would not be"
	keyMixedWarning    = "the configuration keeps its customer-supplied key, since removing it would replace the disk; remove it before any replacement"
)

// attachmentKeys are the encryption settings of a boot or attached disk. A
// refresh keeps the attached disk's supplied keys only while it has some key.
func attachmentKeys(boot bool) []schema.Field {
	supplied := func(name string) schema.Field {
		key := schema.Field{Name: name, WriteOnly: true, Secret: true}
		if boot {
			return key
		}
		return whileEncrypted(key)
	}
	return []schema.Field{
		supplied("disk_encryption_key_raw"),
		supplied("disk_encryption_key_rsa"),
		output("disk_encryption_key_sha256", "diskEncryptionKey.sha256"),
		whileEncrypted(schema.Field{Name: "disk_encryption_service_account"}),
		{Name: "kms_key_self_link", API: "diskEncryptionKey.kmsKeyName", Convert: keyOf, Same: samePath, Warn: warnOfKey},
	}
}

func whileEncrypted(field schema.Field) schema.Field {
	field.WriteOnly, field.Warn = false, warnOfKey
	field.Read = func(s schema.Source) value.Value {
		if s.API.Attr("diskEncryptionKey").IsNull() {
			return value.Null
		}
		return s.Prior.Attr(field.Name)
	}
	return field
}

// diskKeys are the blocks of a disk that name its key, and its sources'.
func diskKeys(key schema.Field) []schema.Field {
	own := key
	own.Warn = warnOfKey
	return []schema.Field{
		{Name: "disk_encryption_key", Warn: warnOfKeyBlock, Fields: []schema.Field{own}},
		{Name: "source_image_encryption_key", Fields: []schema.Field{key}},
		{Name: "source_snapshot_encryption_key", Fields: []schema.Field{key}},
	}
}

func warnOfKey(c schema.Change) *diag.Advice {
	switch {
	case !c.Config.IsEmpty():
		return &diag.Advice{Text: keyLostWarning}
	case !c.Block.Config.Attr("raw_key").IsEmpty() || !c.Block.Config.Attr("rsa_encrypted_key").IsEmpty():
		return &diag.Advice{Text: keyMixedWarning}
	}
	return nil
}

func warnOfKeyBlock(c schema.Change) *diag.Advice {
	switch {
	case c.Live.IsNull():
		return &diag.Advice{Text: keyLostWarning}
	case c.Live.Attr("kms_key_self_link").IsEmpty() && c.Live.Attr("kms_key_name").IsEmpty():
		return &diag.Advice{Text: keySuppliedWarning}
	}
	return nil
}

// exactKey is a KMS key that must be configured as the API spells it.
func exactKey(name string) schema.Field {
	return schema.Field{Name: name, API: "kmsKeyName", Convert: keyOf}
}

func kmsKey() schema.Field {
	key := exactKey("kms_key_self_link")
	key.Same = samePath
	return key
}
