"""Answers one question from Airflow's database, for a command. It prints nothing when it cannot."""

import json
import sys

from airflow_hpc.compat.database import connection_as_json, run_states, variable_as_json
from airflow_hpc.embedded.session import ANSWER


def _run_states(runs: str) -> str:
    return json.dumps(run_states(json.loads(runs)))


if __name__ == "__main__":
    topics = {"connection": connection_as_json, "variable": variable_as_json, "run-states": _run_states}
    print(ANSWER + topics[sys.argv[1]](sys.stdin.read()))
