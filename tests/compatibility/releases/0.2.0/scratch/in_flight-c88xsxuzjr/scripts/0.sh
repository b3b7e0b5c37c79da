unset SLURM_OPEN_MODE
command -v bash >/dev/null && hpc_start_bash bash "$hpc_root"/scripts/0/command.sh
hpc_start_program /bin/sh "$hpc_root"/scripts/0/command.sh
