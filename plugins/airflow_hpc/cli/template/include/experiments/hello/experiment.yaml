# yaml-language-server: $schema=../../../schemas/experiment.schema.json
name: hello
cluster: local
script: hello.sh
params: {GREETING: Hello}
sweep: {N: [1, 2]}
resources: {cpus: 1, walltime: 5m}
outputs: [square.txt]
checks:
  - pattern: from job \d+
