from airflow_hpc.cli.main import app

app(prog_name="airflow-hpc")
