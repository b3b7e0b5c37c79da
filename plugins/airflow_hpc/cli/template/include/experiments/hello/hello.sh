#!/bin/sh
# Params and swept values arrive as environment variables.
set -eu
echo "$GREETING from job $N on $(uname -n)"
echo $((N * N)) >square.txt
