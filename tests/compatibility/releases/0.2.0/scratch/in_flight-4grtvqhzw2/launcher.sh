# Does for a script what its scheduler would have done, and starts it. The wrapper reads this file.
#
# The set's `start` and `scripts/<variant>.sh` call these functions, in the process that becomes the script.

hpc_give_up() {
    echo "${1:-setup}" >"$hpc_dir/interrupted"
    exit 1
}

#     hpc_link TARGET PATH
hpc_link() {
    # A checkpoint may come from another run, with that run's links.
    [ -z "$hpc_is_segment" ] || [ ! -L "$2" ] || rm "$2"
    [ -L "$2" ] || { hpc_make_folder_for "$2" && ln -s "$1" "$2"; }
}

#     hpc_copy_script FROM TO
hpc_copy_script() {
    [ -e "$2" ] || { hpc_make_folder_for "$2" && cp "$hpc_root/$1" "$2"; }
}

hpc_make_folder_for() {
    case $1 in ?*/*) [ -d "${1%/*}" ] || mkdir -p "${1%/*}" ;; esac
}

# Gives the attempt's stdout or stderr the name that the script expects.
#
# Where it can, that is a second name for the same file, so the script reads back exactly what it has written.
# A file that other jobs may write to gets a copy, so that what we collect is this attempt's alone.
#
#     hpc_log stdout|stderr PATH [append]
hpc_log() {
    case $2 in /*) hpc_path=$2 ;; *) hpc_path=./$2 ;; esac
    hpc_make_folder_for "$hpc_path" || return
    # As after an earlier segment.
    [ ! "$hpc_path" -ef "$hpc_logs/$1" ] || return 0
    case $hpc_path in
        /* | */../*) ;;
        *) if [ ! -e "$hpc_path" ] || { [ -z "${3-}" ] && [ -f "$hpc_path" ]; }; then
            ln -f "$hpc_logs/$1" "$hpc_path" 2>/dev/null && return
        fi ;;
    esac
    if [ -n "${3-}" ]; then true >>"$hpc_path"; else true >"$hpc_path"; fi || return
    mkfifo "$hpc_dir/$1.pipe" || return
    (hpc_copy_pipe "$1" "$hpc_path" </dev/null &)
    if [ "$1" = stdout ]; then exec >"$hpc_dir/$1.pipe"; else exec 2>"$hpc_dir/$1.pipe"; fi
}

#     hpc_is_stdout PATH join|apart
hpc_is_stdout() {
    [ "$1" -ef "$hpc_logs/stdout" ] || return
    [ "$2" = apart ] || exec 2>&1
}

hpc_copy_pipe() {
    # It must still be there for what the script says as it is stopped.
    trap '' $hpc_signals
    tee -a "$2" <"$hpc_dir/$1.pipe" >>"$hpc_logs/$1" 7>&-
    rm -f "$hpc_dir/$1.pipe"
}

# A process that the script left behind can hold a pipe open for ever.
hpc_wait_for_logs() {
    for hpc_try in 1 2 3 4 5 6 7 8 9 10; do
        [ -p "$hpc_dir/stdout.pipe" ] || [ -p "$hpc_dir/stderr.pipe" ] || return 0
        sleep "0.$hpc_try"
    done
    rm -f "$hpc_dir/stdout.pipe" "$hpc_dir/stderr.pipe"
}

# The script's interpreter comes next in each of the three.
#
# bash reads the prelude itself, before the script.
hpc_start_bash() {
    [ -z "${POSIXLY_CORRECT+set}" ] || { hpc_login=0; hpc_start_program "$@"; }
    hpc_before=bash
    hpc_exec_with_prelude "$@"
}

# Another shell that reads start-up files. Its copy of the script begins by reading what the prelude leaves for it.
hpc_start_shell() {
    hpc_before=$1
    shift
    hpc_exec_through_prelude "$@"
}

hpc_start_program() {
    hpc_before=program
    hpc_exec_through_prelude "$@"
}

# The prelude runs twice: here for the modules, and in the container for the script.
hpc_start_container() {
    hpc_before=container
    hpc_exec_through_prelude "$@"
}

hpc_exec_through_prelude() {
    if command -v bash >/dev/null && [ -z "${POSIXLY_CORRECT+set}" ]; then
        # Without --norc, a bash that takes sshd for its parent reads .bashrc in place of BASH_ENV.
        hpc_exec_with_prelude bash --norc -c 'exec "$@"' bash "$@"
    fi
    hpc_bash_env=${BASH_ENV-}
    . "$hpc_root/prelude.sh"
    exec "$@"
}

hpc_exec_with_prelude() {
    export hpc_root hpc_dir hpc_point hpc_before hpc_login hpc_needs_module hpc_bash_env="${BASH_ENV-}"
    export BASH_ENV='$hpc_root/prelude.sh'
    [ -z "$hpc_restores_signals" ] || exec env --default-signal=INT,QUIT "$@"
    exec "$@"
}
