package e2e

import (
	_ "embed"
	"flag"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/testing/testbed"
)

var allMigrations = flag.Bool("migrations", false, "move ten VMs, and kill each kind of runbook after every step")

func onlyInFull(t *testing.T) {
	if !*allMigrations {
		t.Skip("make migrations runs it")
	}
	t.Parallel()
}

const inProject = "projects/" + testbed.Project + "/"

var (
	//go:embed testdata/migration.txtar
	migrationRoot string
	//go:embed testdata/migration-shapes.txtar
	migrationShapes string
)

func migrationBed(t *testing.T, size int, edits ...string) *testbed.Bed {
	bed := testbed.New(t, testbed.Options{Provider: "6.49.2"})
	bed.WriteTxtar(strings.NewReplacer(edits...).Replace(migrationRoot))
	bed.Write(map[string]string{"terraform.tfvars": fmt.Sprintf("size = %d\n", size)})
	bed.Apply()
	return bed
}

// slot is a device of a VM, wherever that is, with every disk that may be in it.
type slot struct {
	vm, device string
	disks      []string
	// newest is the latest mark that any of the disks had.
	newest string
}

// ledger follows the data of some slots.
type ledger struct {
	t     *testing.T
	bed   *testbed.Bed
	slots []*slot
}

func ledgerOf(t *testing.T, bed *testbed.Bed, size int) *ledger {
	l := &ledger{t: t, bed: bed}
	for i := range size {
		vm := fmt.Sprint("web-", i)
		for device, disk := range map[string]string{"persistent-disk-0": vm, "data": fmt.Sprint("data-", i)} {
			l.slots = append(l.slots, &slot{vm: vm, device: device, disks: []string{
				inZoneA + "disks/" + disk, inZoneB + "disks/" + disk, inZoneA + "disks/" + disk + "-ssd", "regions/us-central1/disks/" + disk,
			}})
		}
	}
	l.check("the start")
	watchGcloud(t, bed, func(r *http.Request) { l.check(r.Method + " " + r.URL.Path) })
	return l
}

func (l *ledger) vm(name string) value.Value {
	return objectAt(l.bed, inZoneB+"instances/"+name).Or(objectAt(l.bed, inZoneA+"instances/"+name))
}

// held is the mark of the disk in a slot, or "".
func (l *ledger) held(s *slot) string {
	for _, attached := range l.vm(s.vm).Attr("disks").Items() {
		if attached.Attr("deviceName").Text() == s.device {
			return l.bed.Sim.Mark(attached.Attr("source").Text())
		}
	}
	return ""
}

// check wants one disk of each slot to hold all that was ever written there, and no VM to hold less.
func (l *ledger) check(after string) {
	for _, s := range l.slots {
		var marks []string
		for _, disk := range s.disks {
			marks = append(marks, l.bed.Sim.Mark(inProject+disk))
		}
		newest := slices.MaxFunc(marks, func(a, b string) int { return len(a) - len(b) })
		isLost := slices.ContainsFunc(append(marks, s.newest), func(mark string) bool { return !strings.HasPrefix(newest, mark) })
		if held := l.held(s); newest == "" || isLost || (held != "" && held != newest) {
			l.t.Errorf("after %s, %s of %s had %q; it holds %q, and its disks have %q", after, s.device, s.vm, s.newest, held, marks)
		}
		s.newest = newest
	}
}

// restart stops and starts each VM that can start, as an operator or a schedule might, and counts those.
func (l *ledger) restart() (started int) {
	for i := 0; i < len(l.slots); i += 2 {
		if link := l.vm(l.slots[i].vm).Attr("selfLink").Text(); link != "" {
			l.bed.API("POST", link+"/stop", "")
			if _, err := l.bed.Sim.Do("POST", link+"/start", ""); err == nil {
				started++
			}
		}
	}
	l.check("a restart")
	return started
}

func (l *ledger) expectRunningOnTheNewest() {
	l.check("the end")
	for _, s := range l.slots {
		if status := l.vm(s.vm).Attr("status").Text(); status != "RUNNING" || l.held(s) != s.newest {
			l.t.Errorf("%s is %q, with %q in %s; the newest is %q", s.vm, status, l.held(s), s.device, s.newest)
		}
	}
}

