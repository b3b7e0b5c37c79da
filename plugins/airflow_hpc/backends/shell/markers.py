"""Reading the wrapper's markers and the submit command's receipts, and taking claims ourselves."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from shlex import quote

from airflow_hpc.backends.base import Lines, Tokens
from airflow_hpc.backends.shell.layout import MARKER
from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.evidence import Claim, Exit, Heartbeat, Interruption, Markers, Reply

_LINE = re.compile(rb"^[^/\n]+/attempts/(\w+)/([\w.]+):(.*)$", re.MULTILINE)
_CLAIM = re.compile(r"(\S+) (\w+) (\d{1,10}) (\S*) \.", re.ASCII)
_HEARTBEAT = re.compile(r"(\d{1,9}) (\d{1,9}) (\d{1,18}) ([01]) \.", re.ASCII)
_EXIT = re.compile(rf"(\d{{1,3}}) ({'|'.join(Interruption)}) (\d{{1,10}}) \.", re.ASCII)
_TIMES = re.compile(r"(?<!\S)(\d{1,9})m ?(\d{1,2}(?:[.,]\d+)?)s(?!\S)", re.ASCII)
_BATCH_ID = re.compile(r"\d[\w.\[\]@-]*", re.ASCII)
_FENCED = "void ."
"""What we write into a claim that we have taken ourselves."""


@dataclass
class Readings:
    markers: dict[str, Markers] = field(default_factory=dict)
    receipts: dict[str, Reply | None] = field(default_factory=dict)
    """By the allocation's token. `None` while the submit command has not ended."""


_LISTERS = """\
claimed() {
    if [ -s "$d/$t/claim" ]; then echo "$d/$t/claim $d/$t/heartbeat $d/$t/exit $d/$t/restarted"
    else echo "$d/$t/fenced"; fi
}
markers() { d=$1; shift; for t; do [ ! -e "$d/$t/claim" ] || claimed; done; }
ended() { d=$1; shift; for t; do [ ! -s "$d/$t/exit" ] || claimed; done; }
in_order() { d=$1; shift; for t; do [ -e "$d/$t/claim" ] || break; claimed; done; }
receipts() { d=$1; shift; for t; do echo "$d/$t/receipt $d/$t/receipt.out $d/$t/receipt.err"; done; }"""
"""A full disk still takes a link, so `fenced` is how whoever took an empty claim says that nothing will run."""


def read_command(tokens: Tokens, allocations: Tokens) -> str:
    """Prints every marker of `tokens` and every receipt of `allocations`. Fails if a work_root is out of reach."""
    return _listing_command(markers=tokens.items(), receipts=allocations.items())


def glance_command(running: Tokens, lines: Lines) -> str:
    """It looks no further into a line than its first free claim."""
    return _listing_command(ended=running.items(), in_order=lines)


def _listing_command(**by_lister: Iterable[tuple[str, Sequence[str]]]) -> str:
    listings: dict[str, list[str]] = defaultdict(list)
    for lister, wanted in by_lister.items():
        for directory, names in wanted:
            work_root, folder = posixpath.split(directory)
            listings[work_root].append(f"{lister} {folder}/attempts {' '.join(names)}")
    lines = [_LISTERS]
    for work_root, listing in listings.items():
        lines += [f"cd {quote(work_root)} || exit", "{", *listing, "} | LC_ALL=C xargs grep -as '' /dev/null"]
    return "\n".join([*lines, "true"])


def fence_command(tokens: Tokens) -> str:
    """Takes each claim that is still free, so that the attempt can never start, then prints the markers."""
    lines = [
        'fence() { d=$1; shift; (cd "$d" && echo "$@" | xargs mkdir) 2>/dev/null; for t; do',
        # Without its directory there is no wrapper that could start.
        f'    [ -d "$d" ] || {{ echo "$d/$t/claim:{_FENCED}"; continue; }}',
        f'    set -C; {{ {{ echo "{_FENCED}" || ln -s ../../{MARKER} "$d/$t/fenced"; }} >"$d/$t/claim"; }} 2>/dev/null',
        "    set +C",
        # A claim that stays empty is from a wrapper that could not write it, and so ran nothing.
        f'    [ -s "$d/$t/claim" ] || [ -z "$(find "$d/$t/claim" -mmin +10)" ] || echo "{_FENCED}" >>"$d/$t/claim"',
        "done; }",
    ]
    for directory, names in tokens.items():
        work_root, folder = posixpath.split(directory)
        lines += [f"cd {quote(work_root)} || exit", f"fence {folder}/attempts {' '.join(names)}"]
    return "\n".join([*lines, read_command(tokens, {})])


def read_markers(reply: Reply) -> Readings:
    if reply.exit_code:
        raise ClusterError(f"Cannot read the jobs' directories: {reply.message}")
    attempts: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for token, name, line in _LINE.findall(reply.stdout):
        attempts[token.decode()][name.decode()].append(line.decode(errors="replace"))
    readings = Readings()
    for token, files in attempts.items():
        if "receipt" in files:
            readings.receipts[token] = _receipt(files)
        if claim := Claim(fenced=True) if "fenced" in files else _claim(files["claim"]):
            readings.markers[token] = Markers(claim, _heartbeat(files), _exit(files), "restarted" in files)
    return readings


def _matches(pattern: re.Pattern[str], lines: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return (found.groups() for line in lines if (found := pattern.fullmatch(line)))


def _claim(lines: Sequence[str]) -> Claim | None:
    for batch_id, allocation, at, host in _matches(_CLAIM, lines):
        return Claim(False, batch_id if _BATCH_ID.fullmatch(batch_id) else None, allocation, int(at), host)
    return Claim(fenced=True) if _FENCED in lines else None


def _heartbeat(files: Mapping[str, list[str]]) -> Heartbeat | None:
    for count, elapsed, output_bytes, paused in _matches(_HEARTBEAT, files["heartbeat"]):
        return Heartbeat(int(count), int(elapsed), int(output_bytes), paused == "1")
    return None


def _exit(files: Mapping[str, list[str]]) -> Exit | None:
    for code, interruption, at in _matches(_EXIT, files["exit"]):
        before, after = _children_cpu(files["claim"]), _children_cpu(files["exit"])
        cpu_s = None if before is None or after is None else round(after - before)
        return Exit(int(code), Interruption(interruption), int(at), cpu_s)
    return None


def _children_cpu(lines: Sequence[str]) -> float | None:
    """`times` prints the shell's user and system time, then its children's."""
    times = [int(m) * 60 + float(s.replace(",", ".")) for line in lines for m, s in _TIMES.findall(line)]
    return sum(times[2:]) if len(times) == 4 else None


def _receipt(files: Mapping[str, list[str]]) -> Reply | None:
    ended = re.fullmatch(r"(\d{1,3}) \.", files["receipt"][-1])
    out, err = ("".join(f"{line}\n" for line in files[name]).encode() for name in ("receipt.out", "receipt.err"))
    return Reply(int(ended[1]), out, err) if ended else None
