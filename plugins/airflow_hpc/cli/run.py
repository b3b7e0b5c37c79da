"""`airflow-hpc run`."""

import typer

from airflow_hpc.cli.arguments import AsJson, ClusterName, ExperimentFile, Labels, Params, RerunFailed, assignments
from airflow_hpc.embedded.signals import INTERRUPTED
from airflow_hpc.model.errors import HpcError, InputError


def run(
    file: ExperimentFile,
    params: Params = None,
    cluster: ClusterName = None,
    labels: Labels = None,
    rerun_failed: RerunFailed = None,
    as_json: AsJson = False,
) -> None:
    """Run an experiment's DAG in this process. Ctrl-C cancels its jobs.

    Airflow's own log goes to hpc-run/ in AIRFLOW_HOME. The latest 50 are kept there, for up to 14 days.
    """
    from airflow_hpc.cli.planning import clusters_of_run, plan_parts
    from airflow_hpc.cli.summary import print_summary
    from airflow_hpc.embedded.dag_run import run_dag
    from airflow_hpc.embedded.session import export_connections, export_secrets
    from airflow_hpc.model.params import check_labels

    conf, parts = plan_parts(file, params, cluster)
    options = {"labels": check_labels(assignments(labels)), "rerun_failed": rerun_failed}
    clusters = [one for part in parts for one in part.clusters.values()]
    clusters += clusters_of_run(rerun_failed) if rerun_failed and not cluster else []
    export_connections(conn_id for one in clusters for conn_id in one.conn_ids)
    export_connections(source.connection for part in parts if (source := part.definition.experiment.source))
    export_secrets({secret for part in parts for secret in part.definition.experiment.secrets.values()})
    del parts  # The plan of a large sweep takes much memory.
    outcome = run_dag(file.absolute(), cluster, {**conf, **options})

    result = outcome.result
    if result and as_json:
        print(result.model_dump_json(indent=1))
    elif result:
        print_summary(result)
    if outcome.interrupted:
        raise typer.Exit(INTERRUPTED)
    if not (outcome.succeeded and result and result.state == "succeeded"):
        raise (InputError if outcome.bad_input else HpcError)(f"The run failed. Airflow's log is {outcome.log}")
