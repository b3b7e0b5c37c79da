"""What the accounting says of jobs that have left the queue."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from shlex import quote

from airflow_hpc.schedulers import Phase, Reason, Reply, Status
from airflow_hpc.schedulers.gridengine.amounts import read_size, read_time

RECENT_RECORDS = 100_000
PATIENCE_S = 30
# qacct reads its whole file for any question, which takes minutes at a large site. So it gets the end of the file.
_ASK = rf"""hpc_file=${{SGE_ROOT:-/var/lib/gridengine}}/${{SGE_CELL:-default}}/common/accounting hpc_user=$(id -un)
export TZ=UTC
[ -r "$hpc_file" ] || hpc_file=
if [ -n "$hpc_file" ]; then
    tail -n {RECENT_RECORDS} "$hpc_file" | LC_ALL=C grep -aF "$hpc_user" | qacct -f /dev/stdin -o "$hpc_user" -j
else
    $(command -v timeout >/dev/null && echo timeout {PATIENCE_S}) qacct -o "$hpc_user" -j
fi | LC_ALL=C awk -v ids="$hpc_ids" -v is_kept="${{hpc_file:+1}}" '
    function end_record() {{ if (is_wanted) printf "=====\n%s", record; record = ""; is_wanted = 0 }}
    /^=====/ {{ end_record(); is_kept = 1; next }}
    $1 == "jobnumber" {{ is_wanted = index(" " ids " ", " " $2 " ") }}
    {{ record = record $0 "\n" }}
    END {{ end_record(); exit !is_kept }}'
"""
_LIMIT_ENFORCED, _KILLED = 37, 100
# With any other, the job goes back into the queue, and there is more to come.
_RAN = {0, 12, 13, 14, 15, 16, 17, _LIMIT_ENFORCED, _KILLED}
_NODE_FAILED = {18, 19, 21, 22}


def command(batch_ids: Sequence[str]) -> str:
    numbers = dict.fromkeys(batch_id.partition(".")[0] for batch_id in batch_ids)
    return f"hpc_ids={quote(' '.join(numbers))}\n{_ASK}"


def read_history(reply: Reply) -> list[Status] | None:
    """A job's markers decide without it, so accounting that does not answer counts as none."""
    if reply.exit_code:
        return None
    texts = reply.stdout.decode(errors="replace").split("=====\n")
    records = [dict(re.findall(r"^(\w+) +(.*?) *$", text, re.MULTILINE)) for text in texts]
    # The tasks of a parallel job have records too, which come before its own.
    return list({status.batch_id: status for status in map(_status, records) if status}.values())


def _status(record: Mapping[str, str]) -> Status | None:
    number, task, failed = (_whole(record.get(name)) for name in ("jobnumber", "taskid", "failed"))
    if number is None or failed not in _RAN | _NODE_FAILED or record.get("pe_taskid", "NONE") != "NONE":
        return None
    code, walltime_s = _whole(record.get("exit_status")), _whole(record.get("ru_wallclock"))
    memory = read_size(record.get("maxvmem", "").removesuffix("B"))
    failure = _failure(record, failed, walltime_s or 0, memory or 0)
    return Status(
        f"{number}.{task}" if task else str(number),
        record.get("jobname", ""),
        f"failed {failed}" if failed else "done",
        Phase.ENDED,
        exit_code=code,
        script_exit=None if failed in _NODE_FAILED else code,
        failure=failure,
        queue=record.get("qname"),
        started_at=_time(record.get("start_time", "")),
        ended_at=_time(record.get("end_time", "")),
        walltime_s=walltime_s,
        cpu_s=_whole(record.get("cpu")),
        memory_bytes=memory,
        virtual_memory_bytes=memory,
    )


def _failure(record: Mapping[str, str], failed: int, walltime_s: int, memory: int) -> Reason | None:
    """No record says which limit it was, and a walltime's kill often reads as any other."""
    if failed in _NODE_FAILED:
        return Reason.NODE_FAILURE
    if failed not in (_LIMIT_ENFORCED, _KILLED):
        return None
    if record.get("deleted_by", "NONE") != "NONE":
        return Reason.USER
    limits = dict(re.findall(r"\b([hs]_rt|[hs]_vmem)=([\w.:]+)", record.get("category", "")))
    times = [seconds for name in ("h_rt", "s_rt") if (seconds := read_time(limits.get(name, "")))]
    if times and walltime_s >= min(times) - 1:
        return Reason.WALLTIME
    sizes = [size for name in ("h_vmem", "s_vmem") if (size := read_size(limits.get(name, "")))]
    if failed == _LIMIT_ENFORCED:
        return Reason.OUT_OF_MEMORY if sizes and memory >= min(sizes) else Reason.SIGNAL
    return None


def _whole(text: str | None) -> int | None:
    found = re.match(r"[0-9]{1,10}", text or "")
    return int(found[0]) if found else None


def _time(text: str) -> float | None:
    for form in ("%a %b %d %H:%M:%S %Y", "%m/%d/%Y %H:%M:%S.%f", "%Y-%m-%d %H:%M:%S.%f"):
        with suppress(ValueError):
            return datetime.strptime(text, form).replace(tzinfo=UTC).timestamp()
    return None
