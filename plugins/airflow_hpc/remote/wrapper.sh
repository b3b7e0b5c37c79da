#!/bin/sh
# Runs one attempt of a job, at most once, and leaves markers that say how it went.
#
#     wrapper.sh job|array|worker CARRIER
#
# A marker's line ends in " .", so that one caught half written is not believed.
# Every name starts with hpc_, to keep clear of the job's environment.
# Starting a process is most of what a short job costs, so builtins do all that they can.

hpc_root=${0%/*} hpc_mode=$1 hpc_carrier=$2 hpc_short=10
. "$hpc_root/settings"
{ read -r hpc_host </proc/sys/kernel/hostname; } 2>/dev/null || hpc_host=$(uname -n)
hpc_boot= hpc_signalled= hpc_endings=

hpc_read_clock() {
    # Without /proc, `date` is asked every time.
    { IFS=. read -r hpc_up hpc_rest </proc/uptime; } 2>/dev/null || hpc_up=0 hpc_boot=
    : "${hpc_boot:=$(($(date +%s) - hpc_up))}"
    hpc_now=$((hpc_boot + hpc_up))
}

hpc_claim() {
    set -C
    { { echo "${hpc_id:--} $hpc_carrier $hpc_now $hpc_host ." && times; } >"$hpc_dir/claim"; } 2>/dev/null
    hpc_claimed=$?
    set +C
    return $hpc_claimed
}

# A scheduler signals a job's processes one by one, so a script can die of the signal, or swallow it and exit 0,
# before we get ours. An ending therefore waits in hpc_endings until we have outlived it by a second.
# Of several lines in an exit marker, the first counts.
#
#     hpc_record_endings CAUSE [UP_TO_TIME]
hpc_record_endings() {
    hpc_as=$1 hpc_up_to=${2:-$hpc_now}
    set -- $hpc_endings
    while [ $# != 0 ] && [ "$3" -le "$hpc_up_to" ]; do
        echo "$2 $hpc_as $3 ." >>"$hpc_root/attempts/$1/exit" || exit 74
        shift 3
    done
    hpc_endings=$*
}

hpc_record_the_rest() {
    [ -z "$hpc_signalled" ] || hpc_record_endings signal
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

hpc_kill_payload() {
    trap '' TERM
    echo "$1" >"$hpc_dir/interrupted"
    hpc_pids=$(hpc_tree "$hpc_payload")
    kill -TERM $hpc_pids
    kill -CONT $hpc_pids
    for hpc_second in 1 2 3 4 5; do
        sleep 1
        ps -o stat= -p "$(echo $hpc_pids | tr ' ' ,)" | grep -qv Z || exit
    done
    kill -KILL $hpc_pids
    exit
}

# Where no scheduler does it for us: walltime, cancel, suspend and resume.
hpc_police() {
    hpc_order=
    [ ! -s "$hpc_dir/control" ] || read -r hpc_order <"$hpc_dir/control"
    case $hpc_order$hpc_paused in
        cancel?) hpc_kill_payload cancel ;;
        suspend0) kill -STOP $(hpc_tree "$hpc_payload"); hpc_paused=1 hpc_due=0 ;;
        resume1) kill -CONT $(hpc_tree "$hpc_payload"); hpc_paused=0 hpc_due=0 ;;
    esac
    [ "$hpc_limit" = 0 ] || [ "$hpc_used" -lt "$hpc_limit" ] || hpc_kill_payload walltime
}

hpc_watch() {
    trap '' HUP USR1 USR2 XCPU
    trap 'kill $hpc_nap; exit' TERM
    hpc_count=0 hpc_used=0 hpc_paused=0 hpc_due=$hpc_heartbeat hpc_tick=$hpc_heartbeat hpc_nap=
    [ "$hpc_policed" = 0 ] || hpc_tick=1
    while sleep "$hpc_tick" & hpc_nap=$!; wait "$hpc_nap"; hpc_cut=$?; kill -0 "$hpc_payload"; do
        kill -0 $$ || hpc_kill_payload signal
        [ "$hpc_cut" != 0 ] || hpc_record_endings none
        hpc_used=$((hpc_used + hpc_tick * (1 - hpc_paused))) hpc_due=$((hpc_due - hpc_tick))
        [ "$hpc_policed" = 0 ] || hpc_police
        [ "$hpc_due" -le 0 ] || continue
        hpc_count=$((hpc_count + 1)) hpc_due=$hpc_heartbeat
        hpc_bytes=$(wc -c "$hpc_dir/stdout" "$hpc_dir/stderr" | awk 'END { print $1 }')
        echo "$hpc_count $hpc_used ${hpc_bytes:-0} $hpc_paused ." >"$hpc_dir/heartbeat"
    done
}

hpc_pass_on() {
    hpc_woken=1
    [ -z "$hpc_payload" ] || kill -"$1" $hpc_payload 2>/dev/null
}

hpc_pass_signals_on() {
    hpc_payload=
    trap 'hpc_signalled=1; hpc_pass_on TERM; hpc_record_endings signal' TERM INT
    trap 'hpc_signalled=1; hpc_pass_on HUP; hpc_record_endings signal' HUP
    trap 'hpc_pass_on USR1' USR1
    trap 'hpc_pass_on USR2' USR2
    trap 'hpc_pass_on XCPU' XCPU
}

hpc_start_script() {
    set -- "$hpc_root" "$hpc_dir" "$hpc_point"
    # `module` is a function that only a login shell has.
    [ "$hpc_login" = 0 ] || exec bash -l "$hpc_root/start" "$@"
    . "$hpc_root/start"
}

# For an attempt that we have claimed.
hpc_run() {
    hpc_payload= hpc_woken= hpc_cause=none hpc_began=$hpc_now
    "$1" </dev/null >"$hpc_dir/stdout" 2>"$hpc_dir/stderr" 9<&- &
    hpc_payload=$!
    [ -z "$hpc_signalled" ] || hpc_pass_on TERM
    hpc_watch </dev/null >/dev/null 2>&1 9<&- &
    hpc_watcher=$!
    wait "$hpc_payload"
    hpc_code=$?
    while [ -n "$hpc_woken" ]; do
        # `wait` also gives 127 for a child that it has reported already, and bash's -1 for one that it has lost.
        hpc_woken= hpc_forgotten=127
        ! kill -0 "$hpc_payload" 2>/dev/null || hpc_forgotten=
        wait "$hpc_payload"
        hpc_again=$?
        [ "$hpc_again" = "$hpc_forgotten" ] || [ "$hpc_again" -lt 0 ] || hpc_code=$hpc_again
    done
    hpc_payload=
    [ -z "$hpc_signalled" ] || hpc_cause=signal
    kill "$hpc_watcher" 2>/dev/null
    if [ -s "$hpc_dir/interrupted" ]; then
        read -r hpc_cause <"$hpc_dir/interrupted"
        [ "$hpc_cause" = setup ] || wait "$hpc_watcher"
    fi
    hpc_read_clock
    times >"$hpc_dir/exit" || exit 74
    if [ "$hpc_cause" = none ]; then
        hpc_endings="$hpc_endings ${hpc_dir##*/} $hpc_code $hpc_now"
    else
        echo "$hpc_code $hpc_cause $hpc_now ." >>"$hpc_dir/exit" || exit 74
    fi
}

