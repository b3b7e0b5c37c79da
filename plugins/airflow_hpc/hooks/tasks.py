"""Naming task instances as Airflow does."""


def task_key(task_id: str, map_index: int | None) -> str:
    """Its key in the reply of `get_task_states`. Ask for one task, or `a` at index 0 is taken for a task `a_0`."""
    return task_id if map_index is None or map_index < 0 else f"{task_id}_{map_index}"
