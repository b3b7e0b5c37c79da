"""Merging a script's `#$` lines with what the cluster and the experiment ask for."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from airflow_hpc.schedulers import COMMAND, Envelope, Idioms, InputError, Request, Resources
from airflow_hpc.schedulers.gridengine import launch
from airflow_hpc.schedulers.gridengine.amounts import MEMORIES, WALLTIMES, read_size, read_time, write_size, write_time
from airflow_hpc.schedulers.gridengine.options import PREFIX, Option, read_script, read_words
from airflow_hpc.schedulers.gridengine.site import Site, slots_in

_OWN_DIRECTORY = "the script starts in the job's own directory, beside its inputs"
_CARRIED_OUT = {"-N", "-o", "-e", "-i", "-j", "-t", "-tc", "-cwd", "-wd"}
# qsub itself passes over the last three in a script.
_MOOT = {"-terse", "-sync", "-now", "-b", "-C", "-shell"}
_REFUSED = {
    "-sync y": "makes qsub wait for the job, and Airflow does the waiting",
    "-now y": "gives up unless the job starts at once, and a run waits for its turn",
    **dict.fromkeys(("-verify ", "-help ", "-w v", "-w p"), "submits no job"),
}
_NAME = re.compile(r"(?![0-9])[A-Za-z0-9_.+=,%^~-]{1,500}")
_CHANGES_DIRECTORY = re.compile(r"\b(?:cd|pushd|chdir)\b")
_RERUN = {answer: str(Option("-r", (answer,))) for answer in "yn"}


def merge(
    site: Site, script: str, source: str, resources: Resources, defaults: Resources, arguments: Sequence[str]
) -> Request:
    own, extra = _since_clear(read_script(script, source)), list(read_words(arguments, "scheduler_args"))
    for option in own + extra:
        _check(option)
    written = _last(own + extra)
    wanted = resources.over(defaults.model_copy(update=_unsaid(site, written)))
    pe = written["-pe"].value if "-pe" in written else None
    is_sized_last = "-pe" in _last(extra)
    sized = wanted.model_copy(update=dict.fromkeys(("nodes", "cpus", "ranks"))) if is_sized_last else wanted
    ours = list(site.options_for(sized, slots_in(written), pe))
    options = _without(own, ours + extra) + _without(ours, extra) + extra
    last = _last(options)
    name = _name(last, source)
    merged = site.resources_in(options, sized.nodes)
    return Request(
        [str(option) for option in options if _is_passed_on(option)],
        merged.model_copy(update={"ranks": sized.ranks or merged.cpus}),
        launch.launch_of(script, last, name, site.shell_start_mode.lower()),
        list(_warnings(site, script, source, own, last, resources)),
        name if name and _NAME.fullmatch(name) else None,
        launch.array_of(last),
    )


def header(envelope: Envelope, directives: Sequence[str]) -> list[str]:
    # Relative to where qsub runs, so that no character of the directory's name can be misread.
    log = "batch.$TASK_ID" if envelope.indices else "batch"
    ours = ["-cwd", f"-N {envelope.name}", f"-o {log}.out", f"-e {log}.err", "-j n", "-i /dev/null"]
    if indices := envelope.indices:
        ours.append(f"-t {indices[0]}-{indices[-1]}:{indices[1] - indices[0] if indices[1:] else 1}")
        ours += [f"-tc {envelope.throttle}"] if envelope.throttle else []
    if envelope.rerunnable or _RERUN["y"] in directives:
        ours.append("-r y")
    elif envelope.rerunnable is False or _RERUN["n"] in directives:
        ours.append("-r n")
    # Last, so that a -clear drops the site's defaults and none of these.
    return [*(line for line in directives if line not in _RERUN.values()), *(f"{PREFIX} {line}" for line in ours)]


def scaled(site: Site, directives: Sequence[str], memory: float, walltime: float) -> list[str]:
    def larger(option: Option) -> Option:
        name, amount = option.resource, None
        if walltime != 1 and name in WALLTIMES and (seconds := read_time(option.amount)):
            amount = write_time(seconds * walltime)
        elif memory != 1 and name in (site.memory, *MEMORIES) and (size := read_size(option.amount)):
            amount = write_size(size * memory)
        return replace(option, values=(f"{name}={amount}",)) if amount else option

    return [str(larger(option)) for option in read_script("\n".join(directives), "directives")]


def _since_clear(options: list[Option]) -> list[Option]:
    return options[max((place for place, option in enumerate(options) if option.flag == "-clear"), default=0) :]


def _last(options: Sequence[Option]) -> dict[str, Option]:
    """The hard ones, by flag. A `-l` stands under the name of its resource."""
    return {option.resource or option.flag: option for option in options if not option.is_soft}


def _check(option: Option) -> None:
    if why := _REFUSED.get(f"{option.flag} {option.value}"):
        raise InputError(f"{option.place}: {option.flag} {why}. Remove it.")
    if option.flag == "-@":
        raise InputError(f"{option.place}: -@ names a file that we cannot check. Put its options into the script.")
    if option.flag == "-b" and option.place == "scheduler_args":
        raise InputError(f"{option.place}: -b cannot be used. Use the experiment's `command`.")
    if option.flag == "-N" and not re.fullmatch(r"(?![0-9])[^\s/:@\\*?]+", option.value):
        raise InputError(f"{option.place}: '{option.value}' starts with a digit, or holds a space or one of /:@\\*?.")
    is_endless = option.amount.lower() == "infinity"
    if option.resource in WALLTIMES and not is_endless and not 0 < (read_time(option.amount) or 0) <= 366 * 86400:
        raise InputError(
            f"{option.place}: '{option.amount}' is no time of up to a year. Write it like 5400 or 1:30:00."
        )
    if option.resource in MEMORIES and not is_endless and (read_size(option.amount) or 2**60) >= 2**60:
        raise InputError(f"{option.place}: '{option.amount}' is no size that qsub takes. Write it like 512M or 4G.")


def _unsaid(site: Site, written: Mapping[str, Option]) -> dict[str, None]:
    """The cluster's defaults give way to the script."""
    fields: dict[str, tuple[str, ...]] = {
        **dict.fromkeys((site.memory, *MEMORIES), ("memory",)),
        "-pe": ("nodes", "cpus", "ranks"),
        "h_rt": ("walltime",),
        site.gpus: ("gpus",),
        site.exclusive: ("exclusive",),
        "-q": ("queue",),
        site.account_flag: ("account",),
    }
    return {field: None for name in written for field in fields.get(name, ())}


