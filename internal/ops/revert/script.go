package revert

import (
	"gcedrift/internal/model/shell"
	"gcedrift/internal/ops/gcloud"
)

// downtimeFunctions note which VMs the script stopped, so that a run after a
// failure starts those and no others. A note holds the time of the VM's last
// start, and so lapses when anyone starts it.
const downtimeFunctions = `
vm() { gcloud compute instances describe "$@" --format='value[separator=" "](id,status,lastStartTimestamp)'; }

# halt ID VM... stops a VM unless it is stopped, or the name now stands for another.
halted=
halt() {
  [ "$halted" != "$1" ] || return 0
  halted=$1
  shift
  now=$(vm "$@")
  [ "${now%% *}" = "$halted" ] || fail "$1 is no longer the VM that this script was written for; run gcedrift revert again"
  now=${now#* }
  case $now in
  TERMINATED*) return 0 ;;
  RUNNING*)
    keep_notes
    printf '%s\n' "${now#* }" >"$notes/$halted"
    ;;
  STOPPING*) ;;
  *) fail "$1 is ${now%% *}; run this again once it is running or stopped" ;;
  esac
  gcloud compute instances stop "$@"
}

# restart ID VM... starts a VM if halt stopped it, in this run or an earlier one.
restart() {
  note=$notes/$1
  shift
  [ -e "$note" ] || return 0
  read -r started <"$note"
  now=$(vm "$@")
  if [ "$now" = "${note##*/} TERMINATED $started" ]; then
    gcloud compute instances start "$@"
  fi
  rm -f "$note"
}

leave_stopped() { rm -f "$notes/$1"; }

trap '[ $? = 0 ] || echo "The revert is unfinished, and a VM may still be stopped. Remove the cause and run this again." >&2' EXIT`

// Script is the steps as a POSIX shell script. It keeps its notes below dir,
// the root's absolute path.
func (p *Plan) Script(dir shell.Folder) string {
	if len(p.Steps) == 0 {
		return shell.NewScript("Written by gcedrift revert.", "There is nothing to run.").String()
	}
	s := gcloud.NewScript(dir, ".gcedrift/stopped",
		"Written by gcedrift revert. It changes the cloud, and neither files nor state.",
		"Running it twice is safe: it skips what is done, and starts only the VMs that it stopped.",
	)
	s.Write(downtimeFunctions)
	for i, step := range p.Steps {
		s.Paragraph("announce " + gcloud.Heading(i+1, len(p.Steps), step.Title))
		s.Body("", step)
	}
	return s.String()
}
