package runbook

import (
	"fmt"
	"strings"
	"time"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/value"
	"gcedrift/internal/ops/gcloud"
)

// checkSnapshots refuses to plan around a snapshot of an earlier attempt that
// lacks later writes. A script asks this first too, through --check.
func (m *mover) checkSnapshots() {
	var names []string
	var removals []shell.Command
	for i, d := range m.disks {
		snapshot := m.cloud.Get(m.snapshotOf(i))
		if snapshot.IsNull() {
			continue
		}
		taken := timeOf(snapshot.Attr("creationTimestamp").Text())
		isStale := m.isRunning() || snapshot.Attr("sourceDiskId").Text() != d.api.Attr("id").Text()
		for _, used := range []value.Value{
			m.vm.Attr("lastStartTimestamp"), m.vm.Attr("lastStopTimestamp"), d.api.Attr("lastAttachTimestamp"),
		} {
			isStale = isStale || taken.Before(timeOf(used.Text()))
		}
		if isStale {
			names = append(names, cloud.Name(m.snapshotOf(i)))
			removals = append(removals, gcloud.On(m.snapshotOf(i), "delete", "--quiet"))
		}
	}
	if names != nil {
		reason := "an earlier attempt left snapshot " + strings.Join(names, ", ") + ", which is older than the VM's last run"
		m.refuseAt(m.Address, diag.EarlierAttempt, reason, diag.Advice{
			Text:     "delete what it left, and plan the move again",
			Commands: append(removals, shell.Command{"rm", "-rf", m.Tools.Root + "/" + notesOf(m.id)}),
		})
	}
}

// timeOf is the zero time for a timestamp that is absent.
func timeOf(timestamp string) time.Time {
	parsed, _ := time.Parse(time.RFC3339, timestamp)
	return parsed
}

// progress is how much of the copy must exist.
type progress int

const (
	stopped progress = iota
	snapshotted
	copied
	created
)

// proveFresh ends a script unless the cloud shows that the copies hold all that the old VM wrote.
func proveFresh(p progress) gcloud.Line {
	return gcloud.Line{Scripted: []string{fmt.Sprint("prove_fresh ", int(p))}}
}

// proveFreshOnResume spares the calls in a run that stopped the VM itself, or has proved as much.
func proveFreshOnResume(p progress) gcloud.Line {
	return gcloud.Line{Scripted: []string{fmt.Sprintf(`[ "$proved" -ge %d ] || prove_fresh %[1]d`, p)}}
}

const freshNote = "Go on only if the old VM is stopped, and its lastStartTimestamp and lastStopTimestamp are older than every snapshot."

const freshFunctions = `
# row TABLE NAME PLACE puts the further columns of one row in a, b, c and d.
row() {
  while IFS='|' read -r name place a b c d; do
    [ "$name $place" != "$2 $3" ] || return 0
  done <<END
$1
END
  return 1
}

stale() {
  advice='Roll back as the runbook says, and plan the move again.'
  [ "$progress" -lt 3 ] || advice='The new VM has run too: compare the old disks with the new, and finish or roll back by hand.'
  fail "$1, so the copies may lack data, and nothing more is deleted. $advice"
}

# stopped_vm NAME ZONE ID sets ran, the time until which the old VM may have written.
stopped_vm() {
  ran=0
  if ! row "$vms" "$1" "$2"; then
    # Its times went with it, so only a deletion just after this proof will do.
    [ -e "$notes/deleting" ] || stale 'Someone else deleted the old VM, and the cloud no longer says when it last ran'
    return 0
  fi
  rm -f "$notes/deleting"
  [ "$a" = "$3" ] || stale "Another VM now has the old one's name"
  [ "$b" = TERMINATED ] || stale 'The old VM has run since it was stopped'
  [ -n "$c$d" ] || stale 'The cloud does not say when the old VM last ran'
  ran=${c:-0}
  [ "${d:-0}" -le "$ran" ] || ran=$d
}

# fresh_disk NAME OLD-ZONE NEW-ZONE SNAPSHOT VM follows one disk as far as $progress.
fresh_disk() {
  row "$snapshots" "$4" '' && [ "$b" = READY ] || stale "Snapshot $4 is missing or not ready"
  snapshot=$a origin=$c taken=${d:-0}
  [ "$taken" -ge "$ran" ] || stale "The old VM has run since it was stopped for snapshot $4"
  if row "$disks" "$1" "$2"; then
    [ "${a%%/*}" = "$origin" ] || stale "Snapshot $4 is of another disk than $1"
    [ "$taken" -ge "${c:-0}" ] || stale "Disk $1 was attached to a VM after snapshot $4"
  fi
  [ "$progress" -ge 2 ] || return 0
  row "$disks" "$1" "$3" && [ "$b" = READY ] || stale "Disk $1 in $3 is missing or not ready"
  [ "${a#*/}" = "$snapshot" ] || stale "Disk $1 in $3 was not made from snapshot $4 as that is now"
  [ "$progress" -lt 3 ] || [ "$d" = "$5" ] || stale "The new VM does not hold disk $1"
}

# prove_fresh PROGRESS fails unless the cloud shows that the old VM is stopped (0), that
# the snapshots are newer than its last run (1), that the new disks were made from
# them (2), and that the new VM holds those (3).
proved=-1`

// instant has gcloud print a timestamp as a number that a shell can compare.
func instant(field string) string { return field + `.date(format="%y%m%d%H%M%S%f",tz=UTC)` }

// table is a command that lists the named objects of the VM's project, a row each.
func (m *mover) table(group string, names []string, flags []string, columns ...string) string {
	return append(shell.Command{
		"gcloud", "compute", group, "list", "--project=" + cloud.ParseID(m.from).Project,
		"--filter=name=(" + strings.Join(names, " ") + ")",
		"--verbosity=error", `--format=value[separator="|"](name,zone.basename(),` + strings.Join(columns, ",") + ")",
	}, flags...).String()
}

// proof defines the script's prove_fresh. Its notes say which steps have run,
// but never that a copy is good.
func (m *mover) proof() []string {
	vm := cloud.ParseID(m.from)
	var disks, snapshots, checks []string
	for i, d := range m.disks {
		disks, snapshots = append(disks, cloud.Name(d.id)), append(snapshots, cloud.Name(m.snapshotOf(i)))
		checks = append(checks, "  "+shell.Command{"fresh_disk", disks[i], vm.Place, m.Zone, snapshots[i], vm.Name}.String())
	}
	lines := []string{
		freshFunctions, "prove_fresh() {", `  progress=$1`, `  [ "$proved" -ge "$1" ] || proved=$1`,
		"  vms=$(" + m.table("instances", []string{vm.Name}, []string{"--zones=" + vm.Place},
			"id", "status", instant("lastStartTimestamp"), instant("lastStopTimestamp")) + ")",
		"  " + shell.Command{"stopped_vm", vm.Name, vm.Place, m.vm.Attr("id").Text()}.String(),
	}
	if len(m.disks) > 0 {
		lines = append(lines, `  [ "$progress" -ge 1 ] || return 0`,
			"  snapshots=$("+m.table("snapshots", snapshots, nil, "id", "status", "sourceDiskId", instant("creationTimestamp"))+")",
			"  disks=$("+m.table("disks", disks, []string{"--zones=" + vm.Place + "," + m.Zone},
				`format("{0}/{1}",id,sourceSnapshotId)`, "status", instant("lastAttachTimestamp"), "users.map().basename()")+")")
	}
	return append(append(lines, checks...), "}")
}
