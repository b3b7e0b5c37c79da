#!/bin/sh
# Runs one attempt of a job, at most once, and leaves markers that say how it went.
#
#     wrapper.sh job|array|indices|worker ALLOCATION
#     wrapper.sh lane ALLOCATION LANE
#
# A marker's line ends in " .", so that one caught half written is not believed.
# Every name starts with hpc_, to keep clear of the job's environment.
# Starting a process is most of what a short job costs, so builtins do all that they can.

hpc_root=${0%/*} hpc_mode=$1 hpc_allocation=$2 hpc_short=10
. "$hpc_root/settings"
. "$hpc_root/launcher.sh"
. "$hpc_root/logs.sh"
[ -z "$hpc_checkpoint" ] || . "$hpc_root/segments.sh"
{ read -r hpc_host </proc/sys/kernel/hostname; } 2>/dev/null || hpc_host=$(uname -n)
hpc_boot= hpc_signalled= hpc_endings= hpc_resumed= hpc_restores_signals= hpc_login=0 hpc_is_ticked= hpc_worker_dir=
hpc_claimant= hpc_is_segment=
hpc_signals="TERM INT HUP QUIT ABRT USR1 USR2 ALRM URG XCPU VTALRM PROF WINCH $hpc_warning $hpc_stop_signals"
# Linux's first real-time signals.
[ ! -e /proc/uptime ] || hpc_signals="$hpc_signals 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49"

hpc_read_clock() {
    # Without /proc, `date` is asked every time.
    { IFS=. read -r hpc_up hpc_rest </proc/uptime; } 2>/dev/null || hpc_up=0 hpc_boot=
    : "${hpc_boot:=$(($(date +%s) - hpc_up))}"
    hpc_now=$((hpc_boot + hpc_up))
}

hpc_claim() {
    set -C
    { {
        # A full disk still takes a link, which says that the empty claim will run nothing.
        if echo "${hpc_id:--} $hpc_allocation $hpc_now $hpc_host ."; then
            times
            [ -z "$hpc_claimant" ] || echo "$hpc_claimant"
        else ln -s ../../.airflow-hpc "$hpc_dir/fenced"; false; fi
    } >"$hpc_dir/claim"; } 2>/dev/null
    hpc_claimed=$?
    set +C
    return $hpc_claimed
}

hpc_describe_node() {
    { read -r hpc_boot_id </proc/sys/kernel/random/boot_id; } 2>/dev/null
    set -- "$hpc_root/node.${hpc_host%%,*}@$hpc_boot_id"
    [ -e "$1" ] || /bin/sh "$hpc_root/describe.sh" "$1" "$hpc_now" </dev/null >/dev/null 2>&1
}

# The scheduler ends what a batch job leaves running. A lane has to do that for each of its jobs.
hpc_sweep() { :; }
# Likewise, the scheduler tells whether a batch job ran out of memory.
hpc_explain_failure() { :; }

# A scheduler signals a job's processes one by one, so a script can die of the signal, or swallow it and exit 0,
# before we get ours. An ending therefore waits in hpc_endings until we have outlived it by a second.
# Of several lines in an exit marker, the first counts.
#
#     hpc_record_endings CAUSE [UP_TO_TIME]
hpc_record_endings() {
    hpc_as=$1 hpc_up_to=${2:-$hpc_now}
    set -- $hpc_endings
    [ $# = 0 ] || [ "$3" -gt "$hpc_up_to" ] || hpc_sweep
    while [ $# != 0 ] && [ "$3" -le "$hpc_up_to" ]; do
        echo "$2 $hpc_as $3 ." >>"$hpc_root/attempts/$1/exit" || exit 74
        shift 3
    done
    hpc_endings=$*
}

hpc_record_the_rest() {
    [ -z "$hpc_signalled" ] || hpc_record_endings "$hpc_signalled"
    hpc_record_endings none
}

hpc_outlive_endings() {
    # The signal may reach the first sleep before it reaches us.
    [ -z "$hpc_endings" ] || sleep 1 || [ -n "$hpc_signalled" ] || sleep 1
}

hpc_tree() {
    ps -A -o pid= -o ppid= | awk -v root="$1" '
        function walk(pid,  count, ids, i) {
            print pid
            count = split(children[pid], ids, " ")
            for (i = 1; i <= count; i++) walk(ids[i])
        }
        { children[$2] = children[$2] " " $1 }
        END { walk(root) }'
}

# A container's files are served by processes of its own, which have to outlive the script's traps.
hpc_but_mounts() {
    ps -o pid= -o comm= -p "$(echo "$@" | tr ' ' ,)" | awk '$2 !~ /^(squashfuse|fuse-overlayfs|fuse2fs|gocryptfs)/ { print $1 }'
}

hpc_kill_payload() {
    trap '' TERM
    echo "$1" >"$hpc_dir/interrupted"
    hpc_pids=$(hpc_tree "$hpc_payload")
    kill -TERM $(hpc_but_mounts $hpc_pids)
    kill -CONT $hpc_pids
    for hpc_second in 1 2 3 4 5; do
        sleep 1
        ps -o stat= -p "$(echo $hpc_pids | tr ' ' ,)" | grep -qv Z || exit
    done
    kill -KILL $hpc_pids
    exit
}

# Where no scheduler does it for us: walltime, cancel, suspend and resume.
hpc_enforce() {
    hpc_order=
    [ ! -s "$hpc_dir/control" ] || read -r hpc_order <"$hpc_dir/control"
    case $hpc_order$hpc_paused in
        cancel?) hpc_kill_payload cancel ;;
        suspend0) kill -STOP $(hpc_tree "$hpc_payload"); hpc_paused=1 hpc_due=0 ;;
        resume1) kill -CONT $(hpc_tree "$hpc_payload"); hpc_paused=0 hpc_due=0 ;;
    esac
    [ "$hpc_limit" = 0 ] || [ "$hpc_used" -lt "$hpc_limit" ] || hpc_kill_payload walltime
}

# The watcher gets a signal only when all of the job's processes do.
hpc_hear() {
    hpc_read_clock
    echo "$hpc_now" >"$hpc_dir/heard.$1"
}

hpc_watch() {
    for hpc_signal in $hpc_signals; do trap "hpc_hear $hpc_signal" "$hpc_signal"; done
    trap '! kill -0 "$hpc_payload" || hpc_hear TERM; kill $hpc_nap; exit' TERM
    hpc_count=0 hpc_used=0 hpc_paused=0 hpc_due=$hpc_heartbeat hpc_tick=$hpc_heartbeat hpc_nap=
    [ "$hpc_enforces$hpc_is_segment" = 0 ] || hpc_tick=1
    while sleep "$hpc_tick" & hpc_nap=$!; wait "$hpc_nap"; hpc_cut=$?; kill -0 "$hpc_payload"; do
        kill -0 $$ || hpc_kill_payload signal
        [ "$hpc_cut" = 0 ] || { kill "$hpc_nap"; continue; }
        hpc_record_endings none
        hpc_used=$((hpc_used + hpc_tick * (1 - hpc_paused))) hpc_due=$((hpc_due - hpc_tick))
        [ "$hpc_enforces" = 0 ] || hpc_enforce
        [ -z "$hpc_is_segment" ] || hpc_watch_segment
        [ "$hpc_due" -le 0 ] || continue
        hpc_count=$((hpc_count + 1)) hpc_due=$hpc_heartbeat
        hpc_bytes=$(wc -c "$hpc_logs/stdout" "$hpc_logs/stderr" | awk 'END { print $1 }')
        echo "$hpc_count $hpc_used ${hpc_bytes:-0} $hpc_paused ." >"$hpc_dir/heartbeat"
    done
}

# The script gets each signal once: a trap that queues a successor must not run twice.
hpc_pass_on() {
    hpc_woken=1
    [ -n "$hpc_payload" ] || return 0
    [ -z "$hpc_is_segment" ] || hpc_note_warning "$1"
    sleep 0.2 2>/dev/null
    hpc_read_clock
    for hpc_place_heard in "$hpc_dir" "${hpc_worker_dir:-$hpc_dir}"; do
        { read -r hpc_heard <"$hpc_place_heard/heard.$1"; } 2>/dev/null && [ $((hpc_now - hpc_heard)) -le 2 ] && return
    done
    kill -"$1" $hpc_payload 2>/dev/null
}

hpc_told_to_stop() {
    if [ "$1" = "$hpc_warning" ]; then : "${hpc_signalled:=warned}"; else hpc_signalled=signal; fi
    hpc_record_endings "$hpc_signalled"
    # A worker's lanes run in the background, where INT is ignored.
    if [ "$1$hpc_mode" = INTworker ]; then hpc_pass_on TERM; else hpc_pass_on "$1"; fi
}

hpc_pass_signals_on() {
    hpc_payload=
    for hpc_signal in $hpc_signals; do
        case " TERM INT HUP $hpc_stop_signals " in
            *" $hpc_signal "*) trap "hpc_told_to_stop $hpc_signal" "$hpc_signal" ;;
            *) trap "hpc_pass_on $hpc_signal" "$hpc_signal" ;;
        esac
    done
}

hpc_start_script() {
    # A shell makes what it starts in the background ignore these two. Only bash can take that back.
    trap - INT QUIT
    [ -z "$hpc_is_segment" ] || hpc_take_turn
    . "$hpc_root/start"
}

hpc_start_watcher() {
    hpc_watch </dev/null >/dev/null 2>&1 8>&- 9<&- &
    hpc_watcher=$!
}

# For an attempt that we have claimed.
hpc_run() {
    hpc_payload= hpc_woken= hpc_cause=none hpc_began=$hpc_now hpc_logs=$hpc_dir hpc_is_segment=
    [ -z "$hpc_checkpoint" ] || [ "$1" = hpc_start_worker ] || { hpc_is_segment=1; hpc_begin_segment; }
    "$1" </dev/null >>"$hpc_logs/stdout" 2>>"$hpc_logs/stderr" 8>&- 9<&- &
    hpc_payload=$!
    [ -z "$hpc_signalled" ] || hpc_pass_on TERM
    hpc_watcher=
    if [ -n "$hpc_is_ticked" ] && [ -z "$hpc_is_segment" ]; then trap hpc_woken=1 CONT; else hpc_start_watcher; fi
    wait "$hpc_payload"
    hpc_code=$?
    [ -z "$hpc_is_ticked" ] || trap - CONT
    while [ -n "$hpc_woken" ]; do
        [ -n "$hpc_watcher" ] || hpc_start_watcher
        # `wait` also gives 127 for a child that it has reported already, and bash's -1 for one that it has lost.
        hpc_woken= hpc_forgotten=127
        ! kill -0 "$hpc_payload" 2>/dev/null || hpc_forgotten=
        wait "$hpc_payload"
        hpc_again=$?
        [ "$hpc_again" = "$hpc_forgotten" ] || [ "$hpc_again" -lt 0 ] || hpc_code=$hpc_again
    done
    hpc_payload=
    [ -z "$hpc_watcher" ] || kill "$hpc_watcher" 2>/dev/null
    hpc_close_logs || exit 74
    [ "$1" = hpc_start_worker ] || [ -e "$hpc_dir/started" ] || hpc_cause=$hpc_unstarted
    [ -z "$hpc_signalled" ] || hpc_cause=$hpc_signalled
    if [ -s "$hpc_dir/interrupted" ]; then
        read -r hpc_cause <"$hpc_dir/interrupted"
        [ "$hpc_cause" = setup ] || [ -z "$hpc_watcher" ] || wait "$hpc_watcher"
    fi
    [ "$hpc_code" = 0 ] || hpc_explain_failure
    [ -z "$hpc_is_segment" ] || hpc_end_segment
    hpc_read_clock
    times >"$hpc_dir/exit" || exit 74
    if [ "$hpc_cause" = none ]; then
        hpc_endings="$hpc_endings ${hpc_dir##*/} $hpc_code $hpc_now"
    else
        hpc_sweep
        echo "$hpc_code $hpc_cause $hpc_now ." >>"$hpc_dir/exit" || exit 74
    fi
}

