package survey

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"gcedrift/internal/drift"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/config"
)

// fitToState loads the configuration again if the state shows its syntax to
// be another than was guessed, and gives a root of Terraform 0.11 its tables.
func (s *Survey) fitToState(ctx context.Context, r *Root, options config.Options, configErr error) (err error) {
	if options.Syntax = config.Current; r.isStateLegacy {
		options.Syntax = config.Legacy
	}
	if configErr != nil && options.Syntax == config.Current {
		return configErr
	}
	if configErr != nil || r.Config.Legacy != (options.Syntax == config.Legacy) {
		if err := s.configure(ctx, r, options); err != nil {
			return err
		}
	}
	if options.Syntax == config.Current || r.ProviderVersion() != "" && !r.Config.Legacy {
		return nil
	}
	release := drift.Release{Catalog: s.source.readable(legacyCatalog())}
	if release.Version, err = schema.ParseVersion(cmp.Or(r.ProviderVersion(), gce.LegacyRelease)); err != nil {
		return fmt.Errorf("the provider in %s: %w", r.Config.DataDir, err)
	}
	r.catalog, r.input.Google, r.input.GoogleBeta, r.IsLegacy = legacyCatalog(), release, release, true
	return nil
}

var legacyCatalog = sync.OnceValue(func() gce.Catalog { return gce.Legacy().KeepingProjectNumbers() })

// LegacyCaveat says what limits the comparison of a root of Terraform 0.11, or is "".
func (r *Root) LegacyCaveat() string {
	switch version := r.ProviderVersion(); {
	case !r.IsLegacy || strings.HasPrefix(version, "2.18."):
		return ""
	case version == "":
		return "the state is from Terraform 0.11 and the root does not name the provider's version, so " + gce.LegacyRelease + " is assumed"
	default:
		return fmt.Sprintf("under Terraform 0.11 gcedrift follows provider %s, and %s may plan otherwise", gce.LegacyRelease, version)
	}
}

// NotOnLegacy is the error for something that a root of Terraform 0.11 cannot have, and nil for any other root.
func (r *Root) NotOnLegacy(what, instead string) error {
	if !r.IsLegacy {
		return nil
	}
	return fmt.Errorf("%s is not available here, since the state is from Terraform 0.11; %s", what, instead)
}
