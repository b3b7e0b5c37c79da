# Reads what a login bash would. A profile that ends by starting another shell does not get to replace this one.
exec() { [ "$BASH_SUBSHELL" = 0 ] || builtin exec "$@"; }
[ ! -r /etc/profile ] || . /etc/profile
for hpc_profile in ~/.bash_profile ~/.bash_login ~/.profile; do
    [ ! -r "$hpc_profile" ] || { . "$hpc_profile"; break; }
done
unset -f exec
unset hpc_profile
