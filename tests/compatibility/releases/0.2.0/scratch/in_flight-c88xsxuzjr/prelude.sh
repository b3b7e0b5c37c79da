# The last thing before the script: whatever a shell's start-up files could undo comes after them.
#
# bash reads this as BASH_ENV, in the script's own process. It stays POSIX, for nodes that have no bash.
{ hpc_flags=$-; set +ux; } 2>/dev/null

hpc_work=$PWD
if [ -n "$hpc_bash_env" ]; then BASH_ENV=$hpc_bash_env; else unset BASH_ENV; fi
if [ -n "$BASH_VERSION" ]; then
    # Where sh is not bash, the functions that the login exported did not get past the wrapper.
    [ ! -s "$hpc_root/functions" ] || . "$hpc_root/functions"
    [ "$hpc_login" = 0 ] || . "$hpc_root/profile.sh"
    if [ "$hpc_before" = bash ] || [ "$hpc_needs_module" = 1 ]; then
        [ ! -r "$BASH_ENV" ] || . "$BASH_ENV"
    fi
    [ "$hpc_needs_module" = 0 ] || command -v module >/dev/null || . "$hpc_root/profile.sh"
fi
[ "$PWD" = "$hpc_work" ] || cd "$hpc_work" || exit

hpc_load() {
    [ -z "$hpc_is_inside" ] || return 0
    : "${hpc_unloaded:=$(export -p)}"
    module load "$@" || { echo setup >"$hpc_dir/interrupted"; exit 1; }
}
hpc_unloaded=
. "$hpc_root/environment"
. "$hpc_point"
[ -z "${HPC_LANE_BIN-}" ] || PATH=$HPC_LANE_BIN:$PATH
[ "$hpc_before" != bash ] || [ -z "$PBS_JOBID" ] || ! command -v pbsdsh >/dev/null || . "$hpc_root/pbsdsh.sh"
[ "$hpc_before" != bash ] || [ ! -e "$hpc_root/group.sh" ] || . "$hpc_root/group.sh"

hpc_add_names_from_modules() {
    [ -z "$hpc_unloaded" ] || hpc_names="$hpc_names $(export -p | grep -vxF -e "$hpc_unloaded" |
        sed -n -e 's/^declare -x/export/' -e 's/^export \([A-Za-z_][A-Za-z0-9_]*\)=.*/\1/p')"
    hpc_unloaded=
}

# After --export=NONE or a list, srun gives its tasks only what is listed.
case ,${SLURM_EXPORT_ENV:-ALL}, in
    *,[Aa][Ll][Ll],*) ;;
    *)
        hpc_add_names_from_modules
        case $SLURM_EXPORT_ENV in [Nn][Oo][Nn][Ee] | [Nn][Ii][Ll]) SLURM_EXPORT_ENV= ;; esac
        for hpc_name in $hpc_names; do SLURM_EXPORT_ENV=${SLURM_EXPORT_ENV:+$SLURM_EXPORT_ENV,}$hpc_name; done
        ;;
esac

# The modules that the script itself loads belong in its provenance too. The function may be exported, so it is whole,
# and a trace shows nothing of it. Its last line is reached only if the script has closed its standard error.
if [ "$hpc_before$hpc_needs_module" = bash1 ] && hpc_name=$(declare -f module); then
    eval "module() {
        hpc_$hpc_name
        { hpc_module \"\$@\" 2>&9 9>&-; set -- \$?; unset -f hpc_module
          [ \${BASHPID-\$\$} != $$ ] || echo \"\${LOADEDMODULES-}\" >>$(printf %q "$hpc_dir/started") || true
          return \$1; } 9>&2 2>/dev/null
        hpc_module \"\$@\"
    }"
fi

# The wrapper believes no exit status without `started`.
case $hpc_before in
    sh | csh)
        hpc_add_names_from_modules
        export hpc_resume="$hpc_dir/resume" hpc_started="$hpc_dir/started" hpc_start_in="$hpc_work"
        export hpc_modules="${LOADEDMODULES-}"
        for hpc_name in $hpc_names; do
            eval "export hpc_kept_$hpc_name=\"\$$hpc_name\""
            case $hpc_before in
                sh) echo "export $hpc_name=\"\${hpc_kept_$hpc_name-\$$hpc_name}\"; unset hpc_kept_$hpc_name" ;;
                csh) echo "setenv $hpc_name \$hpc_kept_$hpc_name:q" ;;
            esac
        done >"$hpc_resume"
        case $hpc_before in
            sh) echo 'cd "$hpc_start_in"; echo "$hpc_modules" >>"$hpc_started" || true; unset hpc_resume hpc_started hpc_start_in hpc_modules' ;;
            csh) echo 'cd $hpc_start_in:q; echo $hpc_modules:q >>! $hpc_started:q; unsetenv hpc_*' ;;
        esac >>"$hpc_resume"
        [ "$hpc_before" = csh ] || [ ! -e "$hpc_root/group.sh" ] || cat "$hpc_root/group.sh" >>"$hpc_resume"
        ;;
    container) ;;
    *) { [ -z "${LOADEDMODULES-}" ] || echo "$LOADEDMODULES" 2>/dev/null || true; } >>"$hpc_dir/started" || exit 74 ;;
esac

unset -f hpc_load hpc_add_names_from_modules
unset hpc_root hpc_dir hpc_point hpc_before hpc_login hpc_needs_module hpc_bash_env
unset hpc_work hpc_unloaded hpc_names hpc_name hpc_variant hpc_is_inside
case $hpc_flags in *u*) set -u ;; esac
case $hpc_flags in *x*) unset hpc_flags; set -x ;; *) unset hpc_flags ;; esac