hpc_start_worker() {
    . "$hpc_root/worker.sh"
}

hpc_read_clock
case $hpc_mode in
    lane) . "$hpc_root/lane.sh"; exit ;;
    array) hpc_token=$(sed -n "$((hpc_index - hpc_first_index + 1))p" "$hpc_root/attempts/$hpc_allocation/members") ;;
    indices) hpc_token=$(sed -n "s/^$hpc_index //p" "$hpc_root/attempts/$hpc_allocation/members") ;;
    *) hpc_token=$hpc_allocation ;;
esac
hpc_dir=$hpc_root/attempts/${hpc_token:?}
hpc_point=$hpc_dir/point hpc_work=$hpc_dir/work
read -r hpc_header hpc_limit <"$hpc_point" || exit 74

[ "$hpc_mode" = worker ] || hpc_describe_node
hpc_pass_signals_on
until hpc_claim; do
    # Our own id on the claim means that the scheduler has requeued us: go on as the next attempt.
    read -r hpc_holder hpc_rest <"$hpc_dir/claim" || exit 74
    # A launch beyond the requeues that the scheduler has counted is one that it has forgotten in a crash.
    if [ "$hpc_holder" != "$hpc_id" ] || [ "$hpc_restarts" = 0 ]; then
        echo "This attempt belongs to $hpc_holder, so this copy runs nothing." >&2
        exit 75
    fi
    [ -z "$hpc_restarts" ] || hpc_restarts=$((hpc_restarts - 1))
    if [ "$hpc_same_folder" = 1 ]; then
        [ ! -e "$hpc_dir/started" ] || hpc_resumed=1
        hpc_link "../$hpc_token/work" "${hpc_dir}r/work"
    else
        hpc_work=${hpc_dir}r/work
        mkdir -p "$hpc_work"
    fi && echo "restarted ." >"$hpc_dir/restarted" || exit 74
    hpc_dir=${hpc_dir}r
done

[ "$hpc_reads_login" = 0 ] || [ ! -s "$hpc_root/login" ] || . "$hpc_root/login"
[ -n "$BASH_VERSION" ] || ! env --default-signal=INT true 2>/dev/null || hpc_restores_signals=1

# Slurm wakes all of a job's processes before it signals the first, so a job that was woken is not taken for short.
trap 'hpc_woken=1 hpc_short=0' CONT
if [ "$hpc_mode" = worker ]; then hpc_run hpc_start_worker; else hpc_run hpc_start_script; fi
# A short job is seldom the one that is killed, and the second would be much of its time.
[ "$hpc_mode" = worker ] || [ $((hpc_now - hpc_began)) -lt "$hpc_short" ] || hpc_outlive_endings
hpc_record_the_rest
# A scheduler that goes by the tree of processes misses one that the script started just as it was killed.
[ "$hpc_signalled" != signal ] || { trap '' TERM; kill -TERM -$$ 2>/dev/null; }
# The marker has the true one.
case " $hpc_hidden_codes " in *" $hpc_code "*) exit 1 ;; esac
exit "$hpc_code"
