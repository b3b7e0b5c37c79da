"""Globs over the relative names of a job's files."""

from fnmatch import fnmatchcase


def _segments(path: str) -> list[str]:
    return [segment for segment in path.split("/") if segment not in ("", ".")]


def check_glob(pattern: str) -> str:
    if not pattern.strip() or pattern.startswith("/") or ".." in _segments(pattern):
        raise ValueError(f"'{pattern}' is not a path inside the job's working directory.")
    return pattern


def _segment_matches(pattern: str, name: str) -> bool:
    if name.startswith(".") and not pattern.startswith("."):
        return False
    return fnmatchcase(name, pattern.replace("[^", "[!"))


def glob_matches(pattern: str, name: str) -> bool:
    """Whether the file `name`, or a folder above it, matches.

    As in a shell, `*`, `?` and `[…]` match neither a slash nor a leading dot, a `**` between slashes is any
    number of folders, and a pattern that ends in a slash matches only folders.
    """
    if name.startswith(f"{pattern}/") and "[" not in pattern:
        return True  # The common case, a whole folder, which may hold a million files.
    names = _segments(name)
    depths = {0}  # How many of the name's segments the pattern so far can have taken.
    for segment in _segments(pattern):
        if segment == "**":
            for depth, below in enumerate(names):
                if depth in depths and not below.startswith("."):
                    depths.add(depth + 1)
        else:
            depths = {d + 1 for d in depths if d < len(names) and _segment_matches(segment, names[d])}
    if _segments(pattern):
        depths.discard(0)  # `**` can stand for no folder, but a whole pattern has to name something.
    if pattern.endswith("/"):
        depths.discard(len(names))
    return bool(pattern and depths)