func expectZoneLeft(t *testing.T, bed *testbed.Bed) {
	for _, path := range []string{inZoneA + "instances", inZoneA + "disks", inZoneA + "instanceGroups", "global/instanceTemplates"} {
		if left := objectAt(bed, path).Attr("items"); !left.IsEmpty() {
			t.Errorf("%s still has %s", path, left.Get("0.name"))
		}
	}
}

var moveArguments = []string{"runbook", "move", "--from-zone", testbed.Zone, "--to-zone", "us-central1-b", "--keep-image"}

func TestMigrationOfVMsBehindALoadBalancer(t *testing.T) {
	t.Parallel()
	size := 2
	if *allMigrations {
		size = 10
	}
	bed := migrationBed(t, size)
	bed.Sh("git init -q && git add *.tf *.tfvars")
	bed.Gcedrift(append(moveArguments, "--script", "../move.sh")...).Expect(0)
	data := ledgerOf(t, bed, size)
	watchGcloud(t, bed, func(r *http.Request) {
		data.check(r.Method + " " + r.URL.Path)
		serving := 0
		for _, backend := range objectAt(bed, "global/backendServices/web").Attr("backends").Items() {
			health := bed.API("POST", "global/backendServices/web/getHealth", value.Null.With("group", backend.Attr("group")).String())
			serving += strings.Count(fmt.Sprint(health), ":HEALTHY")
		}
		if serving < size-1 {
			t.Errorf("%d VMs serve after %s %s", serving, r.Method, r.URL.Path)
		}
	})
	bed.Sh("sh ../move.sh").Expect(0)

	data.expectRunningOnTheNewest()
	expectZoneLeft(t, bed)
	bed.Plan().ExpectEmpty()
	diff := bed.Sh("git diff -U0").Stdout
	changed := len(regexp.MustCompile(`(?m)^[-+]([^-+]|$)`).FindAllString(diff, -1))
	if t.Logf("%d VMs moved, and %d lines changed:\n%s", size, changed, diff); changed > 15 {
		t.Error("more than 15 lines changed")
	}
	expectMentions(t, bed.Sh("sh ../move.sh").Expect(0).Stderr, "finished already")
}

func TestMigrationOfOtherShapes(t *testing.T) {
	onlyInFull(t)
	bed := testbed.New(t, testbed.Options{})
	bed.WriteTxtar(migrationShapes)
	bed.Apply()
	spare := objectAt(bed, inZoneA+"disks/spare").Attr("id").Text()
	bed.Gcedrift("runbook", "move", "--from-zone", testbed.Zone, "--to-zone", "us-central1-b", "--script", "move.sh").Expect(0)
	bed.Sh("sh move.sh").Expect(0)
	expectZoneLeft(t, bed)
	bed.Plan().ExpectEmpty()
	snapshot := cloud.Name(objectAt(bed, inZoneB+"disks/spare").Attr("sourceSnapshot").Text())
	if objectAt(bed, "global/snapshots/"+snapshot).Attr("sourceDiskId").Text() != spare {
		t.Error("the detached disk has no copy")
	}
	pool := objectAt(bed, "regions/us-central1/targetPools/standby").Attr("instances").MapStrings(cloud.Relative).Texts()
	if !slices.Equal(pool, []string{inProject + inZoneB + "instances/standby"}) {
		t.Errorf("the pool holds %q", pool)
	}
}

// interruption is a runbook on one VM of migration.txtar.
type interruption struct {
	name      string
	arguments []string
	// edits are pairs of old and new text in the root.
	edits []string
	// ends is the disk that the VM must end with.
	ends string
}

var interruptions = []interruption{
	{name: "move", arguments: moveArguments, ends: inZoneB + "disks/data-0"},
	{name: "move-deleting-first", arguments: moveArguments, edits: []string{"% 2 == 1", "% 2 == 0"}, ends: inZoneB + "disks/data-0"},
	{
		name: "disk-type", ends: inZoneA + "disks/data-0-ssd",
		arguments: []string{"runbook", "disk", "google_compute_disk.data[0]", "--to-type", "pd-ssd"},
	},
	{
		name: "disk-regional", ends: "regions/us-central1/disks/data-0",
		arguments: []string{"runbook", "disk", "google_compute_disk.data[0]", "--to-regional", "us-central1-a,us-central1-b"},
	},
	{
		name: "boot-disk-type", ends: inZoneA + "disks/web-0-ssd",
		arguments: []string{"runbook", "disk", "google_compute_instance.web[0]", "--to-type", "pd-ssd"},
	},
}