def _without(options: Sequence[Option], stronger: Sequence[Option]) -> list[Option]:
    """qsub would add a second queue to the first."""
    replaced = _last(stronger).keys() - {"-v", "-ac", "-hold_jid", "-jsv", "-M"}
    return [option for option in options if option.is_soft or (option.resource or option.flag) not in replaced]


def _is_passed_on(option: Option) -> bool:
    # A shell still sets up the login environment. Any other interpreter could not start the batch script.
    return launch.is_a_shell(option) if option.flag == "-S" else option.flag not in _CARRIED_OUT | _MOOT


def _name(last: Mapping[str, Option], source: str) -> str | None:
    if "-N" in last:
        return last["-N"].value
    return None if source == COMMAND else PurePosixPath(source).name.removesuffix(".j2")


def _warnings(
    site: Site, script: str, source: str, own: Sequence[Option], last: Mapping[str, Option], asked: Resources
) -> Iterator[str]:
    yield from launch.warnings_about_paths(last)
    if "-wd" in last and last["-wd"].value not in (".", "./"):
        yield f"{last['-wd'].place}: -wd is overridden: {_OWN_DIRECTORY}."
    if own and source != COMMAND:
        paths = [launch.for_any_host(last[flag].value) or "/" for flag in ("-o", "-e", "-i") if flag in last]
        is_placed = _CHANGES_DIRECTORY.search(script) and all(path.startswith(("/", "~", "$HOME")) for path in paths)
        if not (is_placed or "-cwd" in last or "-wd" in last):
            yield f"{source}: it has no -cwd. Grid Engine would start it at home, but {_OWN_DIRECTORY}."
        if not script.startswith("#!") and "-S" not in last and not source.lower().endswith(".py"):
            yield f"{source}: it has neither -S nor a #! line, so it runs under bash, whatever the queue's shell is."
    shebang, shell = launch.shells_of(script, last)
    if shebang and shell and site.shell_start_mode.lower() == "unknown":
        is_same = launch.is_same_program(shebang, shell)
        if not is_same or set(shebang[1:]) - {"-l", "--login"}:
            yield (
                f"{last['-S'].place}: the site decides between -S and the #! line, and we follow "
                f"{'the #! line' if is_same else '-S'}. Give shell_start_mode in the cluster's scheduler_options."
            )
    for option in (option for option in own if option.flag == "-v"):
        if names := [entry for entry in option.value.split(",") if "=" not in entry and entry != "PATH"]:
            yield f"{option.place}: -v takes {', '.join(names)} from your login. Params and env need no -v."
    for name in (name for name in MEMORIES if asked.memory and name in last and name != site.memory):
        yield f"{last[name].place}: {name} stands beside the experiment's memory, which is asked for as {site.memory}."
    if asked.ranks and asked.cpus and asked.ranks != asked.cpus:
        yield "resources: Grid Engine counts slots, one for each cpu. Give mpirun the number of ranks, with -n."


def idioms(site: Site) -> Idioms:
    resources = "|".join(map(re.escape, ("h_rt", site.memory, site.gpus, site.exclusive, *MEMORIES)))
    return Idioms(
        requeue=r"\bqmod\s+-rj?\b|\bexit\s+99\b",
        batch_id="JOB_ID",
        host_commands="qsub|qrsh",
        for_the_batch_job=r"\s-(?:hold_jid(?:_ad)?|notify)\b|\bs_rt\b",
        for_a_share=rf"-(?:pe|q|P|A|S|V|r n)\b|-l (?:{resources})\b",
    )