hpc_lane() {
    hpc_pass_signals_on
    hpc_policed=1 hpc_longest=
    while [ -z "$hpc_signalled" ] && read -r hpc_token hpc_limit <&9; do
        hpc_dir=$hpc_root/attempts/$hpc_token
        hpc_point=$hpc_dir/point
        [ -n "$hpc_limit" ] && [ ! -e "$hpc_dir/claim" ] || continue
        # A job without a walltime is expected to take as long as the longest so far.
        hpc_needs=$((hpc_limit ? hpc_limit : ${hpc_longest:-0}))
        [ -z "$hpc_longest" ] || [ "$hpc_deadline" = 0 ] ||
            [ $((hpc_now + hpc_needs + 1)) -lt "$hpc_deadline" ] || continue
        hpc_claim || continue
        hpc_run hpc_start_script
        [ "$hpc_now" = "$hpc_began" ] || hpc_record_endings none $((hpc_now - 2))
        [ $((hpc_now - hpc_began)) -lt "${hpc_longest:-0}" ] || hpc_longest=$((hpc_now - hpc_began))
    done 9<"$hpc_root/queue"
    hpc_outlive_endings
    hpc_record_the_rest
}

hpc_start_lanes() {
    hpc_deadline=$((hpc_limit ? hpc_now + hpc_limit : 0)) hpc_pids=
    while [ $((hpc_lanes -= 1)) -ge 0 ]; do
        hpc_lane &
        hpc_pids="$hpc_pids $!"
    done
    hpc_pass_signals_on
    hpc_payload=$hpc_pids
    until hpc_woken=; wait; [ -z "$hpc_woken" ]; do :; done
}

hpc_read_clock
hpc_token=$hpc_carrier
[ "$hpc_mode" != array ] || hpc_token=$(sed -n "$((hpc_index + 1))p" "$hpc_root/attempts/$hpc_carrier/members")
hpc_dir=$hpc_root/attempts/${hpc_token:?}
hpc_point=$hpc_dir/point
read -r hpc_header hpc_limit <"$hpc_point" || exit 74

hpc_pass_signals_on
until hpc_claim; do
    # Our own id on the claim means that the scheduler has requeued us: go on as the next attempt.
    read -r hpc_holder hpc_rest <"$hpc_dir/claim" || exit 74
    if [ "$hpc_holder" != "$hpc_id" ]; then
        echo "This attempt belongs to $hpc_holder, so this copy runs nothing." >&2
        exit 75
    fi
    mkdir -p "${hpc_dir}r/work" && echo "restarted ." >"$hpc_dir/restarted" || exit 74
    hpc_dir=${hpc_dir}r
done

if [ "$hpc_mode" = worker ]; then hpc_run hpc_start_lanes; else hpc_run hpc_start_script; fi
# A short job is seldom the one that is killed, and the second would be much of its time.
[ "$hpc_mode" = worker ] || [ $((hpc_now - hpc_began)) -lt "$hpc_short" ] || hpc_outlive_endings
hpc_record_the_rest
exit "$hpc_code"
