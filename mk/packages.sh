#!/bin/sh
# Installs those of the named Debian or Ubuntu packages that are missing.
set -eu

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "There is no sudo. As root, run: apt-get install$missing" >&2
        exit 1
    fi
}

apt_get() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@"
}

if ! command -v apt-get >/dev/null; then
    echo "This system has no apt. Install its own counterparts of: $*" >&2
    exit 0
fi

missing=
for package; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing:$missing"
# One unreachable source fails the update, though the packages may well come from another.
apt_get update || true
# shellcheck disable=SC2086 # the names are to be split
apt_get install -y --no-install-recommends $missing
