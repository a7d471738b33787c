#!/bin/sh
# Scans every root below CHECKOUT and leaves report.{txt,json,html,prom} in
# REPORTS. Exits as gcedrift scan does, and prints the report only if that is
# not 0, so that cron sends mail only for something new or unreadable.
# If CHAT_WEBHOOK holds the URL of a Slack or Google Chat incoming webhook, the
# news is posted there too.
#
#   nightly-scan.sh CHECKOUT REPORTS [SCAN-FLAG...]
set -eu

if [ $# -lt 2 ]; then
	echo "usage: $0 CHECKOUT REPORTS [SCAN-FLAG...]" >&2
	exit 1
fi
mkdir -p "$2"
reports=$(cd "$2" && pwd)
cd "$1" || exit 1
shift 2

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

[ ! -f "$reports/baseline.json" ] || set -- --baseline "$reports/baseline.json" "$@"
status=0
gcedrift scan --recursive --output "$work/report.txt" \
	--report "json=$work/report.json" \
	--report "html=$work/report.html" \
	--report "prometheus=$work/report.prom" \
	--report "chat=$work/chat.json" \
	"$@" || status=$?

# A rename keeps readers from seeing half a file.
publish() {
	[ -f "$work/$1" ] || return 0
	cp "$work/$1" "$reports/$2.tmp"
	mv "$reports/$2.tmp" "$reports/$2"
}
for format in txt json html prom; do
	publish "report.$format" "report.$format"
done

# A message without news has one line. The URL is a secret, so it is no argument.
[ -f "$work/chat.json" ] || echo '{"text": "*gcedrift:* The scan failed; see its log."}' >"$work/chat.json"
if [ -n "${CHAT_WEBHOOK:-}" ] && { [ "$status" -ne 0 ] || grep -qF '\n' "$work/chat.json"; }; then
	printf 'url = "%s"\n' "$CHAT_WEBHOOK" | curl --config - --fail --silent --show-error --retry 3 --max-time 30 \
		--header 'Content-Type: application/json; charset=UTF-8' --data-binary "@$work/chat.json" >/dev/null || status=1
fi

# What an incomplete scan missed would come back as new, so it is no baseline.
# Nor is a scan whose news could not be posted.
case $status in
0 | 2) publish report.json baseline.json ;;
esac

if [ "$status" -ne 0 ] && [ -f "$work/report.txt" ]; then
	cat "$work/report.txt"
fi
exit "$status"
