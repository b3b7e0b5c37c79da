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
