#!/usr/bin/env bash
# Builds an archive for each platform, a .deb for each Linux one, and their checksums. make dist runs it.
# Usage: package.sh VERSION OUTPUT_FOLDER OS/ARCH...
set -euo pipefail
version=$1
mkdir -p "$2"
output=$(cd "$2" && pwd)
shift 2
cd "$(dirname "$0")/.."
umask 022

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
made=()

make_deb() {
  local tree=$1 arch=$2 root=$work/deb-$2
  install -D "$tree/stanchion" "$root/usr/bin/stanchion"
  install -D -m 644 deploy/systemd/stanchion.service "$root/lib/systemd/system/stanchion.service"
  install -D -m 644 deploy/systemd/stanchion.toml "$root/etc/stanchion/stanchion.toml"
  mkdir -p "$root/usr/share/doc/stanchion" "$root/DEBIAN"
  cp -R "$tree/README.md" "$tree/docs" "$tree/deploy" "$tree/examples" "$root/usr/share/doc/stanchion"
  echo /etc/stanchion/stanchion.toml >"$root/DEBIAN/conffiles"
  cat >"$root/DEBIAN/control" <<CONTROL
Package: stanchion
Version: $version
Architecture: $arch
Maintainer: The Stanchion project
Installed-Size: $(du -sk "$root" | cut -f1)
Recommends: ca-certificates
Section: web
Priority: optional
Description: virtual waiting room for any website
 Stanchion stands in front of a site, keeps visitors in one fair line, and lets
 in as many as the site can serve. It includes a railway booking backend.
CONTROL
  made+=("stanchion_${version}_$arch.deb")
  dpkg-deb --root-owner-group -Zgzip --build "$root" "$output/stanchion_${version}_$arch.deb" >/dev/null
}

for platform in "$@"; do
  os=${platform%/*} arch=${platform#*/}
  name=stanchion_${version}_${os}_$arch
  GOOS=$os GOARCH=$arch go build -ldflags "-s -w -X main.version=$version" -o "$work/$name/stanchion" ./cmd/stanchion
  tar -c --exclude node_modules --exclude package.sh README.md docs deploy examples | tar -x -C "$work/$name"
  made+=("$name.tar.gz")
  tar -czf "$output/$name.tar.gz" --owner 0 --group 0 -C "$work" "$name"
  if [ "$os" = linux ]; then make_deb "$work/$name" "$arch"; fi
done

cd "$output"
sha256sum "${made[@]}" | tee SHA256SUMS
