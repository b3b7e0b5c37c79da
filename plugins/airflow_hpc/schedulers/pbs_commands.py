"""The shell text that PBS Pro and Torque share, and the reading of `qsub`'s reply."""

import re
import shlex
from collections.abc import Sequence

from airflow_hpc.model.evidence import Answer, Receipt, Reply
from airflow_hpc.model.states import Action
from airflow_hpc.schedulers.base import in_chunks

IDS_PER_COMMAND = 1000
NAMES_PER_COMMAND = 200

# `ask COMMAND...` tries three times, a second apart, while the fault is of a kind that passes. PBS Pro
# answers "internal error" to a signal that is sent just as a job starts. Only the last complaint is kept.
ASK = """\
ask() {
  for try in 1 2 3; do
    { said=$(TZ=UTC "$@" 2>&1 >&3 3>&-); code=$?; } 3>&1
    case $said in
      *"No free connections"*) break ;;
      *"annot connect"*|*"ouldn't connect"*|*"End of File"*|*"Premature end"*|*"onnection reset"*) ;;
      *"rotocol "[Ee]"rror"*|*"Protocol failure"*|*"ommunication failure"*|*"too busy"*) ;;
      *"nternal error"*|*"nternal server error"*) ;;
      *) break ;;
    esac
    [ "$try" = 3 ] || sleep 1
  done
  [ -z "$said" ] || printf '%s\\n' "$said" >&2
  return "$code"
}
"""

# `show_selected` gives the words of `$ids` to the dialect's `show`, a chunk at a time. It never calls it
# with none, which would list every job on the server. A job may have gone since it was selected.
SHOW_SELECTED = f"""\
show_selected() {{
  set -f
  printf '%s\\n' $ids |
  awk '/^[0-9]/ {{ printf "%s%s", $0, ++n % {IDS_PER_COMMAND} ? " " : "\\n" }} END {{ print "" }}' |
  while read -r chunk; do
    [ -z "$chunk" ] || show $chunk </dev/null || case $? in 35|153) ;; *) exit 1 ;; esac
  done
}}
"""

CONTROLS = {
    Action.HOLD: "qhold",
    Action.RELEASE: "qrls",
    # Only operators may send `suspend` and `resume`.
    Action.SUSPEND: "qsig -s SIGSTOP",
    Action.RESUME: "qsig -s SIGCONT",
    Action.CANCEL: "qdel",
}

_ID_LINE = re.compile(rb"^(\d+(?:\[\])?\.(?=[\w.-]*[A-Za-z])[\w.-]+)\r?\n", re.MULTILINE)
_ID_WITHOUT_SERVER = re.compile(rb"(\d+(?:\[\])?)\r?\n")
_TIMED_OUT_OR_KILLED = frozenset({124, *range(129, 144)})
_UNREACHABLE = re.compile(
    r"^.*(cannot connect|could ?n.t connect|unable to communicate|no default server|shutting down).*",
    re.MULTILINE,
)
_DROPPED = re.compile(
    r"timed? ?out|end of file|premature end|connection (reset|closed)|broken pipe|protocol (error|failure)"
    r"|communication failure|socket|internal (server )?error|system error|error \d+ submitting"
)
_FULL_OR_CLOSED = re.compile(r"maximum number of jobs|would exceed|queue is not enabled|too busy")


def over_ids(functions: str, command: str, batch_ids: Sequence[str]) -> list[str]:
    return [f"{functions}{command} {shlex.join(chunk)}" for chunk in in_chunks(batch_ids, IDS_PER_COMMAND)]


def member_id(array_id: str, index: int) -> str:
    return array_id.replace("[]", f"[{index}]", 1)


def read_receipt(reply: Reply) -> Receipt:
    # A number alone is an id only when nothing else was printed: banners have numbers too.
    alone = _ID_WITHOUT_SERVER.fullmatch(reply.stdout)
    ids = {alone[1]} if alone else set(_ID_LINE.findall(reply.stdout))
    if reply.exit_code == 0 and len(ids) == 1:
        return Receipt(Answer.ACCEPTED, ids.pop().decode())
    said = (reply.stderr + b"\n" + reply.stdout).decode(errors="replace").lower()
    if ids or reply.exit_code <= 0 or reply.exit_code in _TIMED_OUT_OR_KILLED or not said.strip():
        return Receipt(Answer.DOUBTFUL, message=reply.message)
    return Receipt(_answer(said), message=reply.message)


def _answer(said: str) -> Answer:
    # Torque connects again after a drop, so "cannot connect" settles it only when no drop came before.
    if _DROPPED.search(_UNREACHABLE.sub("", said)):
        return Answer.DOUBTFUL
    if _UNREACHABLE.search(said):
        return Answer.DOWN
    return Answer.BUSY if _FULL_OR_CLOSED.search(said) else Answer.REJECTED
