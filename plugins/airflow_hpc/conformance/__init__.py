"""The tests that every scheduler's dialect must pass, for a site to run on its own cluster.

HPC_TEST_CLUSTER=clusters.yaml:NAME pytest --pyargs airflow_hpc.conformance
"""
