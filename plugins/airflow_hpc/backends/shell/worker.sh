# What a worker does in place of a script: it keeps lanes running for the jobs on its pool's board.
#
# The wrapper reads this file. dispatch.awk decides, and the scheduler's steps.sh starts each lane on its nodes.

. "$hpc_root/placing.sh"
. "$hpc_point"
hpc_deadline=$((hpc_limit ? hpc_now + hpc_limit : 0)) hpc_lanes=$hpc_dir/lanes hpc_worker_dir=$hpc_dir
hpc_live= hpc_state= hpc_yielding= hpc_leaving= hpc_code=0
hpc_failing_since=0 hpc_failed_at=0 hpc_patience=60 hpc_rests_until=0
hpc_newline='
'

hpc_leave() {
    [ -n "$hpc_leaving" ] || echo "This worker takes no more jobs: $1."
    hpc_leaving=1 hpc_code=${2:-$hpc_code}
    hpc_ask_to_yield all
}

hpc_ask_to_yield() {
    [ "$1" = "$hpc_yielding" ] || echo "$1" >"$hpc_lanes/yield"
    hpc_yielding=$1
}

hpc_start_lane() {
    (
        hpc_lane=$hpc_lanes/$1
        . "$hpc_lane"
        hpc_place /bin/sh "$hpc_root/enter.sh" "$hpc_lane"
    ) &
    hpc_live="$hpc_live $1:$!" hpc_payload="$hpc_payload $!"
}

hpc_look() {
    hpc_left=-1
    [ "$hpc_deadline" = 0 ] || hpc_left=$((hpc_deadline > hpc_now ? hpc_deadline - hpc_now : 0))
    hpc_input=$hpc_nodes_text
    for hpc_each in $hpc_live; do hpc_input="$hpc_input${hpc_newline}live ${hpc_each%:*}"; done
    hpc_orders=$(printf '%s\n' "$hpc_input" "$hpc_state" |
        hpc_lanes=$hpc_lanes hpc_board=$hpc_root/board awk -f "$hpc_root/dispatch.awk" -v now="$hpc_now" \
            -v left="$hpc_left" -v limit="$hpc_limit" -v allocation="$hpc_allocation" \
            -v cpus="$hpc_worker_cpus" -v gpus="$hpc_worker_gpus" -v memory="$hpc_worker_memory")
    hpc_status=$?
    # A signal that is meant for the jobs may hit awk too.
    [ "$hpc_status" -le 128 ] || return 0
    [ "$hpc_status${hpc_orders##*"$hpc_newline"}" = 0end ] || { hpc_leave "it cannot work in its directory" 74; return; }
    hpc_state= IFS=$hpc_newline
    set -- $hpc_orders
    unset IFS
    for hpc_order; do
        case $hpc_order in
            state*) hpc_state=$hpc_state$hpc_newline$hpc_order ;;
            start*) [ -n "$hpc_signalled" ] || hpc_start_lane "${hpc_order#* }" ;;
            yield*) [ -n "$hpc_leaving" ] || hpc_ask_to_yield "${hpc_order#yield}" ;;
            fail*) hpc_leave "${hpc_order#* }" 76 ;;
            leave*) hpc_leave "${hpc_order#* }" ;;
        esac
    done
}

hpc_see_lanes_end() {
    set -- $hpc_live
    hpc_live= hpc_pids=
    for hpc_each; do
        if kill -0 "${hpc_each#*:}" 2>/dev/null; then
            hpc_live="$hpc_live $hpc_each" hpc_pids="$hpc_pids ${hpc_each#*:}"
        else
            wait "${hpc_each#*:}"
            [ $? != 76 ] || hpc_leave "one of its nodes does not answer" 76
            hpc_close_lane "${hpc_each%:*}"
        fi
    done
    hpc_payload=$hpc_pids
}

hpc_close_lane() {
    hpc_lane=$hpc_lanes/$1 hpc_last=$(tail -n 1 "$hpc_lanes/$1.log" 2>/dev/null)
    case $hpc_last in
        done*) hpc_failed_at=0 hpc_patience=900 hpc_state="$hpc_state${hpc_newline}state longest ${hpc_last#* }" ;;
        '') hpc_rest_after_false_start ;;
        *) (hpc_end_jobs_of "$1") || hpc_leave "it cannot write to a run's directory" 74 ;;
    esac
    rm -f "$hpc_lane" "$hpc_lane".*
}

# The scheduler may be away for a while, and a worker that has once worked is worth the wait.
hpc_rest_after_false_start() {
    [ $((hpc_now - hpc_failed_at)) -le "$hpc_patience" ] || hpc_failing_since=$hpc_now
    hpc_failed_at=$hpc_now hpc_rests_until=$((hpc_now + 1 + (hpc_now - hpc_failing_since) / 4))
    [ $((hpc_now - hpc_failing_since)) -lt "$hpc_patience" ] || hpc_leave "it cannot start jobs on its nodes" 76
}

# The lane was killed. Without an ending, its jobs would seem to run for as long as the worker does.
hpc_end_jobs_of() {
    . "$hpc_lane"
    for hpc_token in $(tail -n 5000 "$hpc_lane.log"); do
        hpc_dir=$hpc_set/attempts/$hpc_token
        [ -e "$hpc_dir/claim" ] && ! grep -qs ' \.$' "$hpc_dir/exit" || continue
        grep -qx "lane $hpc_allocation.$1" "$hpc_dir/claim" || continue
        echo cancel >"$hpc_dir/control" && echo "137 signal $hpc_now ." >>"$hpc_dir/exit" || return
    done
}

# The wrapper has been killed, so the batch job is over. Its watcher would see to the lanes, unless that is gone too.
hpc_abandon_lanes() {
    trap '' TERM
    hpc_pids=$(for hpc_each in $hpc_payload; do hpc_tree "$hpc_each"; done)
    [ -z "$hpc_pids" ] || { kill -TERM $(hpc_but_mounts $hpc_pids); sleep 5; kill -KILL $hpc_pids; } 2>/dev/null
    exit 1
}

mkdir -p "$hpc_lanes" && echo >"$hpc_lanes/yield" || exit 74
hpc_nodes_text=$(hpc_list_nodes | sed 's/^/node /')
[ -n "$hpc_nodes_text" ] || hpc_leave "it cannot tell which nodes it has" 76
hpc_pass_signals_on
while hpc_read_clock; do
    hpc_see_lanes_end
    kill -0 $$ 2>/dev/null || hpc_abandon_lanes
    [ -n "$hpc_signalled$hpc_leaving" ] || [ "$hpc_now" -lt "$hpc_rests_until" ] || hpc_look
    [ -z "$hpc_signalled$hpc_leaving" ] || [ -n "$hpc_live" ] || exit "$hpc_code"
    sleep 0.25 2>/dev/null || [ $? -gt 128 ] || sleep 1
done
