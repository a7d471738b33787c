//go:build unix

package bench

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	"gcedrift/internal/testing/testbed"
)

// withoutLinkFilter has the fleet's programs reach a service that ignores a filter on selfLink.
func (f *fleet) withoutLinkFilter() *fleet {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if query := r.URL.Query(); strings.HasPrefix(query.Get("filter"), "selfLink") {
			query.Del("filter")
			r.URL.RawQuery = query.Encode()
		}
		f.Sim.ServeHTTP(w, r)
	}))
	f.t.Cleanup(server.Close)
	view := *f
	view.Bed = f.For(f.t)
	view.Setenv("GOOGLE_COMPUTE_CUSTOM_ENDPOINT", server.URL+"/compute/v1/")
	return &view
}

// measureEstate scans 50 projects, each with a root of its own, and a tenth of them.
func measureEstate(t testbed.T, results *table) {
	const projects, each = 50, 2_000
	top := testbed.New(t, testbed.Options{})
	var affected []string
	estate := &fleet{Bed: top, t: t}
	for i := range projects {
		project := fmt.Sprintf("project-%02d", i)
		f := newFleetIn(t, top.In(fmt.Sprintf("group%d/%s", i/(projects/10), project)), project, each, typedMap).drift(inPlace...)
		affected = append(affected, f.affected()...)
	}
	slices.Sort(affected)
	estate.slowed()
	results.add(tenthRun, typical(3, func() cost { return estate.scan("--recursive", "--format", "json", "group0") }))
	spent, result := estate.measure(2, "gcedrift", "scan", "--recursive", "--format", "json")
	estate.expectReported(affected, result)
	results.add(estateRun, spent)
}
