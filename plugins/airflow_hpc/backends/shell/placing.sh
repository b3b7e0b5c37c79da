# How a worker's lanes get onto its nodes without a scheduler's help. Its steps.sh replaces what it can do better.

# A line for each node: its name, and perhaps a word that `hpc_place` gets as $hpc_address.
# No lane starts on one that is `unreachable`, though a job that spans nodes may use it.
hpc_list_nodes() {
    echo "$hpc_host"
    while [ $((hpc_worker_nodes -= 1)) -gt 0 ]; do echo "- unreachable"; done
}

# Becomes the command, on the first of the lane's nodes.
hpc_place() {
    exec "$@"
}

# Runs there, and makes the environment that of a batch job of the lane's size.
hpc_enter_lane() {
    hpc_take_own_share
}

hpc_allowed_cpus() {
    sed -n 's/^Cpus_allowed_list:[[:space:]]*//p' /proc/self/status 2>/dev/null
}

# Prints those of a list such as 0-3,8 that are at these positions, if the list is as long as expected.
#
#     hpc_pick LIST POSITIONS [LENGTH]
hpc_pick() {
    awk -v list="$1" -v positions="$2" -v expected="${3-}" 'BEGIN {
        parts = split(list, part, ",")
        for (i = 1; i <= parts; i++) {
            split(part[i], ends, "-")
            if (part[i] !~ /^[0-9]+-[0-9]+$/) item[count++] = part[i]
            else for (n = ends[1] + 0; n <= ends[2] + 0; n++) item[count++] = n
        }
        if (expected != "" && count != expected) exit
        wanted = split(positions, position, " ")
        for (i = 1; i <= wanted; i++) printf "%s%s", (i > 1 ? "," : ""), item[position[i]]
    }'
}

hpc_take_own_share() {
    # On a node that others share, nobody has told us which cores are ours.
    hpc_own=$(hpc_pick "$(hpc_allowed_cpus)" "$hpc_core_ids" "$hpc_host_cpus")
    [ -z "$hpc_own" ] || taskset -cp "$hpc_own" $$ >/dev/null 2>&1
    [ "$hpc_worker_gpus" = 0 ] || export CUDA_VISIBLE_DEVICES="$(hpc_pick "${CUDA_VISIBLE_DEVICES:-0-255}" "$hpc_gpu_ids")"
}

# Scripts do not quote the path of a file such as the list of nodes, since a scheduler's own needs none.
#
#     hpc_name_plainly VARIABLE DESCRIPTOR
hpc_name_plainly() {
    case $hpc_lane in *[!A-Za-z0-9_./-]*) [ ! -d "/proc/$$/fd" ] || eval "exec $2<\"\$$1\"; $1=/proc/$$/fd/$2" ;; esac
}

# Open MPI binds from a node's first core on, whichever the job has.
hpc_leave_binding_to_the_lane() {
    [ "$hpc_cpus" = "$hpc_host_cpus" ] ||
        export OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
}

. "$hpc_root/remote.sh"
[ ! -e "$hpc_root/steps/steps.sh" ] || . "$hpc_root/steps/steps.sh"
