"""What in a script will not work here as it reads, whichever the scheduler. It is said before anything is submitted."""

import re
from collections.abc import Iterator, Mapping

from airflow_hpc.config.experiments import Definition
from airflow_hpc.model.base import Scalar
from airflow_hpc.model.experiment import Experiment, Surroundings
from airflow_hpc.model.measures import STREAMS
from airflow_hpc.model.units import format_duration
from airflow_hpc.schedulers.base import Idioms, Request
from airflow_hpc.schedulers.dialect import Dialect
from airflow_hpc.schedulers.directives import header_lines
from airflow_hpc.schedulers.registry import usable_dialects

_AS_A_COMMAND = r"(?m)(?:^|[;&|(]|\b(?:then|do|else|exec|time)\b)[ \t]*({}|module)[ \t]"
# What a shell's own `kill` sends to the group is seen to on the cluster.
_SIGNALS_THE_WRAPPER = re.compile(
    r"\bos\.kill\(0\b|\bkillpg\((?:0\b|os\.getp(?:grp|id|gid\((?:0|os\.getpid)))"
    r"|\bpkill\b[^\n;|&]{0,80} -g ?(?:0\b|\$\$)"
    r"|(?:\bcommand |\bbuiltin |/bin/)kill\b[^\n;|&]{0,80} (?:0 *(?:$|[\n;'\"])|-\$\$)"
)


def warnings_about_text(definition: Definition) -> list[str]:
    experiment, text = definition.experiment, definition.script_text()
    if not text.strip():
        return [str(definition.error(("script" if experiment.script else "command",), "it is empty."))]
    if not experiment.script or experiment.script.lower().endswith(".j2"):
        return []
    placed = re.findall(r"\{\{ (\w+) \}\}", text)
    names = [name for name in placed if name in experiment.params or name in experiment.swept_names]
    message = "it is not named *.j2, so {{{{ {0} }}}} stays as it is written. Use the variable {0}, or rename it."
    return [str(definition.error(("script",), message.format(name))) for name in names[:1]]


def site_may_requeue(experiment: Experiment, script: str, idioms: Idioms) -> bool:
    """A script file gets the site's default, as under its scheduler. A command was not written with one in mind."""
    is_open = "rerunnable" not in experiment.model_fields_set and experiment.submit_as != "packed"
    return is_open and bool(experiment.script or re.search(idioms.requeue, script))


def reads_logs(experiment: Experiment) -> bool:
    """A check or a metric would match in the other stream too, if the two were one."""
    sources = [check.source for check in experiment.checks if not check.file]
    return not set(STREAMS).isdisjoint([*sources, *(metric.source for metric in experiment.metrics.values())])


def warnings_about_request(definition: Definition, script: str, request: Request, idioms: Idioms) -> Iterator[str]:
    experiment = definition.experiment
    key = ("script" if experiment.script else "command",)
    if (request.launch.joined or request.launch.may_be_joined) and reads_logs(experiment):
        why = "its log gets standard output alone, because checks or metrics read the two streams apart."
        yield str(definition.error(key, f"{why} Standard error is collected as stderr."))
    if _SIGNALS_THE_WRAPPER.search(script):
        why = "it signals its process group, which here holds our wrapper too. A TERM, INT or HUP then fails the job"
        yield str(definition.error(key, f"{why}, and ends others in a worker. Signal its processes by their ids."))
    is_ours = experiment.submit_as == "array" and not request.array
    if is_ours and idioms.on_a_whole_array and (found := re.search(idioms.on_a_whole_array, script)):
        why = f"one member of an array has the whole array's id, so its {found[1]} would act on all the jobs."
        yield str(definition.error(("submit_as",), f"{why} Use `separate`."))
    if checkpoint := experiment.checkpoint:
        walltime = request.resources.walltime
        if walltime and (checkpoint.warn_before or 0) >= walltime:
            why = f"it must be shorter than the walltime, which is {format_duration(walltime)}."
            raise definition.error(("checkpoint", "warn_before"), why)
        if re.search(r"\s--sig", "\n".join(request.directives)) and not request.launch.warning_signal:
            why = "it sends the signal itself, so take out the script's --signal. We would not see that one arrive."
            raise definition.error(("checkpoint",), why)
        if not walltime and experiment.submit_as != "packed":
            yield str(definition.error(("checkpoint",), "the job names no walltime, so it gets no signal before one."))
    if experiment.submit_as == "packed":
        if request.is_heterogeneous:
            raise definition.error(("submit_as",), "a heterogeneous job cannot be packed.")
        if found := re.search(idioms.requeue, script):
            yield str(definition.error(key, f"in a packed job, {found[0]} acts on the whole worker."))
        elif found := re.search(rf"(?m)^[^#\n]*\b({idioms.batch_id})\b", script):
            why = f"all the jobs of a worker have the same {found[1]}. Use HPC_JOB_ID for what is one job's own."
            yield str(definition.error(key, why))
        if found := re.search(idioms.for_the_batch_job, "\n".join(request.directives)):
            yield str(definition.error(key, f"{found[0].strip()} applies to each worker, and not to each packed job."))
    elif request.is_heterogeneous and experiment.submit_as == "array":
        raise definition.error(("submit_as",), "Slurm has no arrays of heterogeneous jobs.")
    elif re.search(idioms.requeue, script) and not (
        experiment.rerunnable or request.launch.asks_for_requeue or site_may_requeue(experiment, script, idioms)
    ):
        yield str(definition.error(("rerunnable",), "the script requeues itself, which this forbids."))


