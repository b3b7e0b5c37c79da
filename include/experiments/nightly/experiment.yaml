# Every night: is the file system under the job's directory as fast as it was?
# There is no reference, so the median of the three repeats is judged against earlier nights.
name: nightly
cluster: local
schedule: "0 2 * * *"
script: file_system.py
params: {MEGABYTES: 64, FILES: 2000}
repeat: 3
resources: {cpus: 1, walltime: 10m}
outputs: [figures.json]
checks:
  - pattern: Data verified
metrics:
  # A shared file system is noisy. Three nights in, a fall of more than a third fails the run.
  write: {source: figures.json, key: write_mb_per_s, unit: MB/s, better: higher, tolerance: 33%}
  create: {source: figures.json, key: creates_per_s, unit: files/s, better: higher, tolerance: 33%}