// killPoint is where a script ends a step, has edited the files but not the state, or has left a VM without a disk.
var killPoint = regexp.MustCompile(`(?m)^(announce '|sh \.gcedrift/| *gcloud compute instances attach-disk )`)

// killAt runs a script up to the first of its kill points that is not before the given one.
func killAt(bed *testbed.Bed, script string, point int) {
	passed := 0
	bed.Write(map[string]string{"../killed.sh": killPoint.ReplaceAllStringFunc(script, func(line string) string {
		if passed++; passed <= point {
			return line
		}
		return "kill -9 $$\n" + line
	})})
	bed.Run(bed.Command("sh", "../killed.sh")).Expect(-1)
}

// play kills one script further on in each run, at the points whose lines match, and then lets it end.
func (i interruption) play(t *testing.T, at *regexp.Regexp, restarts, forgets bool) {
	bed := migrationBed(t, 1, i.edits...)
	bed.Gcedrift(append(slices.Clone(i.arguments), "--script", "../runbook.sh")...).Expect(0)
	script, data := bed.Read("../runbook.sh"), ledgerOf(t, bed, 1)
	kills, started := 0, 0
	for point, place := range killPoint.FindAllStringIndex(script, -1) {
		if line, _, _ := strings.Cut(script[place[0]:], "\n"); point == 0 || !at.MatchString(line) {
			continue
		}
		killAt(bed, script, point)
		if kills++; restarts {
			started += data.restart()
		}
		if forgets {
			bed.Sh("rm -rf .gcedrift").Expect(0)
		}
	}
	bed.Sh("sh ../runbook.sh").Expect(0)
	if t.Logf("%d kills, %d restarts", kills, started); kills == 0 {
		t.Error("the script was never killed")
	}

	data.expectRunningOnTheNewest()
	vm := data.vm("web-0")
	if users := objectAt(bed, i.ends).Attr("users").Texts(); !slices.Equal(users, []string{vm.Attr("selfLink").Text()}) {
		t.Errorf("%s is held by %q", i.ends, users)
	}
	if vm.Get("metadata.items.0.value").Text() != "web 0" || !vm.Get("disks.0.autoDelete").True() {
		t.Errorf("the VM lost its metadata, or the auto-delete of its boot disk: %s", vm)
	}
	if policies := objectAt(bed, i.ends).Attr("resourcePolicies"); policies.Len() != strings.Count(i.ends, "/data-0") {
		t.Errorf("%s has the policies %s", i.ends, policies)
	}
	if cloud.ParseID(inProject+i.ends).Place == "us-central1-b" {
		expectZoneLeft(t, bed)
	}
	bed.Plan().ExpectEmpty()
}

func TestMigrationThatIsKilledEndsOnTheNewestData(t *testing.T) {
	t.Parallel()
	if !*allMigrations {
		interruptions[4].play(t, regexp.MustCompile(`Swap the disks`), true, true)
		return
	}
	for _, i := range interruptions {
		for _, restarts := range []bool{true, false} {
			for _, forgets := range []bool{true, false} {
				t.Run(i.name+"/restart="+strconv.FormatBool(restarts)+"/forget="+strconv.FormatBool(forgets), func(t *testing.T) {
					t.Parallel()
					i.play(t, regexp.MustCompile(``), restarts, forgets)
				})
			}
		}
	}
}

// rollBack runs the commands of a runbook's rollback, from the given step on.
func rollBack(bed *testbed.Bed, report string, from int) {
	runbook, _ := value.FromJSON([]byte(report))
	for _, step := range runbook.Attr("rollback").Items()[from:] {
		for _, command := range step.Attr("commands").Texts() {
			bed.Sh(strings.Replace(command, "gcedrift undo", "gcedrift undo --auto-approve", 1)).Expect(0)
		}
	}
}

