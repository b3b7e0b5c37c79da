# A lane has room for one job of a queue, and claims and runs them one after the other. The wrapper reads this file.

hpc_lane=$3
. "$hpc_lane"
hpc_lanes=${hpc_lane%/*} hpc_number=${hpc_lane##*/} hpc_enforces=1
hpc_worker_dir=${hpc_lanes%/*} hpc_mark=$hpc_allocation.$hpc_number hpc_deadline=$((hpc_now + hpc_left))
hpc_claimant="lane $hpc_mark" hpc_ran=
[ "$hpc_nodes" = 1 ] || hpc_host=$hpc_hosts

hpc_start_marked_script() {
    export HPC_IN_LANE="$hpc_mark:$hpc_token"
    hpc_start_script
}

# Kills what the lane's ended jobs have left running. A batch job that one of them submitted has the mark too,
# but another id.
hpc_sweep() {
    # Each goes by a mark that was read, and none by one that was not: a process in an exec has no environment.
    hpc_left_behind=$(grep -asHo "HPC_IN_LANE=$hpc_mark:[a-z0-9]*" /proc/[0-9]*/environ)
    [ -z "$hpc_left_behind" ] ||
        hpc_left_behind=$(echo "$hpc_left_behind" | sed "/:${hpc_payload:+$hpc_token}\$/d; s/:.*//")
    [ -z "$hpc_left_behind" ] || hpc_left_behind=$(grep -lasF "ID=$hpc_id" $hpc_left_behind)
    [ -n "$hpc_left_behind" ] || return 0
    hpc_left_behind=$(echo $hpc_left_behind | tr -cd '0-9 ')
    # An srun needs a moment to take its step with it.
    kill -TERM $hpc_left_behind 2>/dev/null && sleep 0.2 2>/dev/null
    kill -KILL $hpc_left_behind 2>/dev/null
}

# The kernel counts its kills for lack of memory in each cgroup. Under Slurm, a lane has one of its own.
hpc_count_memory_kills() {
    hpc_memory_kills=$(awk -F : '
        $2 == "memory" { file = "/sys/fs/cgroup/memory" $3 "/memory.oom_control" }
        $2 == "" && !file { file = "/sys/fs/cgroup" $3 "/memory.events" }
        END { FS = " "; while ((getline <file) > 0) if ($1 == "oom_kill") print $2 }' /proc/self/cgroup 2>/dev/null)
}

hpc_explain_failure() {
    [ "$hpc_code$hpc_cause" = 137none ] || return 0
    hpc_earlier_kills=$hpc_memory_kills
    hpc_count_memory_kills
    [ "$hpc_memory_kills" = "$hpc_earlier_kills" ] || hpc_cause=memory
}

hpc_may_go_on() {
    [ -z "$hpc_signalled" ] || return
    read -r hpc_yielding <"$hpc_lanes/yield"
    case " $hpc_yielding " in *" $hpc_number "* | " all ") return 1 ;; esac
    # A job without a walltime is expected to take as long as the longest so far.
    [ -z "$hpc_ran" ] || [ "$hpc_left" -lt 0 ] ||
        [ $((hpc_now + (hpc_job_time ? hpc_job_time : hpc_longest) + 2)) -lt "$hpc_deadline" ]
}

# Fails if it found nothing to run.
hpc_go_through_queue() {
    hpc_found=
    hpc_read_clock
    while read -r hpc_token hpc_limit <&9; do
        hpc_dir=$hpc_root/attempts/$hpc_token
        [ -n "$hpc_limit" ] && [ ! -e "$hpc_dir/claim" ] || continue
        hpc_may_go_on || return
        hpc_point=$hpc_dir/point hpc_work=$hpc_dir/work
        echo "$hpc_token" >&8
        hpc_claim || continue
        # The shell forgets its ended watchers. Or `wait` would give one's status for a job that gets the same id.
        jobs >/dev/null
        hpc_run hpc_start_marked_script
        hpc_ran=1 hpc_found=1
        [ "$hpc_now" = "$hpc_began" ] || hpc_record_endings none $((hpc_now - 2))
        [ $((hpc_now - hpc_began)) -lt "$hpc_longest" ] || hpc_longest=$((hpc_now - hpc_began))
    done
    [ -n "$hpc_found" ]
}

# Airflow replaces the queue as it moves on, and removes it with the run.
hpc_work_off_queue() {
    while [ -e "$hpc_root/$hpc_queue" ] && hpc_go_through_queue 9<"$hpc_root/$hpc_queue"; do :; done
}

# A watcher costs as much as a trivial job, so a lane starts one only for a job that is still there at a tick.
hpc_send_ticks() {
    trap '' $hpc_signals
    while sleep 1; kill -CONT $$; do :; done
    # The lane was killed, and its job may have no watcher yet.
    hpc_sweep
}

exec 8>>"$hpc_lane.log"
echo began >&8
hpc_describe_node
hpc_pass_signals_on
hpc_count_memory_kills
! env --default-signal=INT true 2>/dev/null || hpc_restores_signals=1
# bash can lose the exit status of a child when a signal interrupts `wait`.
if [ -z "$BASH_VERSION" ]; then
    hpc_send_ticks </dev/null >/dev/null 2>&1 8>&- &
    hpc_is_ticked=$!
fi
while hpc_work_off_queue; [ -n "$hpc_endings" ]; do
    hpc_outlive_endings
    hpc_record_the_rest
done
[ -z "$hpc_is_ticked" ] || kill -KILL "$hpc_is_ticked"
echo "done $hpc_queue $hpc_longest" >&8
