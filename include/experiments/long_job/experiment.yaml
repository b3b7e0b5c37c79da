name: long_job
description: Counts for longer than its walltime, in segments.
tags: [example]
command: python3 count.py "$TICKS"
params:
  TICKS: {default: 40, minimum: 1, maximum: 200, description: Tenths of a second of work}
inputs: [count.py]
outputs: [total.txt]
resources: {walltime: 8s}
checkpoint: {segments: 10, warn_before: 5s}
