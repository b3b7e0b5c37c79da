"""What a scheduler does as it starts a script. Our wrapper is what it really starts, so the wrapper does these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Launch:
    """Files and values are shell words, since they may hold the job's id."""

    shell: str | None = None
    """The shell that a directive names, for a script without a shebang."""
    stdin: str | None = None
    stdout: str | None = None
    stderr: str | None = None
    joined: bool = False
    """Standard error goes into `stdout` too."""
    may_be_joined: bool = False
    """It does so if `stderr` turns out to be the same file."""
    append: bool = False
    default_log: str | None = None
    """A glob for `stdout`, if that is the scheduler's choice of name and not the user's."""
    log_paths: Sequence[str] = ()
    """The user's text that says where logs are written."""
    variables: Mapping[str, str | None] = field(default_factory=dict)
    """`None` unsets one."""
    warning_signal: str | None = None
    """The one that the script has asked to get before its walltime, by name or number."""
    asks_for_requeue: bool = False
    """A directive says that the job may be requeued."""
    ignores_shebang: bool = False
    """`shell` runs the script even if it has one."""
    logs_take_hosts: bool = False
    """A log's path may start with `host:`."""
    script_variable: str | None = None
    """The one in which the scheduler gives the path of its copy of the script."""
