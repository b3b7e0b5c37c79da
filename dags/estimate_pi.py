"""A hand-written DAG: a sweep throws darts, and a second job makes an estimate of pi from its outputs."""

from airflow.sdk import DAG, Param

from airflow_hpc import experiment_group

THROW = {
    "name": "throw_darts",
    "params": {"DARTS": 100_000},
    "sweep": {"SEED": [1, 2, 3]},
    "command": """awk -v darts="$DARTS" -v seed="$SEED" 'BEGIN {
        srand(seed)
        for (i = 0; i < darts; i++) hits += rand() ^ 2 + rand() ^ 2 < 1
        print hits, darts
    }' >hits.txt""",
    "outputs": ["hits.txt"],
}
ADD_UP = {
    "name": "add_up",
    "command": """awk '{ hits += $1; darts += $2 } END { print "pi:", 4 * hits / darts }' */hits.txt""",
    "metrics": {"pi": {"pattern": r"pi: (\S+)", "reference": 3.14159, "tolerance": "2%"}},
}

with DAG("estimate_pi", params={"DARTS": Param(100_000, type="integer", minimum=1)}, tags={"hpc"}):
    experiment_group(ADD_UP, inputs_from=experiment_group(THROW))
