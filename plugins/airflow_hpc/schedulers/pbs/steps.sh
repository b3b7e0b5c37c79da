# pbsdsh starts a lane on its node. PBS gives out no cores or GPUs within a batch job, so the worker does that.

hpc_variables_of_a_node="PBS_NODENUM PBS_TASKNUM PBS_VNODENUM PBS_MOMPORT"

hpc_find_pbsdsh() {
    PATH=$PATH:${PBS_O_PATH-} command -v pbsdsh
}

# The file has a line for each rank or core, and pbsdsh counts by those lines.
hpc_list_nodes() {
    if [ "$hpc_worker_nodes" = 1 ]; then
        { read -r hpc_name <"${PBS_NODEFILE-}"; } 2>/dev/null || hpc_name=
        echo "${hpc_name:-$hpc_host} 0"
    elif hpc_find_pbsdsh >/dev/null; then
        awk -v nodes="$hpc_worker_nodes" '{ name[NR - 1] = $1 } END {
            if (NR % nodes == 0) for (i = 0; i < NR; i += NR / nodes) print name[i], i
            else for (i = 0; i < NR; i++) if (!seen[name[i]]++) print name[i], i
        }' "$PBS_NODEFILE"
    else
        echo "pbsdsh is not on the PATH, and a worker needs it to reach its other nodes." >&2
    fi
}

hpc_place() {
    export HPC_WORKER_NODES="$hpc_nodes_text" HPC_PBSDSH="$(hpc_find_pbsdsh)"
    [ "$hpc_address" != 0 ] || exec "$@"
    hpc_place_through hpc_pbsdsh "$@"
}

hpc_pbsdsh() {
    exec "$HPC_PBSDSH" -n "$hpc_address" -- "$@"
}

hpc_is_torque() {
    [ -n "${PBS_NUM_PPN-}" ]
}

# For the node that this runs on.
hpc_settle_in() {
    export HPC_NODENUM="${PBS_NODENUM-0}"
    hpc_take_own_share
}

hpc_enter_lane() {
    export HPC_LANE="$hpc_lane" HPC_LANE_BIN="$hpc_root/steps" PBS_NODEFILE="$hpc_lane.nodes"
    hpc_settle_in
    if hpc_is_torque; then
        hpc_lines=$hpc_cpus
        export PBS_NP=$((hpc_nodes * hpc_cpus)) PBS_NUM_NODES="$hpc_nodes" PBS_NUM_PPN="$hpc_cpus"
        [ "$hpc_worker_gpus" = 0 ] || hpc_write_gpu_file
    else
        hpc_lines=$hpc_ranks
        export NCPUS="$hpc_cpus" OMP_NUM_THREADS=$((hpc_cpus > hpc_ranks ? hpc_cpus / hpc_ranks : 1))
    fi
    for hpc_name in $hpc_host_words; do
        hpc_count=$hpc_lines
        while [ $((hpc_count -= 1)) -ge 0 ]; do echo "$hpc_name"; done
    done >"$PBS_NODEFILE"
    hpc_name_plainly PBS_NODEFILE 7
    [ "${PBS_GPUFILE-}" != "$hpc_lane.gpus" ] || hpc_name_plainly PBS_GPUFILE 6
    hpc_guide_mpi
}

# A job reads it to learn the GPUs of the node that it starts on.
hpc_write_gpu_file() {
    export PBS_GPUFILE="$hpc_lane.gpus"
    for hpc_name in $(echo "$CUDA_VISIBLE_DEVICES" | tr , ' '); do
        echo "${hpc_host_words%% *}-gpu$hpc_name"
    done >"$PBS_GPUFILE"
}

# An MPI that was built for PBS would ask it for nodes, and PBS knows only those of the whole worker.
# The OMPI_ settings are for Open MPI up to 4, PRTE_ for 5, and HYDRA_ for MPICH.
hpc_guide_mpi() {
    export OMPI_MCA_ras=^tm OMPI_MCA_plm=^tm PRTE_MCA_plm=^tm OMPI_MCA_orte_default_hostfile="$PBS_NODEFILE"
    hpc_leave_binding_to_the_lane
    [ "$hpc_nodes" != 1 ] || return 0
    case $HPC_LANE_BIN in *[\ :]*) hpc_rsh=pbs_tmrsh ;; *) hpc_rsh=$HPC_LANE_BIN/pbs_tmrsh ;; esac
    export OMPI_MCA_plm_rsh_agent="$hpc_rsh" OMPI_MCA_plm_rsh_no_tree_spawn=1 OMPI_MCA_orte_leave_session_attached=1
    export PRTE_MCA_plm_ssh_agent="$hpc_rsh" PRTE_MCA_plm_ssh_no_tree_spawn=1 PRTE_MCA_prte_leave_session_attached=1
    export HYDRA_LAUNCHER=rsh HYDRA_LAUNCHER_EXEC="$hpc_rsh"
}