func TestMigrationIsRolledBackAfterTheAdoption(t *testing.T) {
	onlyInFull(t)
	for _, i := range interruptions {
		t.Run(i.name, func(t *testing.T) {
			t.Parallel()
			bed := migrationBed(t, 1, i.edits...)
			before, root := settingsOf(t, objectAt(bed, inZoneA+"instances/web-0")), bed.Read("main.tf")
			report := bed.Gcedrift(append(slices.Clone(i.arguments), "--format=json", "--script", "../runbook.sh")...).Expect(0).Stdout
			script := bed.Read("../runbook.sh")
			adopted, _, _ := strings.Cut(script, "Verify with a real plan")
			killAt(bed, script, len(killPoint.FindAllString(adopted, -1))-1)
			rollBack(bed, report, 0)
			if diff := cmp.Diff(before, settingsOf(t, objectAt(bed, inZoneA+"instances/web-0"))); diff != "" || bed.Read("main.tf") != root {
				t.Errorf("the files or the VM differ (-before +after):\n%s", diff)
			}
			if !objectAt(bed, i.ends).IsNull() || !objectAt(bed, "global/snapshots").Attr("items").IsEmpty() {
				t.Error("a copy or a snapshot is left")
			}
			bed.Plan().ExpectEmpty()
		})
	}
}

const sharedBackend = "terraform {\n  backend \"local\" {\n    path = \"../shared.tfstate\"\n  }\n}\n"

func TestMigrationIsFinishedFromAnotherCheckout(t *testing.T) {
	onlyInFull(t)
	for _, i := range interruptions[1:] {
		t.Run(i.name, func(t *testing.T) {
			t.Parallel()
			bed := migrationBed(t, 1, append(slices.Clone(i.edits), `variable "size"`, sharedBackend+`variable "size"`)...)
			bed.Sh("git init -q && git add *.tf *.tfvars && git -c user.name=test -c user.email=test@example.com commit -qm root").Expect(0)
			bed.Gcedrift(append(slices.Clone(i.arguments), "--script", "../runbook.sh")...).Expect(0)
			script := bed.Read("../runbook.sh")
			adopted, _, _ := strings.Cut(script, "Verify with a real plan")
			killAt(bed, script, len(killPoint.FindAllString(adopted, -1))-1)
			other := bed.In("../other")
			other.Sh("git clone -q ../work . && rm -r ../work").Expect(0)
			other.Init()
			other.Sh("sh ../runbook.sh").Expect(0)
			other.Plan().ExpectEmpty()
		})
	}
}

func TestMigrationThatGuardAdvisesWorks(t *testing.T) {
	onlyInFull(t)
	bed := testbed.New(t, testbed.Options{Provider: "5.42.0"})
	root := `
resource "google_compute_disk" "data" {
  for_each = { a = "pd-standard", b = "pd-standard" }
  name     = each.key
  type     = each.value
  size     = 10
}` + revertVM("db", "db", debianBoot+defaultNIC+`
  attached_disk { source = google_compute_disk.data["a"].id }
  attached_disk { source = google_compute_disk.data["b"].id }`)
	bed.Write(map[string]string{"main.tf": root})
	bed.Apply()
	advised := func(edited string) string {
		bed.Write(map[string]string{"main.tf": edited})
		bed.Terraform("plan", "-out=plan")
		return regexp.MustCompile(`gcedrift runbook disk .*`).FindString(bed.Gcedrift("guard", "plan").Expect(2).Stdout)
	}
	expectMentions(t, bed.Sh(advised(strings.ReplaceAll(root, "pd-standard", "pd-ssd"))).Expect(2).Stdout, "swap one disk after the other")
	bed.Sh(advised(strings.Replace(root, "pd-standard", "pd-ssd", 1)) + " --script swap.sh && sh swap.sh").Expect(0)
	if disk := objectAt(bed, inZoneA+"disks/a-ssd"); disk.Attr("users").Len() != 1 || cloud.Name(disk.Attr("type").Text()) != "pd-ssd" {
		t.Errorf("the copy is %s", disk)
	}
	bed.Plan().ExpectEmpty()
}
