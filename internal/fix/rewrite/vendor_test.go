package rewrite

import "testing"

func TestPackageName(t *testing.T) {
	for source, want := range map[string]string{
		"terraform-google-modules/vm/google":                           "vm",
		"terraform-google-modules/vm/google//modules/compute_instance": "vm",
		"app.terraform.io/acme/bastion/google":                         "bastion",
		"github.com/acme/terraform-google-db":                          "terraform-google-db",
		"git::https://example.com/acme/net.git//vpc?ref=v1.2.0":        "net",
		"git@example.com:acme/net.git?ref=release/1":                   "net",
		"git::file:///srv/compute.git//modules/vm":                     "compute",
		"https://example.com/vm.tar.gz":                                "vm",
		"https://example.com/..":                                       "module",
	} {
		if got := packageName(source); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}
