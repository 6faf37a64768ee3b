#!/bin/sh
# Runs the Slurm recipe of docs/recipes.md on a one-node cluster of its own. It needs root, a built
# imgkiln, and Debian's slurm-wlm and iproute2. The cluster has no authentication, so it only ever
# runs in a new network namespace, where nothing else can reach it.
set -eu

if [ "${1-}" != --inside ]; then
    exec unshare -nu "$0" --inside
fi
interfaces=$(ip -o link show up)
if [ -n "$interfaces" ]; then
    echo "$0: this is no new network namespace; give no arguments" >&2
    exit 2
fi

D=$(mktemp -d)
mkdir "$D/state" "$D/spool"
export SLURM_CONF="$D/slurm.conf"
cat >"$SLURM_CONF" <<END
ClusterName=t
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/none
CredType=cred/none
SlurmUser=root
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
StateSaveLocation=$D/state
SlurmdSpoolDir=$D/spool
SlurmctldPidFile=$D/ctld.pid
SlurmdPidFile=$D/d.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=p Nodes=ALL Default=YES State=UP
END

hostname localhost
ip link set lo up
ip addr add 127.0.0.2/8 dev lo # without a second address, getaddrinfo fails

slurmctld -D -c 2>"$D/control.log" &
control=$!
slurmd -D -N localhost 2>"$D/node.log" &
node=$!
trap 'kill $control $node; wait; rm -rf "$D"' EXIT
trap 'exit 1' INT TERM

tries=0
until [ "$(sinfo -h -o %t 2>/dev/null)" = idle ]; do
    tries=$((tries + 1))
    if [ $tries -gt 60 ]; then
        cat "$D/control.log" "$D/node.log" >&2
        exit 1
    fi
    sleep 1
done

cd "$(dirname "$0")/.."
IMGKILN_TEST_SLURM=1 "${PYTHON:-/usr/bin/python3}" -m pytest tests/project/test_recipes.py -k slurm
