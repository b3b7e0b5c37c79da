#!/bin/bash
# Runs MUNGE, Slurm and sshd, and ends when one of them does. Only sshd listens beyond loopback.
#
#     start.sh STATE_FOLDER KEYS_FOLDER LOGIN SSH_ADDRESS:PORT CONTROLLER_PORT NODE_PORT
set -eu
state=$1 keys=$2 login=$3 ssh_address=$4 controller_port=$5 node_port=$6
export SLURM_CONF=$state/slurm.conf PATH=$PATH:/usr/sbin

mkdir -p "$state/controller" "$state/node"
# The node claims more than it may have, so that the examples start on any laptop.
cat >"$SLURM_CONF" <<END
ClusterName=demo
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$controller_port
SlurmdPort=$node_port
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=16384
PartitionName=debug Nodes=localhost Default=YES State=UP
END
# No cgroup is used. But left to choose, slurmd loads its plugin for cgroup v2, which dies without systemd.
echo CgroupPlugin=cgroup/v1 >"$state/cgroup.conf"
cat >"$state/sshd_config" <<END
ListenAddress $ssh_address
HostKey $keys/host_key
AuthorizedKeysFile $keys/authorized_keys
AllowUsers $login
AuthenticationMethods publickey
DisableForwarding yes
StrictModes no
PidFile none
SetEnv SLURM_CONF=$SLURM_CONF
END
[ -e "$state/munge.key" ] || (umask 077 && head -c 128 /dev/urandom >"$state/munge.key")

trap 'kill $(jobs -p) 2>/dev/null; wait' EXIT
trap 'exit 0' TERM INT

rm -f "$state/munge.socket"
munged --foreground --force --key-file="$state/munge.key" --socket="$state/munge.socket" \
    --pid-file="$state/munge.pid" --seed-file="$state/munge.seed" &
until [ -S "$state/munge.socket" ]; do
    kill -0 $!
    sleep 0.1
done
slurmctld -D &
slurmd -D -N localhost &
"$(command -v sshd)" -D -e -f "$state/sshd_config" &
wait -n
exit 1
