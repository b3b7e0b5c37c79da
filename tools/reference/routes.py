"""The routes that the provider adds to Airflow's API server."""

from collections.abc import Iterator

from airflow_hpc.web.app import create_app
from tools.reference.markdown import described

_ONLY_FOR_VIEWS = ("rows",)
_INTRODUCTION = """\
The provider adds these routes to Airflow's API server. They take Airflow's own token, and follow its
[permissions](../guides/page.md#permissions).

```sh
curl -H "Authorization: Bearer $TOKEN" "$AIRFLOW_URL/hpc/api/jobs?state=live&cluster=polaris"
```

- A [set](../glossary.md) is the jobs of one submit task.
- An error is answered as `{"detail": "…"}`.
- A `POST` must be `application/json`. It is refused if a browser sends it from another origin.
- In the lists, `state` is one state or `live`. `limit` is at most 1,000. Together with `dag_id` and `run_id`, `task_id`
  and `map_index` narrow a list to the jobs of that task's group."""


def page() -> Iterator[str]:
    yield "# Routes"
    yield _INTRODUCTION
    for path, methods in create_app().openapi()["paths"].items():
        # The others are the page's own views.
        for method, route in methods.items() if path.startswith("/api/") else ():
            yield f"## `{method.upper()} /hpc{path}`"
            yield described(f"The route {path}", route.get("description"))
            parameters = [one for one in route.get("parameters", []) if one["name"] not in _ONLY_FOR_VIEWS]
            if query := [_parameter(one) for one in parameters if one["in"] == "query"]:
                yield f"Query: {', '.join(query)}."


def _parameter(parameter: dict) -> str:
    default = parameter["schema"].get("default")
    return f"`{parameter['name']}`" + (f" ({default} by default)" if default else "")
