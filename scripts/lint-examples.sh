#!/bin/sh
# Lints examples/ with actionlint and shellcheck: those on PATH, or else
# conda-forge's, which micromamba installs into .tools/.
set -eu

cd "$(dirname "$0")/.."
prefix=$PWD/.tools/lint-examples
PATH=$PATH:$prefix/bin

have() { command -v "$1" >/dev/null 2>&1; }

if ! have actionlint || ! have shellcheck; then
	if ! have micromamba; then
		echo "lint-examples: install actionlint and shellcheck, or micromamba, and run this again" >&2
		exit 1
	fi
	mkdir -p .tools/
	micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge actionlint shellcheck
fi

# One workflow calls another, which actionlint finds only where a repository keeps them.
copy=$(mktemp -d)
trap 'rm -r "$copy"' EXIT
mkdir -p "$copy/.git" "$copy/.github/workflows"
cp examples/github-actions/*.yml "$copy/.github/workflows"
(cd "$copy" && actionlint)
shellcheck examples/*.sh examples/*/*.sh scripts/lint-examples.sh
