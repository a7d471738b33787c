#!/bin/sh
# Installs gcedrift each way that the README names, outside the checkout, and
# runs the demo and a scan with each. It builds the release for this machine.
set -eu
cd "$(dirname "$0")/.."
checkout=$PWD
platform=$(go env GOOS)/$(go env GOARCH)

VERSION=0.0.0+check PLATFORMS=$platform scripts/dist.sh >/dev/null
(cd dist && sha256sum --quiet --check SHA256SUMS)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# try NAME PROGRAM
try() {
	"$2" demo "$work/$1-demo" >/dev/null
	status=0
	"$2" scan "$work/$1-demo" --inventory "$work/$1-demo/inventory.json" >scan.txt || status=$?
	[ "$status" = 2 ]
	grep -q '^5 findings need attention' scan.txt
	echo "$1: $("$2" --version) ran the demo and a scan"
}

mkdir archive
tar -C archive --strip-components 1 -xzf "$checkout"/dist/*.tar.gz
try archive archive/gcedrift
archive/gcedrift --version | grep -qF 0.0.0+check
grep -q '^\.TH gcedrift 1' archive/gcedrift.1

dpkg-deb --extract "$checkout"/dist/*.deb deb
try deb deb/usr/bin/gcedrift

git clone --quiet "file://$checkout" clone
(cd clone && CGO_ENABLED=0 GOBIN=$work/installed go install -buildvcs=auto -trimpath ./cmd/gcedrift)
try clone installed/gcedrift
installed/gcedrift --version | grep -qF "$(git -C clone rev-parse --short=7 HEAD)"
