"""Reading the end of logs that are still growing."""

from collections.abc import Mapping
from shlex import quote

from airflow_hpc.backends.files import Tail
from airflow_hpc.backends.shell.session import Shell


async def read_tails(shell: Shell, offsets: Mapping[str, int], limit: int) -> dict[str, Tail]:
    """What each file has past its offset, but only the last `limit` bytes. Files with no news are left out."""
    paths = " ".join(map(quote, offsets))
    report = await shell.run(f"LC_ALL=C wc -c {paths} </dev/null 2>/dev/null; true", "read the logs")
    sizes = (line.strip().partition(" ") for line in report.decode(errors="replace").splitlines())
    starts = {
        path: max(offsets[path], int(size) - limit)
        for size, _, path in sizes
        if path in offsets and int(size) > offsets[path]
    }
    commands = [f"tail -c +{start + 1} {quote(path)} | head -c {limit}" for path, start in starts.items()]
    replies = await shell.run_each(commands) if commands else []
    return {path: Tail(start, reply.stdout) for (path, start), reply in zip(starts.items(), replies, strict=True)}
