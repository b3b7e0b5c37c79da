"""The options in Airflow's configuration."""

from collections.abc import Iterator

from airflow_hpc.provider_info import get_provider_info
from tools.reference.markdown import described, table


def page() -> Iterator[str]:
    yield "# Settings"
    yield (
        "Set these options under `[hpc]` in `airflow.cfg`, or as `AIRFLOW__HPC__<OPTION>` in the environment. "
        "[Deploying](../guides/deployment.md) says when you need them."
    )
    options = get_provider_info()["config"]["hpc"]["options"]
    yield table(
        "Option",
        (
            (f"`{name}`", f"{described(f'The option {name}', option['description'])} Example: `{option['example']}`.")
            for name, option in options.items()
        ),
    )
