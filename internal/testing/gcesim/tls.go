package gcesim

import (
	"slices"
	"time"
)

var (
	restrictedCiphers = []string{
		"TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384", "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256",
		"TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384", "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256",
	}
	modernCiphers = slices.Concat(restrictedCiphers, []string{
		"TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA", "TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA",
		"TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA", "TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA",
	})
	compatibleCiphers = slices.Concat(modernCiphers, []string{
		"TLS_RSA_WITH_3DES_EDE_CBC_SHA", "TLS_RSA_WITH_AES_128_CBC_SHA", "TLS_RSA_WITH_AES_128_GCM_SHA256",
		"TLS_RSA_WITH_AES_256_CBC_SHA", "TLS_RSA_WITH_AES_256_GCM_SHA384",
	})
)

func sslPolicyKind() *kind {
	return &kind{
		singular: "sslPolicy", scopes: []string{"regions", global}, fingerprint: true, fixed: []string{},
		usedBy: []string{"targetHttpsProxies", "targetSslProxies"},
		settle: func(t *tx, _ ref, d doc) {
			d.defaults(doc{"profile": "COMPATIBLE", "minTlsVersion": "TLS_1_0"})
			t.require(d.has("customFeatures") == (d.str("profile") == "CUSTOM"), "Custom features go with the profile CUSTOM, and only with it.")
			ciphers := map[string][]string{
				"RESTRICTED": restrictedCiphers, "MODERN": modernCiphers, "COMPATIBLE": compatibleCiphers, "CUSTOM": d.strings("customFeatures"),
			}
			d.drop("enabledFeatures")
			for _, cipher := range slices.Sorted(slices.Values(ciphers[d.str("profile")])) {
				d.add("enabledFeatures", cipher)
			}
		},
	}
}

// certificateKind does not read the certificate, so any text will do for one.
func certificateKind() *kind {
	return &kind{
		singular: "sslCertificate", scopes: []string{"regions", global},
		usedBy: []string{"targetHttpsProxies", "targetSslProxies"},
		create: func(t *tx, _ ref, d doc) {
			d.defaults(doc{"type": "SELF_MANAGED", "certificate": d.child("selfManaged")["certificate"]})
			if d.str("type") == "MANAGED" {
				managed := d.ensure("managed")
				managed["status"] = "PROVISIONING"
				for _, domain := range managed.strings("domains") {
					managed.ensure("domainStatus")[domain] = "PROVISIONING"
				}
				return
			}
			t.requireField(d, "certificate")
			d.drop("privateKey")
			d["selfManaged"] = doc{"certificate": d["certificate"]}
			d["expireTime"] = time.Now().AddDate(1, 0, 0).In(pacific).Format(timeLayout)
		},
	}
}
