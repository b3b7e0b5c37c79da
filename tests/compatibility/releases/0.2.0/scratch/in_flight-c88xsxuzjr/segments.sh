# What the wrapper does for a job with a checkpoint. It reads this file.
#
# All attempts of such a job have one folder, with the working directory and the logs. Each adds a line to `turns` there.
# The one with the highest number has the turn, and any other that still runs kills its script.

hpc_begin_segment() {
    { read -r hpc_rest; read -r hpc_rest hpc_logs hpc_turn hpc_segment hpc_first_segment; } <"$hpc_point"
    hpc_logs=$hpc_root/attempts/$hpc_logs hpc_own=${hpc_dir##*/}
    hpc_work=$hpc_logs/work hpc_requeues=$((${#hpc_own} - ${#hpc_token}))
    export HPC_SEGMENT=$((hpc_segment + hpc_requeues))
    mkdir -p "$hpc_work" && echo "$hpc_turn $hpc_own" >>"$hpc_logs/turns" || exit 74

    hpc_time=$hpc_limit hpc_warn_at=
    if [ "$hpc_mode" = lane ] && [ "$hpc_left" -ge 0 ]; then
        [ "$hpc_time" != 0 ] && [ "$hpc_time" -le $((hpc_deadline - hpc_now)) ] || hpc_time=$((hpc_deadline - hpc_now))
    elif [ "$hpc_time" = 0 ]; then
        return
    fi
    hpc_warn_at=$((hpc_now + hpc_time - (hpc_warn_before ? hpc_warn_before : hpc_time < 1200 ? (hpc_time + 3) / 4 : 300)))
}

# The script may also have asked the scheduler for a signal.
hpc_note_warning() {
    case $1 in "$hpc_checkpoint" | "$hpc_warning") echo >"$hpc_dir/warned.$1" ;; esac
}

hpc_end_segment() {
    echo >"$hpc_dir/over"
    [ -e "$hpc_dir/warned.$hpc_checkpoint" ] || [ -e "$hpc_dir/warned.$hpc_warning" ] || return 0
    case $hpc_cause in none | warned) hpc_cause=checkpoint ;; esac
    # Or a worker would spend its last minutes on one segment after another.
    [ "${hpc_longest:-0}" -ge "$hpc_time" ] || hpc_longest=$hpc_time
}

# A requeue has the same number, and a longer token. A file that cannot be read just now takes nobody's turn.
hpc_has_turn() {
    hpc_is_overtaken=
    while read -r hpc_their_turn hpc_whose; do
        [ $((hpc_their_turn - hpc_turn ? hpc_their_turn - hpc_turn : ${#hpc_whose} - ${#hpc_own})) -le 0 ] ||
            hpc_is_overtaken=1
    done <"$hpc_logs/turns"
    [ -z "$hpc_is_overtaken" ]
}

# An attempt that has not said that it is over may live on a node that the scheduler has lost.
# If so, it needs a moment to see that its turn has gone.
hpc_wait_out() {
    hpc_patience=$((hpc_heartbeat < 10 ? 2 * hpc_heartbeat + 1 : 20))
    while [ ! -e "$1/over" ] && [ $((hpc_patience -= 1)) -ge 0 ]; do sleep 1; done
    echo >"$1/over"
}

# In the process that becomes the script.
hpc_take_turn() {
    # The scheduler has requeued the last segment.
    [ "$HPC_SEGMENT" -lt $((hpc_first_segment + hpc_segments)) ] || hpc_give_up checkpoint
    for hpc_other in $(cut -d ' ' -f 2 "$hpc_logs/turns"); do
        [ "$hpc_other" = "$hpc_own" ] || [ -e "$hpc_root/attempts/$hpc_other/over" ] ||
            hpc_wait_out "$hpc_root/attempts/$hpc_other"
    done
    # The script's processes inherit the lock, so it also shows those that are frozen or have lost their wrapper.
    # Any status but 1 is from a node or a file system that has no locks.
    exec 7>>"$hpc_logs/lock"
    flock -w $((2 * hpc_heartbeat + 10)) 7 2>/dev/null
    [ $? != 1 ] && hpc_has_turn || hpc_give_up overlap
    [ ! -e "$hpc_logs/ready" ] || hpc_resumed=1
}

# The watcher calls it every second.
hpc_watch_segment() {
    if ! hpc_has_turn; then
        echo overlap >"$hpc_dir/interrupted"
        kill -KILL $(hpc_tree "$hpc_payload")
        exit
    fi
    hpc_read_clock
    [ -n "$hpc_warn_at" ] && [ "$hpc_now" -ge "$hpc_warn_at" ] && [ "$hpc_paused" = 0 ] || return 0
    [ -e "$hpc_dir/started" ] && [ ! -e "$hpc_dir/warned.$hpc_checkpoint" ] || return 0
    hpc_signal_number=1
    until [ "$(kill -l "$hpc_signal_number")" = "$hpc_checkpoint" ] || [ "$hpc_signal_number" = 64 ]; do
        hpc_signal_number=$((hpc_signal_number + 1))
    done
    hpc_takers=$(hpc_list_takers "$hpc_payload")
    [ -z "$hpc_takers" ] || { hpc_note_warning "$hpc_checkpoint"; kill -"$hpc_checkpoint" $hpc_takers; }
}

#     hpc_has_signal PID SigCgt|SigBlk|SigIgn NUMBER
hpc_has_signal() {
    hpc_bits=$(sed -n "s/^$2:.*\(........\)\$/\1/p" "/proc/$1/status")
    [ $((0x${hpc_bits:-0} >> ($3 - 1) & 1)) = 1 ]
}

# The signal would kill a process that does not expect it, so it goes to the topmost ones that do.
hpc_list_takers() (
    hpc_is_trapped=
    case $(cat "/proc/$1/comm"):$(readlink "/proc/$1/exe") in
        # A container's runtime catches every signal, to hand it to a child that may not.
        starter:* | starter-suid:* | appinit:* | sinit:*) ;;
        squashfuse* | fuse-overlayfs:* | fuse2fs:* | gocryptfs:*) exit ;;
        */sh | */[bd]ash | */*[zkc]sh | */ksh93 | */busybox)
            ! hpc_has_signal "$1" SigCgt "$hpc_signal_number" || hpc_is_trapped=1
            # A bash that traps EXIT catches every deadly signal, SIGSYS among them. Only its script tells which it means.
            [ -z "$hpc_is_trapped" ] || ! hpc_has_signal "$1" SigCgt 31 ||
                grep -qsiE "trap.*[ G]($hpc_checkpoint|$hpc_signal_number)( |;|\$)|^[^#]*['\"] +(SIG)?$hpc_checkpoint" \
                    "/proc/$1/fd/255" || hpc_is_trapped=
            [ -z "$hpc_is_trapped" ] || echo "$1"
            ;;
        *)
            # srun has no handler. It blocks the signal, and waits for it.
            if hpc_has_signal "$1" SigCgt "$hpc_signal_number" || hpc_has_signal "$1" SigBlk "$hpc_signal_number"; then
                echo "$1"
                exit
            fi
            ;;
    esac
    for hpc_child in $(pgrep -P "$1"); do
        # A trap can pass it on to what runs in the background, where QUIT is ignored. It cannot run before the rest ends.
        [ -n "$hpc_is_trapped" ] && hpc_has_signal "$hpc_child" SigIgn 3 || hpc_list_takers "$hpc_child"
    done
)
