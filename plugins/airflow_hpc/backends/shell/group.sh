# Under a scheduler, a script leads its own process group. Ours shares the wrapper's, since that is the one which the
# scheduler signals. So for a script that says `kill 0` or `kill -- -$$`, the group is itself and its descendants.

kill() {
    hpc_previous= hpc_is_own= hpc_builtin=command
    [ -z "${ZSH_VERSION-}" ] || hpc_builtin=builtin
    for hpc_word in "$@"; do
        shift
        case $hpc_previous:$hpc_word in
            -[lns]:* | :-*) set -- "$@" "$hpc_word" ;;
            *:0 | *:-[0-9]*)
                # A trap that calls us again, without end, must overflow the stack as soon as it would anywhere.
                [ "${hpc_listed-}" = "$hpc_word" ] || hpc_members=$(hpc_members_of "$hpc_word")
                hpc_listed=$hpc_word hpc_is_own=$hpc_is_own$hpc_members
                eval "set -- \"\$@\" ${hpc_members:-\"\$hpc_word\"}"
                ;;
            *) set -- "$@" "$hpc_word" ;;
        esac
        hpc_previous=$hpc_word
    done
    [ -n "$hpc_is_own" ] || { "$hpc_builtin" kill "$@"; return; }
    # One may have ended since it was listed.
    "$hpc_builtin" kill "$@" 2>/dev/null || true
    hpc_listed=
}

# Prints nothing for another group. The caller comes last, so that it lives until all the others have their signal.
# A container may have nothing but a shell.
hpc_members_of() {
    exec /bin/sh -c '
        look_at() { read -r line <"/proc/$1/stat" && set -- ${line##*) } && parent=$2 group=$3; }
        walk() {
            eval "set -- $1 \"\$group_$1\" \"\$children_$1\""
            [ "$1" != $$ ] || return
            [ "$1" = "$PPID" ] || [ "$2" != "$own" ] || printf "%s " "$1"
            for child in $3; do walk "$child"; done
        }
        look_at "$1" || exit 0
        own=$group
        case $2 in 0 | "-$1" | "-$own") ;; *) exit 0 ;; esac
        cd /proc
        for id in [0-9]*; do
            look_at "$id" && eval "group_$id=$group children_$parent=\"\$children_$parent $id\""
        done
        walk "$1"
        echo "$PPID"' sh $$ "$1" 2>/dev/null
}
