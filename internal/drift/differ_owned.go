package drift

import "gcedrift/internal/resource/schema"

// releaseOwned makes a difference an ordinary edit again when the configuration
// also removes, or switches off, what has owned the value so far.
func (a *Analysis) releaseOwned(f *Finding) {
	differences := f.Differences()
	for i := range differences {
		d := &differences[i]
		if d.Endless == "" || d.Origin != Edit || d.Field.Controller == nil {
			continue
		}
		owner := a.Owner(d.Field.Controller.ID(d.Change))
		if owner != nil && (owner.Action == schema.Delete || (owner.Instance != nil && d.Field.Controller.IsOff(owner.Config()))) {
			d.Endless, d.Unwanted = "", false
		}
	}
}
