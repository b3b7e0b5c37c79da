# The first thing that runs in the container. The variables are read from their files again, since the runtime
# lets the image's own values win, and would evaluate any that it is told to set.
#
#     contained.sh ATTEMPT_DIRECTORY|"" POINT [NAME=VALUE...] -- FILE|COMMAND...

hpc_root=${0%/*} hpc_dir=$1 hpc_point=$2
shift 2
while [ "$1" != -- ]; do export "$1"; shift; done
shift

if [ -n "$hpc_dir" ]; then
    hpc_login=0 hpc_needs_module=0 hpc_restores_signals=
    export hpc_is_inside=1
    . "$hpc_root/launcher.sh"
    . "$1"
fi

hpc_load() { :; }
hpc_dir=${hpc_point%/*}
# A job that the script has submitted outlives that file.
[ -e "$hpc_root/secrets" ] || hpc_inherits_secrets=1
. "$hpc_root/environment"
. "$hpc_point"
for hpc_name in $hpc_names; do
    eval "export $hpc_name=\"\${hpc_kept_$hpc_name-\$$hpc_name}\"; unset hpc_kept_$hpc_name"
done
exec "$@"
