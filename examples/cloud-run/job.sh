#!/bin/sh
# Clones the configuration afresh, since a stale copy would look like drift,
# and scans it. Arguments go to gcedrift scan.
set -eu

checkout=$(mktemp -d)
trap 'rm -rf "$checkout"' EXIT
git clone --quiet --depth 1 -- "${INFRA_GIT_URL:?set it to the repository that holds the roots}" "$checkout"
nightly-scan.sh "$checkout" "${REPORTS:-/reports}" "$@"
