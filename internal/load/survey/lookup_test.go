package survey

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/testing/gcesim"
)

// bed is a root beside project p, and a count of its analyses.
type bed struct {
	t        *testing.T
	sim      *gcesim.Sim
	inputs   Inputs
	analyses int
}

// newBed takes the state's resources, and then the path and body of each object to make.
func newBed(t *testing.T, configuration, resources string, objects ...string) *bed {
	b, dir := &bed{t: t, sim: gcesim.New()}, t.TempDir()
	server := httptest.NewServer(b.sim)
	t.Cleanup(server.Close)
	b.inputs = Inputs{Dirs: []string{dir}, Environ: []string{
		"GOOGLE_OAUTH_ACCESS_TOKEN=token", "GOOGLE_COMPUTE_CUSTOM_ENDPOINT=" + server.URL + "/compute/v1/",
		"GOOGLE_PROJECT=p", "GOOGLE_ZONE=us-central1-a",
	}}
	b.inputs.Progress = func(activity string) {
		if strings.HasPrefix(activity, "comparing") {
			b.analyses++
		}
	}
	b.check(os.WriteFile(filepath.Join(dir, "main.tf"), []byte(configuration), 0o644))
	b.check(os.WriteFile(filepath.Join(dir, "terraform.tfstate"), []byte(`{"version": 4, "resources": [`+resources+`]}`), 0o644))
	for _, object := range objects {
		path, body, _ := strings.Cut(object, " ")
		_, err := b.sim.Do("POST", "projects/p/"+path, body)
		b.check(err)
	}
	return b
}

func (b *bed) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *bed) run() *Survey {
	b.t.Helper()
	s, err := Run(b.t.Context(), b.inputs, Needs{Unmanaged: true})
	b.check(err)
	return s
}

func (b *bed) requestsFor(suffix string) (count int) {
	for _, request := range b.sim.Requests("token") {
		if strings.HasSuffix(request.Path, suffix) {
			count++
		}
	}
	return count
}

func (b *bed) refuse(partOfPath string) {
	b.sim.Inject(gcesim.Fault{
		Match: func(r gcesim.Request) bool { return strings.Contains(r.Path, partOfPath) },
		Error: &gcesim.Error{Status: http.StatusForbidden, Reason: "forbidden", Message: "Refused"},
	})
}

func entry(kind, name, attributes string) string {
	return `{"mode": "managed", "type": "google_compute_` + kind + `", "name": "` + name + `",
		"instances": [{"attributes": {"project": "p", "zone": "us-central1-a", ` + attributes + `}}]}`
}

const (
	fromFamily = `
		data "google_compute_image" "family" {
		  project = "debian-cloud"
		  family  = "debian-12"
		}
		data "google_compute_image" "named" {
		  project = "debian-cloud"
		  name    = data.google_compute_image.family.name
		}
		resource "google_compute_disk" "d" {
		  count = 3
		  name  = "d${count.index}"
		  image = data.google_compute_image.named.self_link
		}`
	group     = `zones/us-central1-a/instanceGroups {"name": "g"}`
	groupID   = "projects/p/zones/us-central1-a/instanceGroups/g"
	groupText = `resource "google_compute_instance_group" "g" { name = "g" }`
)

func TestWhatCanBeForeseenTakesOneAnalysis(t *testing.T) {
	b := newBed(t, fromFamily+"\n"+groupText, entry("instance_group", "g", `"name": "g"`), group)
	s := b.run()
	image := s.Roots[0].Analysis.Resources[0].Config().Attr("image").Text()
	if b.analyses != 1 || !strings.Contains(image, "/images/debian-12-") || len(s.Problems())+len(s.Unchecked) > 0 {
		t.Errorf("%d analyses gave the image %q, with %q and %v", b.analyses, image, s.Problems(), s.Unchecked)
	}
	if families, members := b.requestsFor("family/debian-12"), b.requestsFor("listInstances"); families != 1 || members != 1 {
		t.Errorf("%d requests for the family and %d for the members", families, members)
	}
}

func TestWhatOnlyTheAnalysisAsksTakesAnother(t *testing.T) {
	b := newBed(t, groupText, "", group)
	if s := b.run(); b.analyses != 2 || len(s.Problems()) > 0 {
		t.Errorf("%d analyses, and %q", b.analyses, s.Problems())
	}
}

func TestLaterWorkGetsItsAnswerOrAGap(t *testing.T) {
	for _, isDenied := range []bool{false, true} {
		b := newBed(t, "", "", group)
		s := b.run()
		if isDenied {
			b.sim.Deny("compute.instanceGroups.list")
		}
		var gapsSeen int
		isKnown := Settle(s, func() bool {
			gapsSeen = len(s.Gaps)
			return !s.Roots[0].Analysis.Input().Cloud.In(cloud.GroupMembers, groupID).IsNull()
		})
		if isKnown == isDenied || (gapsSeen == 1) != isDenied || b.requestsFor("listInstances") != 1 {
			t.Errorf("denied: %t, known: %t, gaps: %q", isDenied, isKnown, s.Gaps)
		}
	}
}

func TestADataSourceThatIsDeniedIsToldOfAndIsNoGap(t *testing.T) {
	b := newBed(t, fromFamily, "")
	b.refuse("/images/debian-12-")
	s := b.run()
	if cautions := s.Cautions(); len(s.Gaps) > 0 || len(cautions) != 1 || !strings.Contains(cautions[0], "compute.images.get") {
		t.Errorf("gaps %q and cautions %q", s.Gaps, cautions)
	}
}

func TestAFailureThatNothingNeedsIsNoGap(t *testing.T) {
	b := newBed(t, groupText, entry("instance_group", "g", `"name": "g"`))
	b.refuse("listInstances")
	if s := b.run(); len(s.Problems())+len(s.Unchecked)+len(s.Inventory().Gaps) > 0 {
		t.Errorf("the members of a deleted group gave %q and %v", s.Problems(), s.Unchecked)
	}
}
