# Makes a thing once for all who ask, on the login node, in a process that outlives the connection.
#
# Each try has a folder of its own, and mkdir decides who makes it. So one that was wrongly taken for dead harms nobody.
# The caller has defined `is_usable TRY`, and set hpc_root and user.

hpc_newest_try() {
    number=0
    while [ -d "$entry/try.$((number + 1))" ]; do number=$((number + 1)); done
    try=$entry/try.$number
}

# Sites purge old files. Counting those of a large environment is too slow to do for each of many tasks.
hpc_is_whole() {
    is_usable "$try" || return
    [ -z "$(find "$try/complete" -mmin +10)" ] ||
        { [ "$(count "$try")" -ge "$(cat "$try/complete")" ] && touch "$try/complete"; }
}

# Others may have begun a newer one since.
hpc_find_failure() {
    for waited in "$entry"/try.*/"waiting.$user"; do
        [ ! -e "${waited%/*}/failed" ] || { try=${waited%/*}; return; }
    done
    false
}

hpc_age_of() {
    echo $(($(date +%s) - $("$1" -n 1 "$try/beats")))
}

hpc_begin_try() {
    [ -e "$try/complete" ] || discard "$try/files" 2>/dev/null
    try=$entry/try.$((number + 1))
    mkdir "$try" 2>/dev/null || { [ -d "$try" ] || mkdir "$try" || exit; return; }
    true >"$try/waiting.$user" && date +%s >>"$try/beats" && printf %s "$recipe" >"$try/recipe" || exit
    # Only this set can mask what the log may show of its secrets.
    [ ! -s "$hpc_root/secrets" ] || echo "$user" >"$try/private" || exit
    (umask 077; true >"$try/log")
    nohup $(command -v setsid) /bin/sh -c '. "$0/prepare.sh"; hpc_root=$0 hpc_dir=$1; hpc_make' "$hpc_root" "$try" \
        </dev/null >"$try/log" 2>&1 &
}

hpc_make() {
    cd "$hpc_dir" || exit
    (while sleep 5; kill -0 $$ && [ ! -e complete ] && [ ! -e failed ]; do date +%s >>beats; done) >/dev/null 2>&1 &
    # With the modules, variables and secrets of the jobs.
    if (
        . "$hpc_root/settings"
        . "$hpc_root/launcher.sh"
        hpc_point=/dev/null hpc_login=0
        set -- /bin/sh -e recipe "$hpc_root"
        ! command -v timeout >/dev/null || set -- timeout 4h "$@"
        mkdir files scratch && hpc_start_program "$@"
    ) && rm -rf scratch recipe && chmod -R a-w files && find files ! -type d | wc -l >counted; then
        rm -f log
        mv counted complete
    else
        [ $? != 124 ] || echo "It was stopped after 4 hours."
        chmod -R u+w .
        rm -rf files scratch recipe
        true >failed
    fi
}

# Prints `ready`, `working`, `failed` or `dying`, and the try's folder. A failure is told to those who waited for it.
#
#     hpc_provide ENTRY RECIPE SECONDS_TO_WAIT
hpc_provide() {
    entry=$1 recipe=$2
    mkdir -p "$entry/users" && register "$entry" || exit
    while :; do
        hpc_newest_try
        # It is looked at once, since it may end at any moment.
        ending=
        for marker in complete failed; do [ ! -e "$try/$marker" ] || ending=$marker; done
        if [ "$ending" = complete ] && hpc_is_whole; then
            state=ready
        elif hpc_find_failure || { [ -n "$ending" ] && [ -e "$try/waiting.$user" ]; }; then
            state=failed
        elif [ "$number" != 0 ] && [ -z "$ending" ] &&
            { [ -s "$try/beats" ] || date +%s >>"$try/beats" || exit; } && [ "$(hpc_age_of tail)" -lt 120 ]; then
            true >"$try/waiting.$user" || exit
            [ "$(hpc_age_of head)" -lt "$3" ] || { echo "working $try"; return; }
            sleep 0.2 2>/dev/null || sleep 1
            continue
        elif [ "$(ls "$entry"/try.*/"waiting.$user" 2>/dev/null | wc -l)" -ge 3 ]; then
            state=dying
        else
            hpc_begin_try
            continue
        fi
        rm -f "$entry"/try.*/"waiting.$user"
        echo "$state $try"
        return
    done
}
