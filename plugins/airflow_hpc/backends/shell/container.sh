# Enters the set's container. Whoever reads this file has set hpc_root and hpc_point.
#
#     hpc_exec_in_container ATTEMPT_DIRECTORY FILE     for the job's script, which that file starts
#     hpc_exec_in_container "" COMMAND...

hpc_exec_in_container() {
    hpc_dir=$1
    shift
    . "$hpc_root/container"
    hpc_find_runtime
    # The result names the digest that the image had when the run was submitted.
    if [ -s "$hpc_root/image.stamp" ] && [ "$(stat -Lc '%s %Y' "$hpc_image")" != "$(cat "$hpc_root/image.stamp")" ]; then
        echo "The image $hpc_image has changed since the run was submitted, or $(uname -n) does not see it." >&2
        exit 255
    fi
    # The script may have changed them, and the image's own values must not win.
    [ -n "$hpc_dir" ] || for hpc_name in $hpc_names; do
        eval "[ -z \"\${$hpc_name+set}\" ] || export hpc_kept_$hpc_name=\"\$$hpc_name\""
    done
    set -- -- "$@"
    # As arguments, these also get past --cleanenv.
    for hpc_name in HPC_SEGMENT HPC_IN_LANE LOADEDMODULES SLURM_JOB_ID PBS_JOBID CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES; do
        eval "[ -z \"\${$hpc_name+set}\" ] || set -- \"$hpc_name=\$$hpc_name\" \"\$@\""
    done
    set -- --pwd "$PWD" "$hpc_image" /bin/sh "$hpc_root/contained.sh" "$hpc_dir" "$hpc_point" "$@"
    # A script may ask for them in words that only the scheduler understands.
    if [ "$hpc_passes_gpus" = 1 ] && [ -n "$hpc_has_gpus$CUDA_VISIBLE_DEVICES$ROCR_VISIBLE_DEVICES" ]; then
        if [ -e /dev/kfd ] && [ ! -e /dev/nvidiactl ]; then set -- --rocm "$@"; else set -- --nv "$@"; fi
    fi
    hpc_exec_runtime "$@"
}

hpc_find_runtime() {
    hpc_runtime=$(command -v apptainer || command -v singularity) && return
    echo "Neither apptainer nor singularity is on PATH on $(uname -n). If a module brings one, name it in modules." >&2
    exit 127
}
