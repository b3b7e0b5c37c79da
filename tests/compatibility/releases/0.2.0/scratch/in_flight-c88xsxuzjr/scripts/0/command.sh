echo "$HPC_JOB_ID" >>"$RUNS"
until [ -e "$RUNS.go" ]; do sleep 0.2; done
echo "speed $((N * 100))"; echo "$N" >n.txt

