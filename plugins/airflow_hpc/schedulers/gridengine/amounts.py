"""Times and sizes, as Grid Engine writes them."""

import math
import re

WALLTIMES = ("h_rt", "s_rt")
MEMORIES = ("h_vmem", "mem_free", "m_mem_free", "virtual_free", "h_rss", "h_data", "mem", "s_vmem", "s_rss", "s_data")
"""The names under which sites have their users ask for memory."""
_FIGURE = r"(\d{1,15}(?:\.\d*)?)"
_SIZE = re.compile(rf"{_FIGURE}([kKmMgGtT]?)", re.ASCII)
_TIME = re.compile(rf"(?:{_FIGURE}?:{_FIGURE}?:)?{_FIGURE}?", re.ASCII)


def read_time(text: str) -> int | None:
    """Seconds, or hours:minutes:seconds, of which any may be left out."""
    if not text or not (found := _TIME.fullmatch(text)):
        return None
    return math.ceil(sum(float(part or 0) * unit for part, unit in zip(found.groups(), (3600, 60, 1), strict=True)))


def write_time(seconds: float) -> str:
    minutes, rest = divmod(math.ceil(round(seconds, 3)), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def read_size(text: str) -> int | None:
    """A capital letter counts in 1024s, and a small one in 1000s."""
    if not (found := _SIZE.fullmatch(text)):
        return None
    power = " kmgt".index(found[2].lower() or " ")
    return math.ceil(float(found[1]) * math.pow(1024 if found[2].isupper() else 1000, power))


def write_size(size: float) -> str:
    return f"{math.ceil(round(size / 2**20, 3))}M"
