name: in_container
description: Runs a command in Debian's image. The cluster needs Apptainer or Singularity, and pulls the image once.
container: docker://debian:12-slim
params: {GREETING: Hello}
command: echo "$GREETING from $SINGULARITY_NAME on $(uname -n)" >greeting.txt
outputs: [greeting.txt]
