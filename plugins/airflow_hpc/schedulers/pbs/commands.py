"""The shell text that PBS Pro and Torque share."""

import shlex
from collections.abc import Sequence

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


def over_ids(command: str, batch_ids: Sequence[str]) -> list[str]:
    return [f"{command} {shlex.join(chunk)}" for chunk in in_chunks(batch_ids, IDS_PER_COMMAND)]
