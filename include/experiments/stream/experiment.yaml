# Memory bandwidth, in a few seconds. It needs only python3.
name: stream
cluster: local
script: stream.py
params: {N: 2000000}
sweep: {THREADS: [1, 2]}
resources: {cpus: "{{ THREADS }}", walltime: 5m}
checks:
  - pattern: Solution Validates
metrics:
  triad:
    pattern: 'Triad:\s+(\S+)'
    unit: MB/s
    better: higher
    # A laptop has other work to do, so only a fiftyfold slowdown fails. On a quiet node, remove this line.
    tolerance: 98%
