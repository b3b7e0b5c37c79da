"""Durations and sizes, as people and schedulers write them."""

import re
from typing import Annotated

from pydantic import BeforeValidator, Field, ValidationInfo, WithJsonSchema

from airflow_hpc.model.base import is_stored

_NUMBER = r"\d{1,18}(?:\.\d+)?"
_CLOCK = re.compile(r"(?:(\d{1,6})-)?(\d{1,9}(?::\d{1,9}){0,2}(?:\.\d+)?)")
_DURATION_PART = re.compile(rf"({_NUMBER})\s*([a-z]+)\s*")
_SECONDS_IN = {
    name: seconds
    for names, seconds in [
        ("ms", 0.001),
        ("s sec secs second seconds", 1),
        ("m min mins minute minutes", 60),
        ("h hr hrs hour hours", 3600),
        ("d day days", 86400),
    ]
    for name in names.split()
}
_SIZE = re.compile(rf"({_NUMBER})\s*(?:([kmgtp])i?)?([bw]?)")
_BYTES_IN_WORD = 8
# Beyond what any text gives, so that a value which has been read once can be read again.
_MOST_SECONDS, _MOST_BYTES = 1e25, 10**35


def parse_duration(value: object) -> float:
    """Seconds, from `90`, `1h30m`, `MM:SS`, `H:M:S` or `D-H:M:S`."""
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < _MOST_SECONDS:
        return float(value)
    text = str(value).strip().lower()
    if clock := _CLOCK.fullmatch(text):
        days, parts = clock[1], [float(part) for part in clock[2].split(":")]
        if days:
            parts += [0] * (3 - len(parts))
        return int(days or 0) * 86400 + sum(part * 60.0**power for power, part in enumerate(reversed(parts)))
    words = _DURATION_PART.findall(text[:100])
    if words and not _DURATION_PART.sub("", text) and all(unit in _SECONDS_IN for _, unit in words):
        return sum(float(number) * _SECONDS_IN[unit] for number, unit in words)
    raise ValueError(f"'{value}' is not a duration. Write it like 90s, 1h30m or 01:30:00.")


def parse_size(value: object) -> int:
    """Bytes, from `4gb`, `512M` or `1.5 GiB`. As in every scheduler, a kilobyte has 1024 bytes."""
    if isinstance(value, int) and not isinstance(value, bool) and 0 <= value < _MOST_BYTES:
        return value
    size = _SIZE.fullmatch(str(value).strip().lower())
    if not size:
        raise ValueError(f"'{value}' is not a size. Write it like 512MB or 4GB.")
    scale = 1024 ** (" kmgtp".index(size[2] or " ")) * (_BYTES_IN_WORD if size[3] == "w" else 1)
    return int((float(size[1]) if "." in size[1] else int(size[1])) * scale)


def parse_share(value: object) -> float:
    """A fraction, from `10%` or `0.1`."""
    if isinstance(value, float) and 0 <= value < 1:
        return float(value)
    share = re.fullmatch(rf"({_NUMBER})\s*(%?)", str(value).strip())
    if not share:
        raise ValueError(f"'{value}' is not a share. Write it like 10%.")
    if not share[2] and float(share[1]) >= 1:
        raise ValueError(f"'{value}' is ambiguous. Write {share[1]}% if you mean a percentage.")
    return float(share[1]) / (100 if share[2] else 1)


def _share(value: object, info: ValidationInfo) -> float:
    if not is_stored(info):
        return parse_share(value)
    # Release 0.1.0 stored a metric's tolerance as text.
    number, sign, _ = str(value).partition("%")
    return float(number) / (100 if sign else 1)


def format_clock(seconds: float) -> str:
    minutes, second = divmod(round(seconds), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{second:02}"


def format_duration(seconds: float) -> str:
    """The two largest units: `45s`, `3m20s`, `2d4h`."""
    whole = round(seconds)
    parts = [(whole // 86400, "d"), (whole // 3600 % 24, "h"), (whole // 60 % 60, "m"), (whole % 60, "s")]
    first = next((position for position, (count, _) in enumerate(parts) if count), 3)
    return "".join(f"{count}{unit}" for count, unit in parts[first : first + 2] if count) or "0s"


def format_size(size: float) -> str:
    power = min(max(int(size).bit_length() - 1, 0) // 10, 4)
    return f"{size / 1024**power:.4g} {('bytes', 'KiB', 'MiB', 'GiB', 'TiB')[power]}"


_TEXT_OR_NUMBER = WithJsonSchema({"type": ["string", "number"]})
Duration = Annotated[float, BeforeValidator(parse_duration), _TEXT_OR_NUMBER]
PositiveDuration = Annotated[float, Field(gt=0), BeforeValidator(parse_duration), _TEXT_OR_NUMBER]
Size = Annotated[int, BeforeValidator(parse_size), _TEXT_OR_NUMBER]
Share = Annotated[float, BeforeValidator(_share), _TEXT_OR_NUMBER]
