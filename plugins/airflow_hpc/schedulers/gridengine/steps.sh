# qrsh -inherit starts a lane on its node. Grid Engine gives out no cores or GPUs within a job, so the worker does that.

hpc_variables_of_a_node="HOSTNAME QUEUE SGE_JOB_SPOOL_DIR SGE_ARCH ARC SGE_BINDING TMP"

# The parallel environment decides how the slots are spread. A host counts once for each node's worth that it has.
hpc_list_nodes() {
    if [ -z "${PE_HOSTFILE-}" ]; then
        echo "${HOSTNAME:-$hpc_host} here"
        return
    fi
    awk -v cpus="$hpc_worker_cpus" -v nodes="$hpc_worker_nodes" '
        !($1 in slots) { host[++hosts] = $1 }
        { slots[$1] += $2 }
        END {
            for (i = 1; i <= hosts; i++) {
                for (n = cpus; n <= slots[host[i]] && found < nodes; n += cpus) {
                    print host[i], (i == 1 ? "here" : host[i])
                    found++
                }
            }
            if (found < nodes) printf "The parallel environment has spread the slots, so only %d of %d nodes have %d. " \
                "Name one with a fixed allocation_rule in scheduler_options.\n", found, nodes, cpus >"/dev/stderr"
        }' "$PE_HOSTFILE"
}

hpc_place() {
    [ "$hpc_address" != here ] || exec "$@"
    hpc_qrsh=$(PATH=$PATH:${SGE_O_PATH-}:$SGE_ROOT/bin/$ARC command -v qrsh)
    hpc_place_through hpc_qrsh "$@"
}

hpc_qrsh() {
    exec "${hpc_qrsh:-qrsh}" -inherit -nostdin -noshell "$hpc_address" "$@"
}

hpc_enter_lane() {
    hpc_take_own_share
    if [ -z "${PE-}" ]; then return; fi
    export NSLOTS=$((hpc_nodes * hpc_cpus)) PE_HOSTFILE="$hpc_lane.hosts"
    for hpc_name in $hpc_host_words; do echo "$hpc_name"; done | uniq -c |
        awk -v cpus="$hpc_cpus" -v queue="$QUEUE" '{ print $2, $1 * cpus, queue "@" $2, "UNDEFINED" }' >"$PE_HOSTFILE"
    export NHOSTS=$(($(wc -l <"$PE_HOSTFILE")))
    export NQUEUES="$NHOSTS"
    hpc_name_plainly PE_HOSTFILE 7
    hpc_leave_binding_to_the_lane
}