def warnings_about_container(
    definition: Definition, around: Surroundings, script: str, request: Request, idioms: Idioms
) -> list[str]:
    if not around.container:
        return []
    way_out = 'Give the container `script: outside`, and start programs as `srun "$HPC_CONTAINER" ./program`.'
    why = None
    if around.container.script == "outside":
        why = None if "HPC_CONTAINER" in script else "the script runs outside it, and never uses $HPC_CONTAINER."
    elif found := re.search(_AS_A_COMMAND.format(idioms.host_commands), script):
        why = f"the script runs in it, where the cluster's {found[1]} is not. {way_out}"
    elif (request.resources.nodes or 1) > 1:
        why = f"the script runs in it, and so on the first node alone. {way_out}"
    return [str(definition.error(("container",), why))] if why else []


def warnings_about_foreign_directives(definition: Definition, scheduler: str) -> list[str]:
    """Of a script that has directives, and none for this scheduler. Slurm says so itself of those that it knows."""
    if not (lines := [line for line in header_lines(definition.script_text()) if " -" in line]):
        return []  # Loading every dialect takes longer than all the rest of a small plan.
    dialects = usable_dialects()
    prefixes = {name: d.signs.directive_prefix for name, d in dialects.items() if d.signs and d.signs.directive_prefix}
    used = {prefix for prefix in prefixes.values() if any(line.startswith(f"{prefix} -") for line in lines)}
    if scheduler not in prefixes or prefixes[scheduler] in used:
        return []
    key = ("script" if definition.experiment.script else "command",)
    why = "its {} lines have no effect on {}. Ask under resources, which every scheduler understands."
    foreign = sorted(used - {"#PBS"} if scheduler == "slurm" else used)
    return [str(definition.error(key, why.format(prefix, scheduler))) for prefix in foreign]


def refuse_reserved_params(definition: Definition, dialect: Dialect) -> None:
    experiment = definition.experiment
    for name in filter(dialect.reserved_variables.fullmatch, [*experiment.params, *experiment.swept_names]):
        key = ("params", name) if name in experiment.params else ("sweep",)
        raise definition.error(key, f"the scheduler sets {name} itself. Give it another name.")


def refuse_steered_logs(definition: Definition, request: Request, params: Mapping[str, Scalar]) -> None:
    """A log is written where its directive says, so a param that could name any file could write to a profile."""
    for name, param in definition.experiment.params.items():
        value = params.get(name)
        is_free = isinstance(value, str) and value != param.default and param.enum is None
        is_path = is_free and re.search(r"/|^\.|:\.|:$" if request.launch.logs_take_hosts else r"/|^\.", str(value))
        if is_path and any(str(value) in path for path in request.launch.log_paths):
            colon = " Nor can a colon end it, or stand before a dot." * request.launch.logs_take_hosts
            why = f"it is part of a log's path, so it cannot hold a / or start with a dot.{colon} Give it an enum."
            raise definition.error(("params", name), why)
