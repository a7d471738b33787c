#!/bin/sh
# Builds the release into dist/: an archive for each platform, a .deb for each
# Linux one, and their checksums. It needs git, zip and dpkg-deb.
#
#   VERSION=1.2.0 PLATFORMS="linux/amd64" scripts/dist.sh
set -eu
cd "$(dirname "$0")/.."

PLATFORMS=${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64}
if [ -z "${VERSION:-}" ]; then
	VERSION=$(git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null) ||
		VERSION=0.0.0+$(git log -1 --format=%cd --date=format:%Y%m%d).$(git describe --always --dirty=.dirty)
fi
VERSION=${VERSION#v}

for tool in zip dpkg-deb; do
	command -v "$tool" >/dev/null || {
		echo "dist: $tool is missing; install it" >&2
		exit 1
	}
done

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
rm -rf dist
mkdir dist
dist=$PWD/dist

# build OUTPUT, for the platform in GOOS and GOARCH
build() {
	CGO_ENABLED=0 go build -buildvcs=auto -trimpath -ldflags "-s -w -X main.release=$VERSION" -o "$1" ./cmd/gcedrift
}

# The same files go in every archive.
common=$work/common
mkdir -p "$common/completions"
build "$work/gcedrift"
"$work/gcedrift" man >"$common/gcedrift.1"
"$work/gcedrift" completion bash >"$common/completions/gcedrift.bash"
"$work/gcedrift" completion zsh >"$common/completions/_gcedrift"
"$work/gcedrift" completion fish >"$common/completions/gcedrift.fish"
cp -R README.md docs examples "$common"

# deb FOLDER ARCHITECTURE
deb() {
	root=$work/deb-$2
	install -D -m 755 "$1/gcedrift" "$root/usr/bin/gcedrift"
	install -D -m 644 "$1/gcedrift.1" "$root/usr/share/man/man1/gcedrift.1"
	gzip -9n "$root/usr/share/man/man1/gcedrift.1"
	install -D -m 644 "$1/completions/gcedrift.bash" "$root/usr/share/bash-completion/completions/gcedrift"
	install -D -m 644 "$1/completions/_gcedrift" "$root/usr/share/zsh/vendor-completions/_gcedrift"
	install -D -m 644 "$1/completions/gcedrift.fish" "$root/usr/share/fish/vendor_completions.d/gcedrift.fish"
	install -d -m 755 "$root/DEBIAN" "$root/usr/share/doc/gcedrift"
	cp -R "$1/README.md" "$1/docs" "$1/examples" "$root/usr/share/doc/gcedrift"
	cat >"$root/DEBIAN/control" <<END
Package: gcedrift
Version: $VERSION
Architecture: $2
Maintainer: gcedrift maintainers
Section: admin
Priority: optional
Recommends: ca-certificates
Description: adopt manual Compute Engine changes into Terraform
 Compares configuration, state and live inventory, and writes the edits and
 state commands that accept the live objects without recreating them.
END
	dpkg-deb --root-owner-group --build "$root" "$dist/gcedrift_${VERSION}_$2.deb" >/dev/null
}

for platform in $PLATFORMS; do
	export GOOS="${platform%/*}" GOARCH="${platform#*/}"
	name=gcedrift_${VERSION}_${GOOS}_$GOARCH
	cp -R "$common" "$work/$name"
	build "$work/$name/gcedrift$(go env GOEXE)"
	if [ "$GOOS" = windows ]; then
		(cd "$work" && zip -qr "$dist/$name.zip" "$name")
	else
		tar -C "$work" --owner=0 --group=0 -czf "$dist/$name.tar.gz" "$name"
	fi
	[ "$GOOS" != linux ] || deb "$work/$name" "$GOARCH"
done

(cd dist && sha256sum gcedrift_* >SHA256SUMS)
ls dist
