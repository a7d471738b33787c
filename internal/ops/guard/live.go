package guard

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"gcedrift/gcpclient"
	"gcedrift/internal/load/googlehttp"
	"gcedrift/internal/load/survey"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/terraform/tfplan"
)

const (
	planChecks = "what is destroyed, shrunk, detached, released or stopped"
	liveChecks = "live twins, auto-delete on attached disks, and untracked VMs and addresses"
)

// needsLive reports whether the cloud could add to the judgement of a change.
func needsLive(c *change) bool {
	mayHoldMore := c.t.Stateful || isNetwork(c.t) || (isFrontend(c.t) && isExternal(c))
	return mayHaveTwin(c) || (mayHoldMore && c.destroys()) || (isVM(c.t) && len(dropped(c)) > 0)
}

// wanted are the projects to read, each as its provider block signs in, and the
// changes whose project the plan does not name. refusal is why a block cannot be followed.
func (j *judge) wanted(further []string) (projects map[string]gcpclient.Options, unplaced []*change, refusal error) {
	projects = map[string]gcpclient.Options{}
	var first *change
	want := func(project string, c *change) {
		if _, has := projects[project]; !has && project != "" {
			options, hidden, err := c.provider.signIn()
			projects[project], refusal, j.hidden = options, cmp.Or(refusal, err), append(j.hidden, hidden...)
		}
	}
	for _, c := range j.changes {
		if !needsLive(c) {
			continue
		}
		first = cmp.Or(first, c)
		known := cmp.Or(c.before.Or(c.recorded).Attr("project").Text(),
			c.after.Attr("project").Text(), c.provider.place(j.environment).Project)
		if known == "" {
			unplaced = append(unplaced, c)
		}
		// A project without Compute Engine cannot be read, and has no twins.
		if c.action != tfplan.Create || !c.recorded.IsNull() || !j.unborn[known] {
			want(known, c)
		}
		if planned := c.after.Attr("project").Text(); !j.unborn[planned] {
			want(planned, c)
		}
	}
	if first == nil {
		return nil, nil, nil
	}
	if len(unplaced) > 0 {
		// Before provider 5.0 a new object's project is known only after the
		// apply. It is most likely where the state's other objects are.
		for _, c := range j.changes {
			want(cloud.ParseID(c.id).Project, unplaced[0])
		}
	}
	for _, project := range further {
		want(project, first)
	}
	return projects, unplaced, refusal
}

// readLive fills j.live if it can, and says what it did and what went wrong.
func (j *judge) readLive(ctx context.Context, inputs Inputs) (Check, []string, error) {
	j.live = &cloud.Index{}
	skip := func(why string) (Check, []string, error) {
		if inputs.Live == LiveRequire {
			return liveCheck(Failed, "%s were not checked", liveChecks), []string{"--live require: " + why}, nil
		}
		return liveCheck(Skipped, "%s\nnot checked: %s", why, liveChecks), nil, nil
	}
	if inputs.Live == LiveOff {
		return skip("--live off")
	}
	projects, unplaced, refusal := j.wanted(inputs.Projects)
	if refusal != nil && inputs.Inventory == "" {
		return skip(refusal.Error())
	}
	var unseen string
	if len(j.hidden) > 0 && inputs.Inventory == "" {
		unseen = "the plan does not show the provider's " + diag.List(slices.Compact(slices.Sorted(slices.Values(j.hidden))))
	}
	if len(projects) == 0 && len(unplaced) > 0 {
		return skip(fmt.Sprintf("the plan does not name the project of %s; give --project", unplaced[0].address))
	}
	if len(projects) > 0 && inputs.Inventory == "" && !canSignIn(ctx, projects) {
		if unseen != "" {
			return skip("no credentials were found, and " + unseen +
				"; set GCEDRIFT_ACCESS_TOKEN or GOOGLE_CREDENTIALS, or give --inventory")
		}
		return skip("no credentials were found; set GOOGLE_CREDENTIALS or GOOGLE_OAUTH_ACCESS_TOKEN, " +
			"run `gcloud auth application-default login`, or give --inventory")
	}
	types := gce.Newest().Lineage()
	// A bad --inventory is an error even on a day when the plan has no need of it.
	reading, err := survey.ReadCloud(ctx, survey.Inputs{Inventory: inputs.Inventory, Progress: inputs.Progress}, projects, types)
	switch {
	case err != nil:
		return Check{}, nil, err
	case len(projects) == 0:
		return liveCheck(NotNeeded, "the cloud has nothing to add about these changes"), nil, nil
	}
	j.live = reading.Index
	for _, c := range j.changes {
		if err := reading.CheckAge(c.address.String(), c.t, c.before, c.recorded); err != nil {
			return Check{}, nil, err
		}
		// The cloud's links hold a project's id, where the plan may have its number.
		if id := j.live.Canonical(c.id); id != c.id && j.held[c.id] == c {
			j.held[id] = c
		}
	}
	check, gaps := describeReading(reading, slices.Sorted(maps.Keys(projects)), inputs.Inventory, unseen)
	return check, gaps, nil
}

func liveCheck(status Status, format string, args ...any) Check {
	return Check{Name: "live", Status: status, Detail: fmt.Sprintf(format, args...)}
}

// describeReading says what was read, and lists what was not. unseen says what the plan hides of the provider's sign-in.
func describeReading(reading *survey.Reading, projects []string, inventory, unseen string) (Check, []string) {
	source := "project " + diag.List(projects) + ", from the API"
	if inventory != "" {
		source = fmt.Sprintf("%s, taken %s", inventory, reading.Taken.UTC().Format("2006-01-02 15:04 UTC"))
	}
	if unseen != "" {
		source += ", with the environment's credentials, since " + unseen
	}
	if len(reading.Gaps) > 0 && unseen != "" {
		reading.Gaps = append(reading.Gaps,
			"guard signed in as the environment says, since "+unseen+"; GCEDRIFT_ACCESS_TOKEN gives it a token")
	}
	if len(reading.Gaps) > 0 {
		return liveCheck(Failed, "not all was read of %s\nnot fully checked: %s", source, liveChecks), reading.Gaps
	}
	return liveCheck(Ran, "%s\nread: %s", liveChecks, source), nil
}

// canSignIn holds if anyone has named credentials, good or bad, or the machine has its own.
func canSignIn(ctx context.Context, projects map[string]gcpclient.Options) bool {
	for _, options := range projects {
		if options.AccessToken != "" || options.Credentials != "" {
			return true
		}
	}
	return googlehttp.HasDefaultCredentials(ctx, "https://www.googleapis.com/auth/compute.readonly")
}
