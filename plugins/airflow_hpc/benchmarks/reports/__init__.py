"""A run's result, and a metric's history, as text for other tools and for people."""

from airflow_hpc.benchmarks.reports.html import html_report
from airflow_hpc.benchmarks.reports.junit import junit_parts, junit_xml
from airflow_hpc.benchmarks.reports.markdown import markdown_summary
from airflow_hpc.benchmarks.reports.tables import history_csv, points_csv

__all__ = ["history_csv", "html_report", "junit_parts", "junit_xml", "markdown_summary", "points_csv"]
