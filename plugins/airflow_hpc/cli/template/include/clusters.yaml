# yaml-language-server: $schema=../schemas/clusters.schema.json
#
# The clusters that experiments can name. `local`, this machine, exists without an entry.
# Check a new entry with `airflow-hpc doctor NAME`.
#
# mine:
#   scheduler: slurm
#   ssh_conn_id: mine
#   work_root: /scratch/me/airflow
#   defaults: {queue: debug, account: abc}
