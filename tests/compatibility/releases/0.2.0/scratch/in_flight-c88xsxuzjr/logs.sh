# Gives an attempt's stdout and stderr the names that its script expects. The wrapper reads this file.
#
# The script must read back what it has just written, and what we collect must be this attempt's alone. So a log is:
#
#   linked     as a second name for our own file, where that can be done
#   followed   if it starts empty, and no other job writes to it: the script writes to it, and we copy from it
#   teed       otherwise, so it can lag behind the script

#     hpc_log stdout|stderr PATH [append]
hpc_log() {
    case $2 in /*) hpc_path=$2 ;; *) hpc_path=./$2 ;; esac
    [ "$1" = stderr ] || hpc_named_stdout=$hpc_path
    hpc_make_folder_for "$hpc_path" || return
    # As after an earlier segment.
    [ ! "$hpc_path" -ef "$hpc_logs/$1" ] || return 0
    if hpc_link_log "$1" "${3-}"; then
        # A successor would open the same name, and so empty our file too.
        [ "$hpc_submits" = 0 ] || [ -n "$hpc_is_segment" ] || hpc_has_id || hpc_note_log "$1" - "$hpc_logs/$1"
        return
    fi
    if [ "${3-}" = append ]; then true >>"$hpc_path"; else true >"$hpc_path"; fi || return
    if hpc_is_own_log; then hpc_follow_log "$1"; else hpc_tee_log "$1"; fi
}

#     hpc_is_stdout PATH join|apart
hpc_is_stdout() {
    [ "$1" -ef "${hpc_named_stdout-}" ] || return
    [ "$2" = apart ] || exec 2>&1
}

hpc_link_log() {
    # gzip and its like refuse a file that has another name.
    [ "$hpc_compresses" = 0 ] || return
    case $hpc_path in /* | */../*) return 1 ;; esac
    [ ! -e "$hpc_path" ] || { [ "$2" != append ] && [ -f "$hpc_path" ]; } || return
    ln -f "$hpc_logs/$1" "$hpc_path" 2>/dev/null
}

hpc_has_id() {
    hpc_own_id=$hpc_id
    # After the dot comes PBS's server, but in an array it may be Grid Engine's index.
    [ "$hpc_mode" = array ] || [ "$hpc_mode" = indices ] || hpc_own_id=${hpc_id%%.*}
    case /${hpc_path##*/}/ in *[!0-9]"${hpc_own_id:-//}"[!0-9]*) ;; *) false ;; esac
}

hpc_is_own_log() {
    [ -z "$hpc_is_segment" ] && [ -f "$hpc_path" ] && [ ! -s "$hpc_path" ] && [ ! -L "$hpc_path" ] || return
    # The jobs of a worker all have its id.
    [ "${hpc_path%/*}" = . ] || { [ "$hpc_mode" != lane ] && hpc_has_id; }
}

#     hpc_note_log stdout|stderr FOLLOWER PATH
hpc_note_log() {
    printf '%s\n' "$2" "$3" >"$hpc_dir/$1.named"
}

hpc_follow_log() {
    case $hpc_path in ./*) hpc_path=$PWD/$hpc_path ;; esac
    (
        trap '' $hpc_signals
        exec 3<"$hpc_path"
        # What it has not copied is lost to us if the job is killed outright.
        hpc_often="-s 0.2"
        tail $hpc_often </dev/null 2>/dev/null || hpc_often=
        tail -c +1 -f $hpc_often <&3 3<&- >>"$hpc_logs/$1" 2>/dev/null &
        hpc_note_log "$1" $! "$hpc_path"
    ) || return
    if [ "$1" = stdout ]; then exec >>"$hpc_path"; else exec 2>>"$hpc_path"; fi
}

hpc_tee_log() {
    mkfifo "$hpc_dir/$1.pipe" || return
    (hpc_copy_pipe "$1" "$hpc_path" </dev/null &)
    if [ "$1" = stdout ]; then exec >"$hpc_dir/$1.pipe"; else exec 2>"$hpc_dir/$1.pipe"; fi
}

hpc_copy_pipe() {
    # It must still be there for what the script says as it is stopped.
    trap '' $hpc_signals
    tee -a "$2" <"$hpc_dir/$1.pipe" >>"$hpc_logs/$1" 7>&-
    rm -f "$hpc_dir/$1.pipe"
}

# Once the script has ended. It fails if a log is not whole.
hpc_close_logs() {
    hpc_wait_for_pipes
    for hpc_stream in stdout stderr; do
        [ ! -s "$hpc_dir/$hpc_stream.named" ] || (hpc_keep_log "$hpc_stream") || return
    done
}

# A process that the script left behind can hold a pipe open for ever.
hpc_wait_for_pipes() {
    for hpc_try in 1 2 3 4 5 6 7 8 9 10; do
        [ -p "$hpc_dir/stdout.pipe" ] || [ -p "$hpc_dir/stderr.pipe" ] || return 0
        sleep "0.$hpc_try"
    done
    rm -f "$hpc_dir/stdout.pipe" "$hpc_dir/stderr.pipe"
}

# A filter behind `exec > >(…)` outlives the script for a moment.
hpc_wait_for_writers() {
    for hpc_try in 1 2 3 4 5 6 7 8 9 10; do
        hpc_is_written=
        for hpc_open in /proc/[0-9]*/fd/[12]; do [ ! "$hpc_open" -ef "$hpc_path" ] || hpc_is_written=1; done
        [ -n "$hpc_is_written" ] || return 0
        sleep "0.$hpc_try"
    done
}

# Makes our file an exact copy, with no other name.
hpc_keep_log() {
    trap '' $hpc_signals
    { read -r hpc_follower; IFS= read -r hpc_path; } <"$hpc_dir/$1.named"
    # The follower still has the file open, even if the script has moved or removed it.
    hpc_held=/proc/$hpc_follower/fd/0
    if [ -f "$hpc_held" ] && grep -qsx tail "/proc/$hpc_follower/comm"; then hpc_path=$hpc_held; else hpc_held=; fi
    [ -e "$hpc_path" ] || return 0
    hpc_wait_for_writers
    cat <"$hpc_path" >"$hpc_dir/$1.whole" && mv -f "$hpc_dir/$1.whole" "$hpc_logs/$1"
    hpc_kept=$?
    [ "$hpc_kept" = 0 ] || rm -f "$hpc_dir/$1.whole"
    [ -z "$hpc_held" ] || kill -KILL "$hpc_follower"
    # A linked log is whole as it is.
    [ "$hpc_kept" = 0 ] || [ "$hpc_follower" = - ]
}
