"""What `qstat` says of live jobs, and of free slots."""

import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree import ElementTree

from airflow_hpc.schedulers import ClusterError, FreeNode, Phase, Reply, Status

MAX_TASKS = 1_000_000

# Only `qstat -j` tells a job's folders and its error, and only `-s hu` whose hold it is. Of what `-j` prints,
# the job's variables stay on the cluster.
LIST = r"""hpc_user=$(id -un)
hpc_jobs=$(qstat -xml -g t -s prs -u "$hpc_user") || exit
printf '%s\n' "$hpc_jobs" "=== held"
! printf '%s\n' "$hpc_jobs" | grep -q '<state>.*h' || qstat -xml -s hu -u "$hpc_user" || exit
echo "=== details"
printf '%s\n' "$hpc_jobs" | awk -F '[<>]' '$2 == "JB_job_number" && !seen[$3]++ {
    printf "%s%s", $3, ++count % 1000 ? "," : "\n" } END { print "" }' |
while read -r hpc_ids; do
    [ -z "$hpc_ids" ] || qstat -j "${hpc_ids%,}" </dev/null 2>&1 || echo "=== failed"
done | LC_ALL=C awk '
    /^(job_number|sge_o_workdir|cwd|jid_predecessor_list|ja_ad_predecessor_list): |^error reason / { print; next }
    /^Following jobs do not exist/ { is_gone = 1 }
    /^=== failed/ { if (!is_gone) { print last >"/dev/stderr"; exit 1 }; is_gone = 0 }
    { last = $0 }' && echo "=== end"
"""
_PARTS = re.compile(r"(.*)\n=== held\n(.*)=== details\n(.*)=== end\n", re.DOTALL)
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f]")
_ERROR = re.compile(r"^error reason +(\d+): +(?:\S+ \S+ \[\d+:\d+\]: )?(?:error: )?(.*)", re.MULTILINE)
_SPAN = re.compile(r"([0-9]{1,10})(?:-([0-9]{1,10})(?::([1-9][0-9]{0,9}))?)?")


def read_status(reply: Reply) -> list[Status]:
    if reply.exit_code or not (parts := _PARTS.fullmatch(reply.stdout.decode(errors="replace"))):
        raise ClusterError(f"qstat failed: {_complaint(reply)}")
    held = {batch_id for row in _parsed(parts[2]).iter("job_list") for batch_id, _ in _members(row)} if parts[2] else ()
    details = {found[1]: found[2] for found in re.finditer(r"job_number: +(\d+)\n((?:(?!job_number:).*\n)*)", parts[3])}
    statuses: dict[str, Status] = {}
    hosts = defaultdict[str, list[str]](list)
    for row in _parsed(parts[1]).iter("job_list"):
        # One that has ended between the two questions is for the accounting.
        if (detail := details.get(row.findtext("JB_job_number", ""))) is None:
            continue
        queue, _, host = row.findtext("queue_name", "").partition("@")
        folders = tuple(re.findall(r"^(?:sge_o_workdir|cwd): +(.*)", detail, re.MULTILINE))
        name, state, errors = row.findtext("JB_name", ""), row.findtext("state", ""), dict(_ERROR.findall(detail))
        for batch_id, task in _members(row):
            status = statuses.setdefault(batch_id, Status(batch_id, name, state, _phase(state), folders))
            status.queue = status.queue or queue or None
            # A parallel job has a row for each of its slots.
            hosts[batch_id] += [host] if host else []
            if status.phase is Phase.HELD:
                _explain_hold(status, errors.get(task), batch_id in held, detail)
    for batch_id, status in statuses.items():
        if status.phase in (Phase.RUNNING, Phase.SUSPENDED):
            status.hosts = tuple(dict.fromkeys(hosts[batch_id]))
    return list(statuses.values())


def _phase(state: str) -> Phase:
    if "q" in state or "w" in state:
        return Phase.HELD if "h" in state or "E" in state else Phase.QUEUED
    if any(letter in state for letter in "sST"):
        return Phase.SUSPENDED
    return Phase.RUNNING if "r" in state or "t" in state else Phase.UNKNOWN


def _explain_hold(status: Status, error: str | None, is_the_users: bool, detail: str) -> None:
    if "E" in status.state:
        status.cannot_start, status.comment = True, f"{status.state}: {(error or 'no reason is given')[:400]}"
    elif is_the_users:
        status.held_by_user = True
    elif others := re.search(r"^\w+_predecessor_list: +(.*)", detail, re.MULTILINE):
        status.phase, status.comment = Phase.QUEUED, f"waiting for job {others[1].strip()[:200]}"


def _members(row: ElementTree.Element) -> Iterator[tuple[str, str]]:
    """Each id, with its task's number."""
    number, tasks = row.findtext("JB_job_number", ""), row.findtext("tasks")
    if not tasks:
        yield number, "1"
    for span in map(_SPAN.fullmatch, tasks.split(",") if tasks else ()):
        if not span:
            raise ClusterError(f"qstat gave the tasks of job {number} as {tasks!r:.100}.")
        indices = range(int(span[1]), int(span[2] or span[1]) + 1, int(span[3] or 1))
        # A larger array is not ours.
        yield from ((f"{number}.{index}", str(index)) for index in indices[: 1 if indices[MAX_TASKS:] else None])


def _parsed(text: str) -> ElementTree.Element:
    try:
        root = ElementTree.fromstring(_NOT_XML.sub("?", text[max(0, text.find("<job_info")) :]))
    except ElementTree.ParseError as error:
        raise ClusterError(f"qstat's reply cannot be read ({error}): {' '.join(text.split())[:300]}") from None
    # Some versions exit 0 when the master is down, and say so in XML.
    if root.tag != "job_info" or root.find("queue_info") is None:
        raise ClusterError(f"qstat failed: {' '.join(''.join(root.itertext()).split())[:300]}")
    return root


def _complaint(reply: Reply) -> str:
    hint = ". Give the cluster a `setup` that reads Grid Engine's settings.sh" * ("SGE_ROOT" in reply.message)
    return (reply.message if reply.stderr or reply.exit_code else "its reply is cut short") + hint


def read_free(reply: Reply, gpus: str) -> list[FreeNode]:
    """From `qstat -xml -F`. A host that is in several queues counts once, with the most that one of them offers."""
    if reply.exit_code:
        raise ClusterError(f"qstat failed: {_complaint(reply)}")
    free: dict[str, FreeNode] = {}
    for queue in _parsed(reply.stdout.decode(errors="replace")).iter("Queue-List"):
        left = {one.get("name"): re.match(r"[0-9]{1,9}", one.text or "") for one in queue.iter("resource")}
        slots, devices = (int(found[0]) if (found := left.get(name)) else 0 for name in ("slots", gpus))
        host = queue.findtext("name", "").partition("@")[2]
        if slots and not queue.findtext("state"):
            free[host] = max(FreeNode(slots, devices, None), free.get(host, FreeNode(0, 0, None)), key=lambda n: n.cpus)
    return list(free.values())
