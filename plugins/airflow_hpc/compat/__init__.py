"""Every use of Airflow that is not its public interface, each with its reason and a test in `test_compat.py`."""
