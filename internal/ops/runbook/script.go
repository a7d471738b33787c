package runbook

import (
	"encoding/json"

	"gcedrift/internal/model/shell"
	"gcedrift/internal/ops/gcloud"
)

const functions = `
# ask puts in todo what the cloud shows is still to do, for one address or for all.
ask() {
  while :; do
    todo=$(progress "$@")
    case $todo in 'wait '*) ;; *) return 0 ;; esac
    printf '%s\n' "$todo" >&2
    sleep 10
  done
}
due() { case $nl$todo$nl in *"$nl$1$nl"*) ;; *) return 1 ;; esac; }

# review also stops at anything that the runbook did not foresee.
review() {
  ask "$@"
  case $todo in 'blocked '*) todo=${todo%%"$nl"*} && fail "${todo#blocked }" ;; esac
}

# confirm also stops unless the copies hold all that was written.
confirm() {
  review "$1"
  ! due outdated || fail 'The VM has run since it was stopped. Run this again, and its disks are copied anew.'
}

# adopt runs gcedrift adopt. Once another checkout has re-pointed the state, the
# files of this one look as if they were edited to take the change back.
adopt() {
  status=0
  "$@" || status=$?
  if [ "$status" = 2 ] && due recorded; then "$@" --include-pending; else return "$status"; fi
}

# empty_plan runs a plan, and fails if it would change a resource.
empty_plan() {
  status=0
  plan=$("$@" -no-color -compact-warnings -detailed-exitcode) || status=$?
  case $status:$plan in
  0:*) return 0 ;;
  *"will perform the following actions"*) ;;
  2:*"Changes to Outputs:"*) return 0 ;;
  esac
  printf '%s\n' "$plan"
  fail 'The plan failed, or is not empty. Settle that, and run this again.'
}`

const healthFunctions = `
# These take a key, a VM and the command that prints the health of its backend service.
is_healthy() {
  vm=$2 && shift 2
  "$@" | grep -q "^HEALTHY .*$vm\$"
}
unhealthy=' '
note_health() { is_healthy "$@" || unhealthy="$unhealthy$1 "; }
await_health() {
  case $unhealthy in *" $1 "*) return 0 ;; esac
  tries=0
  until is_healthy "$@"; do
    tries=$((tries + 1))
    [ "$tries" -lt 60 ] || fail "$2 is not healthy after 10 minutes. See to it first: another run goes on without waiting for it."
    sleep 10
  done
}`

// Script is the steps as a POSIX shell script that runs in dir, the root's
// absolute path. For a refused runbook it only says so.
func (r *Runbook) Script(dir shell.Folder) string {
	heading := "Written by gcedrift runbook " + r.Command + ", to " + r.Title + "."
	if len(r.Refusals) > 0 {
		s := shell.NewScript(heading)
		s.Write("echo 'gcedrift refused to plan this, so there is nothing to run. Its report says why.' >&2", "exit 2")
		return s.String()
	}
	comments := []string{heading, "If it stops, run it again, from any checkout: it goes on from what the cloud shows.", "Downtime: " + r.Downtime}
	s := gcloud.NewScript(dir, notesOf(r.ID), append(comments, r.CannotMove...)...)
	manifest, _ := json.MarshalIndent(r.manifest, "", "  ") // Strings always encode.
	s.Paragraph("progress() {", "  "+r.progress+` "$@" <<'END'`, string(manifest), "END", "}", functions)
	if len(r.Groups) > 0 {
		s.Write(healthFunctions)
	}
	s.Paragraph(`trap '[ $? = 0 ] || echo "The runbook is unfinished. Remove the cause and run this again, or roll back as it says." >&2' EXIT`, "")
	s.Export("TF_INPUT", "0")
	s.Export("TF_WORKSPACE", r.Workspace)
	s.Export("TF_DATA_DIR", r.dataDir)
	s.Paragraph("ask", "if due "+string(finished)+"; then", "  echo 'This runbook is finished already.' >&2", "  exit 0", "fi")
	s.Paragraph("# A checkout that cannot be written to must fail before any downtime.", "keep_notes")
	for i, step := range r.Steps {
		s.Paragraph("announce " + gcloud.Heading(i+1, len(r.Steps), step.Title))
		s.Body("", step)
	}
	s.Paragraph("echo 'The runbook is finished. Commit the edits. Once you have seen that all is well, delete what was kept:' >&2")
	for _, command := range r.Afterwards[0].Commands() {
		s.Write(shell.Command{"echo", "  " + command}.String() + " >&2")
	}
	return s.String()
}
