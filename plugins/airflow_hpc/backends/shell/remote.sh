# Starting a lane on another node, for a scheduler that can only run a command there. placing.sh reads this file.

# A task gets at most the variables that the batch job was submitted with, and none of its login.
# This writes a script that gives it ours, but for those that are its node's, and then runs a line.
#
#     hpc_write_task FILE LINE
hpc_write_task() (
    hpc_mask=$(umask)
    umask 077
    unset HOSTNAME HOST PWD OLDPWD CUDA_VISIBLE_DEVICES ${hpc_variables_of_a_node-}
    {
        echo 'hpc_own_tmpdir=${TMPDIR-}'
        export -p
        echo '[ -d "${TMPDIR-/}" ] || TMPDIR=${hpc_own_tmpdir:-/tmp}'
        echo "umask $hpc_mask"
        for hpc_flag in c l n s; do echo "ulimit -S -$hpc_flag $(ulimit -S -$hpc_flag) 2>/dev/null"; done
        printf '%s\n' "$2"
    } >"$1"
)

# For a scheduler's hpc_place. LAUNCHER is a function that becomes a program such as pbsdsh, which runs its arguments
# on the lane's node. If that says "error", the lane has not started.
#
#     hpc_place_through LAUNCHER COMMAND...
hpc_place_through() {
    hpc_launcher=$1
    shift
    hpc_write_task "$hpc_lane.task" "$hpc_beat_and_go_on" || exit
    # The launcher would die of a signal that is meant for the jobs.
    trap '' $hpc_signals
    hpc_task= hpc_grace= hpc_self=$(exec /bin/sh -c 'echo $PPID')
    hpc_watch_beat </dev/null >/dev/null 2>&1 &
    trap "kill $! 2>/dev/null" EXIT
    trap 'hpc_grace=60; kill $hpc_task 2>/dev/null' TERM HUP
    # Of a hundred tasks that are asked for at once, Torque refuses some, and loses sight of some. It exits 0.
    for hpc_try in 1 2 3 4 5; do
        "$hpc_launcher" /bin/sh "$hpc_lane.task" "$hpc_lane.beat" "$hpc_heartbeat" "$@" >"$hpc_lane.said" 2>&1 &
        hpc_task=$!
        wait "$hpc_task" && [ -z "$hpc_grace" ] || break
        hpc_task=
        grep error "$hpc_lane.said" >&2 || exit 0
        sleep $((hpc_try + ${hpc_lane##*/} % 4))
        [ -z "$hpc_grace" ] && [ ! -e "$hpc_lane.beat" ] || break
    done
    hpc_outlive_lane
    [ ! -e "$hpc_lane.lost" ] || exit 76
    exit 0
}

# The launcher also ends before the lane does if it has passed a signal on, or has lost this node's daemon.
hpc_outlive_lane() {
    while kill -0 $hpc_task 2>/dev/null || { hpc_task=; hpc_lane_is_open; }; do
        [ ! -e "$hpc_lane.lost" ] || break
        [ -z "$hpc_grace" ] || [ $((hpc_grace -= 1)) -ge 0 ] || break
        sleep 1
    done
    kill -KILL $hpc_task 2>/dev/null
    [ -e "$hpc_lane.beat" ] || cat "$hpc_lane.said" >&2
}

hpc_lane_is_open() {
    [ -e "$hpc_lane.beat" ] && ! tail -n 1 "$hpc_lane.log" 2>/dev/null | grep -q '^done '
}

# When a node other than the first dies, the batch job runs on, and the launcher waits for ever. So a lane beats.
hpc_beat_and_go_on='(
    trap "" HUP INT TERM USR1 USR2
    while kill -0 $$ && [ -e "$0" ]; do echo $((hpc_beat += 1)) >"$1"; sleep "$2"; done
) </dev/null >/dev/null 2>&1 &
shift 2
exec "$@"'

hpc_watch_beat() {
    trap 'kill -KILL $!; exit' TERM
    hpc_silence=0 hpc_heard=
    while [ "$hpc_silence" -lt $((3 * hpc_heartbeat + 60)) ]; do
        sleep "$hpc_heartbeat" &
        wait $!
        hpc_before=$hpc_heard
        read -r hpc_heard <"$hpc_lane.beat"
        if [ "$hpc_heard" = "$hpc_before" ]; then : $((hpc_silence += hpc_heartbeat)); else hpc_silence=0; fi
    done
    true >"$hpc_lane.lost"
    kill "$hpc_self"
}
