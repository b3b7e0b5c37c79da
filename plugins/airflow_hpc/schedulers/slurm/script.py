"""Finding in a script the lines that sbatch reads."""

import re
from dataclasses import dataclass

from airflow_hpc.model.errors import InputError
from airflow_hpc.schedulers.directives import header_lines, read_directives
from airflow_hpc.schedulers.slurm.options import Option, read_options

PREFIX = "#SBATCH"
NEXT_COMPONENT = f"{PREFIX} hetjob"
# sbatch needs no space after its prefix, still takes an older one, and starts a comment in mid-word.
_OTHER_PREFIX = re.compile(r"^#(?:SBATCH|SLURM\s*)(?=-)")
_BEFORE_COMMENT = re.compile(r"""^#SBATCH\s(?:[^"'#\\]|\\.|"[^"]*"|'[^']*')*+(?<=\S)(?=#)""")
# Such as #DW and #BB_LUA. A site may choose another word for its burst buffers.
_FOR_A_PLUGIN = re.compile(r"#(?!SBATCH|SLURM|PBS|BSUB)[A-Z][A-Z0-9_]+\s+\S")
_TRANSLATED = re.compile(r"^#(PBS|BSUB)\s", re.MULTILINE)

Lines = list[tuple[str, list[Option]]]


@dataclass(frozen=True)
class Header:
    components: list[Lines]
    """More than one in a heterogeneous job."""
    for_plugins: list[str]
    warnings: list[str]


def read_header(script: str, source: str) -> Header:
    lines, warnings = script.split("\n"), []
    for index, line in enumerate(lines):
        if not line.startswith(PREFIX) and re.match(r"\s*#SBATCH\s*-", line, re.IGNORECASE):
            warnings.append(
                f"{source}:{index + 1}: '{line.strip()}' has no effect. "
                f"Slurm reads only {PREFIX} in capitals, at the very start of a line."
            )
            lines[index] = ""
        elif line.startswith("#S"):
            lines[index] = _BEFORE_COMMENT.sub(r"\g<0> ", _OTHER_PREFIX.sub(f"{PREFIX} ", line))
    directives, too_late = read_directives("\n".join(lines), source, PREFIX)
    components: list[Lines] = [[]]
    for one in directives:
        if [word.lower() for word in one.words] in (["hetjob"], ["packjob"]):
            components.append([])
        else:
            components[-1].append((one.line, list(read_options(one.words, one.place))))
    if len(components) > 1 and not components[-1]:
        raise InputError(f"{directives[-1].place}: no directive follows, so this component asks for nothing.")
    warnings += too_late
    is_told_to_ignore = any(option.name == "ignore-pbs" for _, options in components[0] for option in options)
    if not is_told_to_ignore and (foreign := _TRANSLATED.search(script)):
        warnings.append(
            f"{source}: its #{foreign[1]} directives have no effect on a Slurm cluster, although sbatch itself "
            f"would translate some. Write them as {PREFIX} lines, and add --ignore-pbs."
        )
    return Header(components, [line for line in header_lines(script) if _FOR_A_PLUGIN.match(line)], warnings)
