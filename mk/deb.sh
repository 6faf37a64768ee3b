#!/bin/sh
# deb.sh VERSION WORK OUT: packs the tree installed in WORK/debian/imgkiln, and leaves it in OUT.
set -eu
umask 022
version=$1 work=$2 out=$3
root=$work/debian/imgkiln

strip --remove-section=.comment "$root/usr/bin/imgkiln"
gzip -9n "$root/usr/share/man/man1/imgkiln.1"
install -D -m 644 COPYING "$root/usr/share/doc/imgkiln/copyright"
install -m 644 README.md docs/*.md "$root/usr/share/doc/imgkiln"
size=$(du -sk "$root" | cut -f1)

mkdir "$root/DEBIAN"
(cd "$root" && find usr -type f -exec md5sum {} + | sort -k2 >DEBIAN/md5sums)
# dpkg-shlibdeps insists on a source package's control file, but needs nothing from it.
touch "$work/debian/control"
depends=$(cd "$work" && dpkg-shlibdeps -O debian/imgkiln/usr/bin/imgkiln)
# It cannot see the libraries that the program loads on first use, by the names that it holds.
loaded=$(grep -aoE 'lib(avif|heif|tiff|gif)\.so\.[0-9]+' "$root/usr/bin/imgkiln" | sort -u |
    sed 's/\.so\.//; s/^libheif1$/&, libheif-plugin-libde265 | libheif1 (<< 1.16)/; s/^/, /' |
    tr -d '\n')

cat >"$root/DEBIAN/control" <<END
Package: imgkiln
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-$(id -un)} <${DEBEMAIL:-$(id -un)@localhost}>
Installed-Size: $size
Depends: ${depends#shlibs:Depends=}$loaded
Section: graphics
Priority: optional
Description: batch image filter for the CPU and NVIDIA GPUs
 imgkiln runs a pipeline of filters over folders of pictures,
 and writes the same bytes with a GPU as without one.
END
dpkg-deb --root-owner-group --build "$root" "$out"
