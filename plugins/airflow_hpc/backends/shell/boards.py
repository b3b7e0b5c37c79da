"""The files through which a pool's workers learn of their jobs. Each is replaced whole.

A set's directory has a queue for each shape of its jobs, with a line `TOKEN WALLTIME` for each. A pool's has `board`:

    board SERIAL IDLE_TIMEOUT ABANDONED_AFTER
    keep ALLOCATION                                                                   * is every one
    drain ALLOCATION
    queue FILE SET PRIORITY NODES CPUS RANKS GPUS MEGABYTES WALLTIME DIRECTORY        0 cpus are all of a node's
    warn FILE SECONDS                                                                 of a queue with a checkpoint

Workers outlive an upgrade, so a later release may add kinds of line, and must keep these.
"""

import math
from collections import defaultdict
from dataclasses import astuple
from shlex import quote

from airflow_hpc.backends.shell.layout import write_command
from airflow_hpc.model.board import Board, Queue
from airflow_hpc.model.tokens import new_token


def _file_name(queue: Queue) -> str:
    if not queue.on_board:
        return "queue"
    return f"queue.{queue.set_id}." + "-".join(str(int(figure)) for figure in astuple(queue.shape))


def _queue_line(queue: Queue) -> str:
    shape = queue.shape
    figures = (shape.nodes, 0 if shape.exclusive else shape.cpus, shape.ranks, shape.gpus, shape.memory_mb)
    words = (_file_name(queue), queue.set_id, queue.priority, *figures, shape.walltime_s, queue.directory)
    return " ".join(["queue", *map(str, words)])


def board_text(board: Board) -> str:
    lines = [f"board {new_token()} {math.ceil(board.idle_timeout)} {math.ceil(board.abandoned_after)}"]
    lines += [*(f"keep {token}" for token in board.keep), *(f"drain {token}" for token in board.drain)]
    lines += [f"warn {_file_name(one)} {one.warn_before}" for one in board.queues if one.warn_before is not None]
    return "\n".join([*lines, *map(_queue_line, board.queues), ""])


def post_commands(board: Board) -> dict[str, str]:
    """By directory. The queues come before the board that names them."""
    files: dict[str, dict[str, str]] = defaultdict(lambda: defaultdict(str))
    for queue in board.queues:
        lines = (f"{job.token} {job.attempt.walltime_limit_s or 0}\n" for job in queue.jobs)
        files[queue.directory][_file_name(queue)] += "".join(lines)
    for directory in board.directories:
        files[directory]["board"] = board_text(board)
    return {directory: _replace_command(directory, texts) for directory, texts in files.items()}


def _replace_command(directory: str, texts: dict[str, str]) -> str:
    steps = (f"{write_command('partial.$$', text)} && mv -f partial.$$ {name}" for name, text in texts.items())
    return f"cd {quote(directory)} && {{ {' && '.join(steps)} || {{ rm -f partial.$$; false; }}; }}"
