"""The files that a set's directory starts with."""

import math
import posixpath
from dataclasses import replace

from airflow_hpc.backends.shell import containers, layout
from airflow_hpc.backends.shell.interpreters import start_of
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.evidence import Interruption
from airflow_hpc.model.payload import Payload
from airflow_hpc.schedulers.base import programs_of
from airflow_hpc.schedulers.dialect import Dialect


def staged_texts(payload: Payload, cluster: Cluster, dialect: Dialect, directory: str) -> dict[str, str]:
    """By their path in the directory."""
    container = payload.container
    is_inside = container is not None and container.script == "inside"
    hidden_codes = [*dialect.hidden_exit_codes, *(() if payload.may_requeue else dialect.requeue_exit_codes)]
    settings = layout.WrapperSettings(
        dialect.id_expression,
        dialect.index_expression or "",
        dialect.restarts_expression,
        heartbeat=math.ceil(cluster.reaper.heartbeat),
        enforces=not dialect.enforces_walltime,
        needs_module=payload.needs_module,
        same_folder=payload.restarts_in_place,
        warning=next(filter(None, (launch.warning_signal for _, launch in payload.scripts)), ""),
        unstarted=Interruption.CONTAINER if is_inside else Interruption.STARTUP,
        reads_login=not (dialect.hands_on_login or payload.is_file),
        first_index=dialect.first_index,
        stop_signals=" ".join(dialect.stop_signals),
        hidden_codes=" ".join(map(str, hidden_codes)),
        compresses=payload.compresses,
        submits=payload.submits,
    )
    if checkpoint := payload.checkpoint:
        seconds = math.ceil(checkpoint.warn_before or 0)
        settings = replace(settings, checkpoint=checkpoint.signal, warn_before=seconds, segments=checkpoint.segments)
    names = [*payload.param_names, *["HPC_SEGMENT"] * bool(checkpoint)]
    first = containers.OFFER_PROGRAM if container and not is_inside else []
    texts = layout.program_texts(payload.is_packed) | {
        "settings": settings.text(),
        "start": layout.start_text(bool(payload.inputs), payload.links, bool(checkpoint), first),
        "environment": layout.environment_text(payload.modules, payload.env, names, payload.secrets),
    }
    if payload.secrets or payload.masks:
        texts |= {layout.SECRETS: layout.secrets_text(payload.secrets), layout.MASKS: payload.masks}
    if payload.shares_workers:
        texts |= {f"steps/{name}": text for name, text in dialect.step_programs.items()}
    if payload.signals_group:
        texts |= programs_of(__package__, "group.sh")
    if payload.needs_preparing:
        texts |= programs_of(__package__, "prepare.sh")
    if container:
        every_name = layout.variable_names(payload.env, names, payload.secrets)
        texts |= containers.container_texts(payload, container, directory, every_name)
    if payload.requirements:
        texts["requirements.txt"] = "\n".join([*payload.requirements.lines, ""])
    paths: dict[str, str] = {}
    for number, (script, launch) in enumerate(payload.scripts):
        path = paths.setdefault(script, f"scripts/{number}/{posixpath.basename(payload.script_name)}")
        start = start_of(script, path, launch.shell, launch.ignores_shebang, payload.signals_group)
        copy = payload.script_name if payload.is_file else None
        command = start.command
        if is_inside:
            texts[inner := f"scripts/{number}.inside.sh"] = f"{command}\n"
            command = containers.start_inside_command(inner)
        texts |= start.texts | {
            f"scripts/{number}.sh": layout.launch_text(launch, path, copy, command, payload.reads_logs)
        }
    return texts
