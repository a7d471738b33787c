package gce

import (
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
func attachmentKeys(action schema.Action, boot bool) []schema.Field {
	supplied := func(name, since string) schema.Field {
		if boot {
			return suppliedKey(name, since, action)
		}
		return whileEncrypted(suppliedKey(name, since, action))
	}
	return []schema.Field{
		supplied("disk_encryption_key_raw", ""),
		supplied("disk_encryption_key_rsa", "6.28"),
		{Name: "disk_encryption_key_sha256", API: "diskEncryptionKey.sha256", Output: true, Unreported: true},
		whileEncrypted(schema.Field{Name: "disk_encryption_service_account", Since: "6.28", Action: action}),
		{Name: "kms_key_self_link", API: "diskEncryptionKey.kmsKeyName", Convert: keyOf, Computed: true, Same: samePath, Action: action, Warn: warnOfKey},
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

// diskKey is a block of a disk that names its key, or its source's.
func diskKey(name, since string, fields ...schema.Field) schema.Field {
	fields = append(fields, suppliedKey("raw_key", "", schema.Replace))
	block := schema.Field{Name: name, Since: since, Kind: schema.Blocks, Action: schema.Replace, Fields: fields}
	if name == "disk_encryption_key" {
		block.Warn, fields[0].Warn = warnOfKeyBlock, warnOfKey
	}
	return block
}

func warnOfKey(c schema.Change) *schema.Advice {
	switch {
	case !c.Config.IsEmpty():
		return &schema.Advice{Text: keyLostWarning}
	case !c.Block.Config.Attr("raw_key").IsEmpty() || !c.Block.Config.Attr("rsa_encrypted_key").IsEmpty():
		return &schema.Advice{Text: keyMixedWarning}
	}
	return nil
}

func warnOfKeyBlock(c schema.Change) *schema.Advice {
	switch {
	case c.Live.IsNull():
		return &schema.Advice{Text: keyLostWarning}
	case c.Live.Attr("kms_key_self_link").IsEmpty() && c.Live.Attr("kms_key_name").IsEmpty():
		return &schema.Advice{Text: keySuppliedWarning}
	}
	return nil
}

// exactKey is a KMS key that must be configured as the API spells it.
func exactKey(name, since string) schema.Field {
	return schema.Field{Name: name, Since: since, API: "kmsKeyName", Convert: keyOf, Action: schema.Replace}
}

func kmsKey() schema.Field {
	key := exactKey("kms_key_self_link", "")
	key.Same = samePath
	return key
}

func kmsAccount() schema.Field {
	return schema.Field{Name: "kms_key_service_account", Action: schema.Replace}
}
