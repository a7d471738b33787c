package testbed

import (
	"fmt"
	"path"
	"regexp"
	"strings"
)

var (
	requiresProviders  = regexp.MustCompile(`required_providers`)
	configuresProvider = regexp.MustCompile(`(?m)^\W*provider\s+"?google"?\s*\{|"provider"\s*:\s*[\[{]`)
	configurationFile  = regexp.MustCompile(`\.(tf|tofu)(\.json)?$`)
)

const versionBlock = `terraform {
  required_providers {
    google = {
      source  = "hashicorp/google"
      version = %q
    }
  }
}
`

const providerBlock = `provider "google" {
  project = %q
  region  = %q
  zone    = %q
}
`

// Init runs terraform init. First it writes testbed.tf, with the provider's
// version and a provider block for Project, Region and Zone, leaving out
// whichever the root has already. Apply and Plan call Init when it is needed.
func (b *Bed) Init(args ...string) {
	b.t.Helper()
	var root strings.Builder
	for name, text := range b.Files() {
		if path.Dir(name) == "." && configurationFile.MatchString(name) {
			root.WriteString(text + "\n")
		}
	}
	var blocks []string
	if b.options.Legacy {
		b.installLegacyProvider()
	} else if !requiresProviders.MatchString(root.String()) {
		blocks = append(blocks, fmt.Sprintf(versionBlock, b.options.Provider))
	}
	if !configuresProvider.MatchString(root.String()) {
		blocks = append(blocks, fmt.Sprintf(providerBlock, Project, Region, Zone))
	}
	if blocks != nil {
		b.Write(map[string]string{"testbed.tf": strings.Join(blocks, "\n")})
	}
	b.Terraform(append([]string{"init", "-no-color"}, args...)...)
	b.initialised.Store(b.Dir, true)
}

func (b *Bed) initIfNeeded() {
	b.t.Helper()
	if _, done := b.initialised.Load(b.Dir); !done {
		b.Init()
	}
}

// The provider sleeps between its calls, so a wide apply is a short one.
const parallelism = "-parallelism=64"

// Apply runs terraform apply, which must succeed.
func (b *Bed) Apply(args ...string) Result {
	b.t.Helper()
	b.initIfNeeded()
	return b.Terraform(append([]string{"apply", "-auto-approve", "-no-color", parallelism}, args...)...)
}
