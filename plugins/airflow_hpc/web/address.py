"""Where users reach Airflow."""

from urllib.parse import SplitResult, urlsplit

from airflow.sdk import conf


def base_url() -> SplitResult:
    """Its path ends with a slash."""
    return urlsplit((conf.get("api", "base_url", fallback="") or "").removesuffix("/") + "/")
