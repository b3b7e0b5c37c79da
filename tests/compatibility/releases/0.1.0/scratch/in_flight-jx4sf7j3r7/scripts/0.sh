command -v bash >/dev/null && exec bash "$hpc_root"/scripts/0/command.sh
exec /bin/sh "$hpc_root"/scripts/0/command.sh
