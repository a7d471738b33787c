#!/bin/sh
# Installs the pinned programs that the tests run into .tools/.
#
#   scripts/install-tools.sh        Terraform and its release 0.11, OpenTofu, Terragrunt, gcloud and the providers
#   scripts/install-tools.sh lint   golangci-lint
#   scripts/install-tools.sh provider VERSION DIR
#                                   one release of the Google provider, in DIR; prints its path
#
# With micromamba they come from conda-forge. Without it, the programs on PATH
# are linked and Terraform downloads the providers.
set -eu

TERRAFORM=1.15.5
OPENTOFU=1.11.5
TERRAGRUNT=1.0.6
GCLOUD=588.0.0
PROVIDERS="3.51.0 3.90.0 4.84.0 5.42.0 6.49.2 7.33.0"
OTHER_PROVIDERS="random=3.9.0 null=3.3.0 local=2.9.0"
LEGACY_TERRAFORM=0.11.14
LEGACY_PROVIDER=2.18.1
GOLANGCI_LINT=2.12.2

cd "$(dirname "$0")/.."
[ -d .tools ] || mkdir .tools
tools=$(cd .tools && pwd -P)

have() { command -v "$1" >/dev/null 2>&1; }

die() {
	echo "install-tools: $*" >&2
	exit 1
}

# conda PREFIX ARG... installs packages into a new or an existing prefix.
conda() {
	prefix=$1
	shift
	verb=create
	[ ! -d "$prefix/conda-meta" ] || verb=install
	echo "install-tools: installing $*" >&2
	micromamba "$verb" --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
}

# installed PREFIX NAME VERSION
installed() {
	set -- "$1/conda-meta/$2-$3"-*.json
	[ -f "$1" ]
}

# link_from_path PROGRAM DESCRIPTION
link_from_path() {
	[ ! -x "$tools/cli/bin/$1" ] || return 0
	have "$1" || die "$1 is not on PATH: install $2, or install micromamba and run this again"
	mkdir -p "$tools/cli/bin"
	ln -sf "$(command -v "$1")" "$tools/cli/bin/$1"
}

install_programs() {
	if ! have micromamba; then
		link_from_path terraform "Terraform $TERRAFORM"
		link_from_path tofu "OpenTofu $OPENTOFU"
		link_from_path terragrunt "Terragrunt $TERRAGRUNT"
		link_from_path gcloud "the Google Cloud CLI $GCLOUD"
	elif ! { installed "$tools/cli" terraform $TERRAFORM &&
		installed "$tools/cli" opentofu $OPENTOFU &&
		installed "$tools/cli" terragrunt $TERRAGRUNT &&
		installed "$tools/cli" google-cloud-sdk $GCLOUD; }; then
		conda "$tools/cli" terraform=$TERRAFORM opentofu=$OPENTOFU terragrunt=$TERRAGRUNT google-cloud-sdk=$GCLOUD
	fi
}

# provider_binary PREFIX NAME VERSION
provider_binary() {
	[ ! -d "$1" ] || find "$1" -type f -name "terraform-provider-$2_v$3*" | head -n 1
}

# download_provider PREFIX NAME VERSION
download_provider() {
	if have micromamba; then
		conda "$1" --no-deps "terraform-provider-$2=$3"
		return
	fi
	have unzip || die "unzip is not on PATH: install it and run this again"
	echo "install-tools: downloading the provider $2 $3" >&2
	mkdir -p "$1"
	cat >"$1/main.tf" <<HCL
terraform {
  required_providers {
    $2 = { source = "hashicorp/$2", version = "$3" }
  }
}
HCL
	"$tools/cli/bin/terraform" -chdir="$1" providers mirror zip >/dev/null ||
		die "could not download the provider $2 $3: install micromamba and run this again"
	find "$1/zip" -name '*.zip' -exec unzip -oq {} -d "$1/bin" \;
	rm -r "$1/zip"
}

# mirror_provider PREFIX NAME VERSION
#
# Terraform hashes a provider's whole package on every command. The mirror
# therefore holds a two-line launcher in place of the 180 MB program.
mirror_provider() {
	[ -n "$(provider_binary "$@")" ] || download_provider "$@"
	binary=$(provider_binary "$@")
	[ -n "$binary" ] || die "the package of the provider $2 $3 holds no program"
	quoted=$(printf '%s' "$binary" | sed "s/'/'\\\\''/g")
	# Tests may be running, so a launcher is put in place whole.
	for registry in registry.terraform.io registry.opentofu.org; do
		dir=$tools/mirror/$registry/hashicorp/$2/$3/$platform
		mkdir -p "$dir"
		printf "#!/bin/sh\nexec '%s' \"\$@\"\n" "$quoted" >"$dir/new"
		chmod +x "$dir/new"
		mv "$dir/new" "$dir/terraform-provider-$2_v$3"
	done
}

install_test_tools() {
	pins="$tools $TERRAFORM $OPENTOFU $TERRAGRUNT $GCLOUD $PROVIDERS $OTHER_PROVIDERS"
	[ "$(cat "$tools/installed" 2>/dev/null)" != "$pins" ] || return 0
	install_programs
	platform=$(go env GOHOSTOS)_$(go env GOHOSTARCH)
	for version in $PROVIDERS; do
		mirror_provider "$tools/p$version" google "$version"
	done
	for pin in $OTHER_PROVIDERS; do
		mirror_provider "$tools/${pin%=*}${pin#*=}" "${pin%=*}" "${pin#*=}"
	done
	echo "$pins" >"$tools/installed"
}

# install_legacy keeps Terraform 0.11 and its provider apart from the rest.
# Where they cannot be had, it leaves the reason for which their tests skip.
install_legacy() {
	pins="$LEGACY_TERRAFORM $LEGACY_PROVIDER"
	[ "$(cat "$tools/legacy/installed" 2>/dev/null)" != "$pins" ] || return 0
	mkdir -p "$tools/legacy"
	if ! have micromamba || [ "$(go env GOHOSTARCH)" != amd64 ]; then
		echo "Terraform $LEGACY_TERRAFORM needs micromamba and an x86-64 machine" | tee "$tools/legacy/unavailable" >&2
		return 0
	fi
	conda "$tools/legacy/cli" --no-deps terraform=$LEGACY_TERRAFORM
	conda "$tools/legacy/google" --no-deps terraform-provider-google=$LEGACY_PROVIDER
	rm -f "$tools/legacy/unavailable"
	echo "$pins" >"$tools/legacy/installed"
}

install_linter() {
	[ "$(cat "$tools/lint/installed" 2>/dev/null)" != $GOLANGCI_LINT ] || return 0
	if have micromamba; then
		conda "$tools/lint" --no-deps golangci-lint=$GOLANGCI_LINT
	else
		GOBIN=$tools/lint/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$GOLANGCI_LINT
	fi
	echo $GOLANGCI_LINT >"$tools/lint/installed"
}

# install_provider VERSION DIR
install_provider() {
	set -- "$2/p$1" google "$1"
	[ -n "$(provider_binary "$@")" ] || download_provider "$@" >&2
	provider_binary "$@"
}

case ${1:-test} in
test)
	install_test_tools
	install_legacy
	;;
lint) install_linter ;;
provider) install_provider "$2" "$3" ;;
*) die "unknown argument $1: give none, lint or provider" ;;
esac
