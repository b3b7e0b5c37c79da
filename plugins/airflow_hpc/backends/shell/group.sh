# Under a scheduler, a script leads its own process group. Ours shares the wrapper's, since that is the one which the
# scheduler signals. So for a script that says `kill 0` or `kill -- -$$`, the group is itself and what it has started.

kill() {
    hpc_previous= hpc_is_own= hpc_builtin=command
    [ -z "${ZSH_VERSION-}" ] || hpc_builtin=builtin
    for hpc_word in "$@"; do
        shift
        case $hpc_previous:$hpc_word in
            -[lns]:* | :-*) set -- "$@" "$hpc_word" ;;
            *:0 | *:-[0-9]*)
                set -- "$@" $(hpc_members_of "$hpc_word")
                eval "[ \"\${$#}\" = \"\$hpc_word\" ]" || hpc_is_own=1
                ;;
            *) set -- "$@" "$hpc_word" ;;
        esac
        hpc_previous=$hpc_word
    done
    # A member may have ended since it was listed.
    if [ -n "$hpc_is_own" ]; then "$hpc_builtin" kill "$@" 2>/dev/null || true; else "$hpc_builtin" kill "$@"; fi
}

# Another group is printed as it is. The caller comes last, so that it lives until all the others have their signal.
hpc_members_of() {
    exec /bin/sh -c 'ps -A -o pid= -o ppid= -o pgid= | awk -v lister=$$ -v caller=$PPID "$@"' sh -v script=$$ -v target="$1" '
        function walk(pid,  count, ids, i) {
            if (pid == lister) return
            if (pid != caller && group[pid] == group[script]) print pid
            count = split(children[pid], ids, " ")
            for (i = 1; i <= count; i++) walk(ids[i])
        }
        { children[$2] = children[$2] " " $1; group[$1] = $3 }
        END {
            if (target != 0 && target != -script && target != -group[script]) print target
            else { walk(script); print caller }
        }'
}
