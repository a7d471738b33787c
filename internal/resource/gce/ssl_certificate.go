package gce

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
)

func managedCertificate(schema.Version) schema.Type {
	sameDomain := func(config, state string) bool {
		return strings.TrimRight(config, ".") == strings.TrimRight(state, ".")
	}
	return schema.Type{
		Name: "google_compute_managed_ssl_certificate", Noun: "SSL certificate", Collection: "sslCertificates", Scope: "global",
		Gcloud: schema.Gcloud{Global: true}, Amend: dropEmptyBlocks,
		Foreign: func(certificate cloud.Object, _ *cloud.Index) bool {
			return isGKEs(certificate) || hasPrefix(cloud.Name(certificate.ID), "mcrt-") || !isManagedCertificate(certificate)
		},
		Fields: []schema.Field{
			{Name: "managed", Fields: []schema.Field{{Name: "domains", Same: sameDomain}}},
			output("certificate_id", "id"),
			creationTime(),
		},
	}
}

func certificate(schema.Version) schema.Type {
	return ownCertificate("google_compute_ssl_certificate", "global")
}

func regionCertificate(schema.Version) schema.Type {
	return ownCertificate("google_compute_region_ssl_certificate", "regions")
}

// ownCertificate is one that was uploaded with its key.
func ownCertificate(name, scope string) schema.Type {
	isDigestOf := func(config, state string) bool { return fmt.Sprintf("%x", sha256.Sum256([]byte(config))) == state }
	return schema.Type{
		Name: name, Noun: "SSL certificate", Collection: "sslCertificates", Scope: scope, Gcloud: schema.Gcloud{Global: true},
		Foreign: func(certificate cloud.Object, _ *cloud.Index) bool {
			return isGKEs(certificate) || isManagedCertificate(certificate)
		},
		Fields: append(unreadSecret("private_key", isDigestOf),
			schema.Field{Name: "name", Declare: schema.Always},
			schema.Field{Name: "name_prefix", WriteOnly: true},
			output("certificate_id", "id"),
			creationTime(),
		),
	}
}

func isManagedCertificate(certificate cloud.Object) bool {
	return certificate.API.Attr("type").Text() == "MANAGED"
}
