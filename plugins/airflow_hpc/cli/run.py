"""`airflow-hpc run`."""

import typer

from airflow_hpc.cli.arguments import AsJson, ClusterName, ExperimentFile, Labels, Params, RerunFailed, assignments
from airflow_hpc.cli.signals import INTERRUPTED
from airflow_hpc.model.errors import HpcError, InputError


def run(
    file: ExperimentFile,
    params: Params = None,
    cluster: ClusterName = None,
    labels: Labels = None,
    rerun_failed: RerunFailed = None,
    as_json: AsJson = False,
) -> None:
    """Run an experiment's DAG in this process. Ctrl-C cancels its jobs."""
    from airflow_hpc.cli.dag_test import run_dag
    from airflow_hpc.cli.planning import plan_for
    from airflow_hpc.cli.session import export_connections
    from airflow_hpc.cli.summary import print_summary
    from airflow_hpc.engine.store import stored_result
    from airflow_hpc.model.params import check_labels

    plan = plan_for(file, params, cluster)
    conf = {name: plan.points[0].params[name] for name in plan.experiment.params}
    options = {"labels": check_labels(assignments(labels)), "rerun_failed": rerun_failed}
    export_connections(place.cluster.ssh_conn_id for place in plan.clusters)
    outcome = run_dag(file.absolute(), cluster, conf | options)

    result = stored_result(outcome.job_set) if outcome.job_set and outcome.job_set.result_url else None
    if result and as_json:
        print(result.model_dump_json(indent=1))
    elif result:
        print_summary(result)
    if outcome.interrupted:
        raise typer.Exit(INTERRUPTED)
    if not (outcome.succeeded and result and result.state == "succeeded"):
        raise (InputError if outcome.bad_input else HpcError)(f"The run failed. Airflow's log is {outcome.log}")
