# The clusters that experiments can name. `local`, this machine, exists without an entry.
# Check a new entry with `airflow-hpc doctor NAME`.
#
# polaris:
#   scheduler: pbspro
#   ssh_conn_id: polaris
#   work_root: /scratch/me/airflow
#   defaults: {queue: debug, account: abc}
