"""Pure functions that decide a job's fate."""
