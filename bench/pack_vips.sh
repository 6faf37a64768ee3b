#!/bin/sh
# Packs conda-forge's libvips, with vipsthumbnail and vips-job, into one archive that also works on
# a machine with no network.
# usage: pack_vips.sh ARCHIVE.tar.xz    then: tar xf ARCHIVE.tar.xz -C /tmp; PATH=/tmp/vips/bin:$PATH
set -eu
archive=${1:?usage: pack_vips.sh ARCHIVE.tar.xz}
env=${VIPS_ENV:-${TMPDIR:-/tmp}/vips-env}
[ -x "$env/bin/vips" ] || micromamba create -y -q -p "$env" -c conda-forge libvips glib

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
bin=$stage/vips/bin lib=$stage/vips/lib
mkdir -p "$bin" "$lib"
cp "$env/bin/vipsthumbnail" "$bin"
ldd "$env/bin/vips" | awk -v env="$env" 'index($3, env) == 1 {print $3}' | xargs cp -L -t "$lib"
cc -O2 -D_GNU_SOURCE "$(dirname "$0")/vips_job.c" -o "$bin/vips-job" \
    -I"$env/include" -I"$env/include/glib-2.0" -I"$env/lib/glib-2.0/include" \
    -L"$env/lib" -lvips -lgobject-2.0 -lglib-2.0 \
    -Wl,-rpath-link,"$env/lib" -Wl,-rpath,"\$ORIGIN/../lib"

# ICU's tables are a third of the whole, and only XML in an unusual encoding reads them.
for tables in "$lib"/libicudata.so.*; do
    [ -e "$tables" ] || continue
    echo "const char icudt${tables##*.}_dat[64];" | cc -shared -fPIC -x c - -o "$tables"
done
strip "$lib"/*
tar cf - -C "$stage" vips | xz --x86 --lzma2=preset=9 >"$archive"
