# How a job in a worker starts a task on one of its own nodes. Its pbsdsh and pbs_tmrsh read this file.

hpc_root=${HPC_LANE_BIN%/*}
. "$HPC_LANE"
. "$hpc_root/placing.sh"

# Runs the command in the home directory, as PBS does. Nodes and slots are the job's own, and count from 0.
#
#     hpc_run_task NODE SLOT COMMAND...
hpc_run_task() (
    hpc_task_node=$1 hpc_task_slot=$2
    shift 2
    if [ "$hpc_task_node" = "${HPC_TASK_NODE-0}" ]; then hpc_become_task "$@"; fi
    hpc_count=0 hpc_words= hpc_call=$(mktemp "$HPC_LANE.XXXXXXXX") || exit
    for hpc_word; do
        export "hpc_word_$((hpc_count += 1))=$hpc_word"
        hpc_words="$hpc_words \"\$hpc_word_$hpc_count\""
    done
    set -- $hpc_host_words
    shift "$hpc_task_node"
    export hpc_call hpc_task_node hpc_task_slot
    hpc_write_task "$hpc_call" ". \"\$HPC_LANE_BIN/tasks.sh\"; hpc_serve_task $hpc_words" || exit
    trap : TERM INT HUP
    hpc_complaint=$(hpc_reach "$1" 2>&1)
    cat "$hpc_call.out" 2>/dev/null
    cat "$hpc_call.err" >&2 2>/dev/null
    { read -r hpc_code <"$hpc_call.code"; } 2>/dev/null || echo "The task on $1 was lost. $hpc_complaint" >&2
    rm -f "$hpc_call" "$hpc_call".*
    exit "${hpc_code:-255}"
)

hpc_reach() {
    if hpc_is_torque && [ "$HPC_NODENUM" != 0 ]; then
        # Torque 6.1 starts tasks only for a batch job's first node. On the others, pbsdsh waits for ever.
        { echo hpc_by_ssh=1; cat "$hpc_call"; } | ssh -x -T -o BatchMode=yes "$1" /bin/sh >/dev/null
    else
        hpc_address=$(echo "$HPC_WORKER_NODES" | awk -v host="$1" '$2 == host { print $3; exit }')
        PBS_NODENUM=$HPC_NODENUM "$HPC_PBSDSH" -n "$hpc_address" -- /bin/sh "$hpc_call"
    fi
}

hpc_become_task() {
    export HPC_TASK_NODE="$hpc_task_node" PBS_NODENUM="$hpc_task_node" PBS_VNODENUM="$hpc_task_slot"
    cd && exec "$@" </dev/null
    exit 254
}

# On the other node.
hpc_serve_task() {
    eval "hpc_core_ids=\${hpc_core_ids_$hpc_task_node-} hpc_gpu_ids=\${hpc_gpu_ids_$hpc_task_node-\$hpc_gpu_ids}"
    export PBS_NODEFILE="$HPC_LANE.nodes"
    hpc_settle_in
    hpc_watch_caller </dev/null 2>/dev/null &
    hpc_watcher=$!
    trap : TERM INT HUP
    (export HPC_TASK="$hpc_call:" && hpc_become_task "$@") >"$hpc_call.out" 2>"$hpc_call.err"
    echo $? >"$hpc_call.code"
    kill -KILL "$hpc_watcher"
    hpc_kill_task
    exit 0
}

# PBS would let the task live for as long as the worker. Over ssh, a write fails once the caller is gone.
hpc_watch_caller() {
    trap '' PIPE TERM HUP
    while [ -e "$hpc_call" ] && [ ! -e "$hpc_set/attempts/${HPC_IN_LANE#*:}/exit" ]; do
        [ -z "${hpc_by_ssh-}" ] || echo || break
        sleep 1 >/dev/null
    done
    hpc_kill_task
}

hpc_kill_task() {
    kill -KILL $(grep -lasF "HPC_TASK=$hpc_call:" /proc/[0-9]*/environ | cut -d / -f 3) 2>/dev/null
}
