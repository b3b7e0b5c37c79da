"""The names that a job's files get in results. A cluster takes any bytes, while JSON and stores take short text."""

import hashlib
import re

_LONGEST_SEGMENT_BYTES = 255
_LONGEST_NAME_BYTES = 700  # An S3 key has at most 1,024, and the run's folder comes first.
_KEPT_AT_EACH_END_BYTES = 100
_READS_AS_AN_ESCAPE = re.compile(r"\\(?=x(?:5c|[89a-f][0-9a-f]))")
# No route of the page takes a line break, and some S3 stores take a backslash for a slash.
_UNSAFE_IN_A_STORE = re.compile(r"[\x00-\x1f\\]|\^(?=5[CE]|[01][0-9A-F])")


def printable(path: str) -> str:
    """A byte that is not UTF-8 becomes `\\xff`. No two paths get the same name."""
    if path.isascii() and "\\" not in path:
        return path
    escaped = _READS_AS_AN_ESCAPE.sub(r"\\x5c", path).encode(errors="surrogateescape").decode(errors="backslashreplace")
    return _with_short_segments(escaped)


def storable(name: str) -> str:
    """Where the file of a `printable` name goes. A line break becomes `^0A`."""
    if _UNSAFE_IN_A_STORE.search(name):
        name = _with_short_segments(_UNSAFE_IN_A_STORE.sub(lambda found: f"^{ord(found[0]):02X}", name))
    return _at_most(name, _LONGEST_NAME_BYTES)


def _with_short_segments(name: str) -> str:
    return "/".join(_at_most(segment, _LONGEST_SEGMENT_BYTES) for segment in name.split("/"))


def _at_most(name: str, limit: int) -> str:
    encoded = name.encode()
    if len(encoded) <= limit:
        return name
    start, end = encoded[:_KEPT_AT_EACH_END_BYTES], encoded[-_KEPT_AT_EACH_END_BYTES:]
    return b"~".join([start, hashlib.sha256(encoded).hexdigest()[:32].encode(), end]).decode(errors="ignore")
