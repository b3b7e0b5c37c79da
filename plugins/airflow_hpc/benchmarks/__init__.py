"""Checks, metrics, verdicts and reports. No I/O but through the files that it is handed."""
