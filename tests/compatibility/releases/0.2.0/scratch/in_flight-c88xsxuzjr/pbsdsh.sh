# PBS starts pbsdsh's tasks with the variables that the job was submitted with. This gives them ours too.
#
# The prelude reads it, in bash. Values stay in their files, since a command line is there for all to see.
hpc_task='hpc_load() { :; }; hpc_root=${1%/*}; cd "$0" && . "$1" && . "$2" && cd "$OLDPWD" && shift 2 && exec "$@"'
printf -v hpc_task '%q ' /bin/sh -c "${HPC_SEGMENT+export HPC_SEGMENT=$HPC_SEGMENT; }$hpc_task" \
    "$hpc_work" "$hpc_root/environment" "$hpc_point"
eval 'pbsdsh() {
    local OPTIND=1 OPTARG letter count
    while getopts :c:e:h:n: letter; do :; done
    count=$((OPTIND - 1))
    [ "$count" -lt $# ] || { command pbsdsh "$@"; return; }
    [ "${!count}" != -- ] || count=$((count - 1))
    command pbsdsh "${@:1:count}" -- '"$hpc_task"' "${@:OPTIND}"
}'
unset hpc_task
