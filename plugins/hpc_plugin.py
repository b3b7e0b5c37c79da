"""Registers the HPC page for a checkout that is not installed. An installed package has an entry point for that."""

from importlib.metadata import entry_points

if not entry_points(group="airflow.plugins", module="airflow_hpc.plugin"):
    from airflow_hpc.plugin import HpcPlugin  # noqa: F401
