# A lane is a step of the worker's batch job, so Slurm gives it its cores, GPUs and memory, and ends its processes.

# Before 21.08, Slurm cannot run steps side by side in this way.
srun --help 2>/dev/null | grep -q -e --exact || return 0

hpc_list_nodes() {
    if [ "${SLURM_JOB_NUM_NODES:-1}" = 1 ]; then
        echo "${SLURMD_NODENAME:-$hpc_host}"
    else
        scontrol show hostnames "$SLURM_JOB_NODELIST"
    fi
}

# srun would take what the worker has asked for as the request of each step.
hpc_forget_request() {
    unset SLURM_NTASKS SLURM_NPROCS SLURM_NTASKS_PER_NODE SLURM_NTASKS_PER_CORE SLURM_NTASKS_PER_SOCKET \
        SLURM_NTASKS_PER_GPU SLURM_CPUS_PER_TASK SRUN_CPUS_PER_TASK SLURM_TRES_PER_TASK SLURM_CPUS_PER_GPU \
        SLURM_MEM_PER_CPU SLURM_MEM_PER_GPU SLURM_MEM_PER_NODE SLURM_GPUS SLURM_GPUS_PER_NODE SLURM_GPUS_PER_TASK \
        SLURM_GPUS_PER_SOCKET SLURM_DISTRIBUTION SLURM_OPEN_MODE
}

hpc_place() {
    hpc_forget_request
    unset CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES GPU_DEVICE_ORDINAL
    hpc_gres=none
    [ "$hpc_gpus" = 0 ] || hpc_gres=gpu:$hpc_gpus
    exec srun --exact --quiet --job-name=lane --nodelist="$hpc_hosts" --nodes="$hpc_nodes" --ntasks="$hpc_nodes" \
        --ntasks-per-node=1 --cpus-per-task="$hpc_cpus" --mem="${hpc_memory}M" --gres="$hpc_gres" --mpi=none \
        --export=ALL --input=none --wait=0 --kill-on-bad-exit=0 "$@"
}

# The lane's task on each node notes what it was given, for the steps that its jobs start. The first goes on.
hpc_enter_lane() {
    echo "$(hpc_allowed_cpus) ${SLURM_STEP_GPUS-}" >"$hpc_lane.$SLURMD_NODENAME"
    [ "$SLURM_PROCID" = 0 ] || exit 0
    for hpc_try in 1 2 3 4 5 6 7 8 9; do
        hpc_absent=
        for hpc_name in $hpc_host_words; do [ -s "$hpc_lane.$hpc_name" ] || hpc_absent=1; done
        [ -n "$hpc_absent" ] || break
        sleep "0.$hpc_try"
    done
    export HPC_LANE="$hpc_lane" HPC_LANE_BIN="$hpc_root/steps" HPC_OTHER_NODES="$hpc_other_hosts"
    export HPC_LANE_BATCH="$SLURM_JOB_ID" SLURM_EXPORT_ENV=ALL SLURM_OVERLAP=1
    hpc_forget_request
    unset $(awk 'BEGIN { for (name in ENVIRON)
        if (name ~ /^SLURM_(STEP_?[A-Z_]+|CPU_BIND[A-Z_]*|SRUN_COMM_[A-Z]+|LAUNCH_NODE_IPADDR|MPI_TYPE)$/) print name }')
    hpc_times=
    [ "$hpc_nodes" = 1 ] || hpc_times="(x$hpc_nodes)"
    export SLURM_JOB_NODELIST="$hpc_hosts" SLURM_NODELIST="$hpc_hosts" SLURM_JOB_NAME="$hpc_batch_name"
    export SLURM_JOB_NUM_NODES="$hpc_nodes" SLURM_NNODES="$hpc_nodes" SLURM_TASKS_PER_NODE="$hpc_ranks$hpc_times"
    export SLURM_NTASKS=$((hpc_nodes * hpc_ranks)) SLURM_NPROCS=$((hpc_nodes * hpc_ranks))
    export SLURM_JOB_CPUS_PER_NODE="$hpc_cpus$hpc_times" SLURM_CPUS_ON_NODE="$hpc_cpus"
    [ "$hpc_cpus" -le "$hpc_ranks" ] || export SLURM_CPUS_PER_TASK=$((hpc_cpus / hpc_ranks))
    [ "$hpc_memory" = 0 ] || export SLURM_MEM_PER_NODE="$hpc_memory"
    [ "$hpc_gpus" != 0 ] || [ "$hpc_worker_gpus" = 0 ] || export CUDA_VISIBLE_DEVICES=
}

export hpc_batch_name="${hpc_batch_name-${SLURM_JOB_NAME-}}"
