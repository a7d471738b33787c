package runbook

import (
	"fmt"

	"gcedrift/internal/model/shell"
	"gcedrift/internal/ops/gcloud"
)

const functions = `
# begin NUMBER TITLE starts a step, unless an earlier run finished it. A step
# that was cut short looks at the cloud for what is still to do.
begin() {
  step=$notes/step-$1
  [ ! -e "$step.done" ] || return 1
  announce "$2"
  tried=
  if [ -e "$step.begun" ]; then tried=yes; fi
  keep_notes && : >"$step.begun" || exit 1
}
first_try() { [ -z "$tried" ]; }
finish() { : >"$step.done"; }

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
}

trap '[ $? = 0 ] || echo "The move is unfinished. Remove the cause and run this again, or roll back as the runbook says." >&2' EXIT`

// Script is the steps as a POSIX shell script that runs in dir, the root's
// absolute path. For a refused move it only says so.
func (m *Move) Script(dir shell.Folder) string {
	heading := fmt.Sprintf("Written by gcedrift runbook move. It moves %s to %s.", m.Address, m.To)
	if len(m.Refusals) > 0 {
		s := shell.NewScript(heading)
		s.Write("echo 'gcedrift refused to plan this move, so there is nothing to run. Its report says why.' >&2", "exit 2")
		return s.String()
	}
	comments := append([]string{heading, "If it stops, run it again: it goes on where it was.", "Downtime: " + m.Downtime}, m.CannotMove...)
	s := gcloud.NewScript(dir, m.notes(), comments...)
	s.FirstTry = "first_try"
	s.Write(m.proof...)
	s.Write(functions, "")
	s.Export("TF_INPUT", "0")
	s.Export("TF_WORKSPACE", m.Workspace)
	s.Export("TF_DATA_DIR", m.dataDir)
	finished := fmt.Sprintf(`[ -e "$notes/step-%d.done" ]`, len(m.Steps))
	s.Paragraph("if "+finished+"; then", "  echo 'This move is finished already.' >&2", "  exit 0", "fi")
	for i, step := range m.Steps {
		s.Paragraph(fmt.Sprintf("if begin %d %s; then", i+1, gcloud.Heading(i+1, len(m.Steps), step.Title)))
		s.Body("  ", step)
		if i != m.verification {
			s.Write("  finish")
		}
		s.Write("fi")
	}
	s.Paragraph("echo 'The move is finished. Commit the edits. Once you have seen that the guest works, delete the snapshots:' >&2")
	for _, command := range m.Afterwards[0].Commands() {
		s.Write(shell.Command{"echo", "  " + command}.String() + " >&2")
	}
	return s.String()
}
