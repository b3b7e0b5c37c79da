# yaml-language-server: $schema=../schemas/clusters.schema.json
#
# The clusters of docker-compose.yaml. Add your own here.

# The examples ask for `local`. Workers share no processes, so here that name stands for the demo cluster.
local:
  scheduler: slurm
  ssh_conn_id: demo
  work_root: ~/airflow
  poll_interval: 3s
  reaper: {heartbeat: 10s}
