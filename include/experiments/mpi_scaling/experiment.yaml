# Strong scaling: the same integral on more and more ranks. It needs mpicc and mpirun.
name: mpi_scaling
cluster: local
command: |
  set -e
  mpicc -O2 -o pi pi.c
  mpirun -np "$RANKS" ./pi "$STEPS"
inputs: [pi.c]
params: {STEPS: 500000000}
sweep: {RANKS: [1, 2, 4]}
resources: {nodes: 1, ranks: "{{ RANKS }}", walltime: 5m}
env:
  # These let Open MPI run in a container, and on a laptop with few cores. Remove them on a cluster.
  OMPI_ALLOW_RUN_AS_ROOT: "1"
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: "1"
  OMPI_MCA_rmaps_base_oversubscribe: "1"
  PRTE_MCA_rmaps_default_mapping_policy: ":oversubscribe"
  OMPI_MCA_hwloc_base_binding_policy: none
checks:
  - pattern: The result is right
metrics:
  # The sweep's jobs share a laptop's cores. On nodes of their own, remove the tolerance.
  time: {pattern: 'Seconds:\s+(\S+)', unit: s, better: lower, tolerance: 900%}
