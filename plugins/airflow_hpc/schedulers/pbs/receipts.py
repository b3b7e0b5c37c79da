"""Reading the reply of `qsub`, of PBS Pro or of Torque."""

import re

from airflow_hpc.model.evidence import Answer, Receipt, Reply

# A server on a port of its own has the port in its name.
_ID_LINE = re.compile(rb"^(\d+(?:\[\])?\.(?=[\w.-]*[A-Za-z])[\w.-]+(?::\d+)?)\r?\n", re.MULTILINE)
_ID_WITHOUT_SERVER = re.compile(rb"(\d+(?:\[\])?)\r?\n")
_TIMED_OUT_OR_KILLED = frozenset({124, *range(129, 144)})
_FAILED = re.compile(r"qsub: (submit error|cannot connect)")
# These go on to quote the request, which can hold any of the words below.
_BAD_REQUEST = re.compile(r"directive error|unknown resource|illegal attribute or resource value")
_UNREACHABLE = re.compile(
    r"^.*(cannot connect|could ?n.t connect|unable to communicate|no default server|shutting down).*",
    re.MULTILINE,
)
_DROPPED = re.compile(
    r"timed? ?out|end of file|premature end|connection (reset|closed)|broken pipe|protocol (error|failure)"
    r"|request protocol|communication failure|socket|internal (server )?error|system error|error \(.*\) submitting"
    r"|background qsub|failed to save job|error (saving|opening|writing|moving) file|establish connection"
)
_FULL_OR_CLOSED = re.compile(
    r"maximum number of jobs|would exceed|queue is not enabled|ghost_queue|too busy"
    r"|connection table full|no free connections|possible transient failure"
)


def read_receipt(reply: Reply) -> Receipt:
    # A number alone is an id only when nothing else was printed: banners have numbers too.
    alone = _ID_WITHOUT_SERVER.fullmatch(reply.stdout)
    ids = {alone[1]} if alone else set(_ID_LINE.findall(reply.stdout))
    if reply.exit_code == 0 and len(ids) == 1:
        return Receipt(Answer.ACCEPTED, ids.pop().decode())
    said = (reply.stderr + b"\n" + reply.stdout).decode(errors="replace").lower()
    # With DEBUG=true, vTorque's vsub loses the exit status of qsub.
    failed = reply.exit_code > 0 or (reply.exit_code == 0 and _FAILED.search(said))
    if ids or not failed or reply.exit_code in _TIMED_OUT_OR_KILLED or not said.strip():
        return Receipt(Answer.DOUBTFUL, message=reply.message)
    return Receipt(_answer(said), message=reply.message)


def _answer(said: str) -> Answer:
    if _BAD_REQUEST.search(said):
        return Answer.REJECTED
    # qsub connects once, before it sends anything, and the lines above this complaint only say why it could not.
    complaint = said.partition("qsub:")[2]
    if complaint.startswith(" cannot connect"):
        said = complaint
    # A site's own submit command may connect again after a drop.
    if _DROPPED.search(_UNREACHABLE.sub("", said)):
        return Answer.DOUBTFUL
    if _UNREACHABLE.search(said):
        return Answer.DOWN
    return Answer.BUSY if _FULL_OR_CLOSED.search(said) else Answer.REJECTED
