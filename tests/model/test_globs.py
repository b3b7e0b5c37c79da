import subprocess

import pytest

from airflow_hpc.model.globs import check_glob, glob_matches

NAMES = [
    "a.csv",
    "b.CSV",
    ".a.csv",
    "out/a.csv",
    "out/.keep",
    "out/deep/c.csv",
    ".git/d.csv",
    "x y/1.log",
    "[z",
]
PATTERNS = [
    *("*", "*.csv", ".*.csv", "?.csv", "[ab].*", "[!a].*", "[^a].*", "./a.csv", "a.csv/", "[z", "x*/*"),
    *("out", "out/", "out/*", "out/**", "*/", "*/*.csv", "**", "**/*.csv", "**/deep", "**/**/c.csv", "o**v"),
]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_matches_what_bash_would_copy(pattern, tmp_path):
    for name in NAMES:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    script = 'for path in $1; do [ -e "$path" ] && find "$path" -type f; done'
    found = subprocess.run(["bash", "-O", "globstar", "-c", script, "-", pattern], cwd=tmp_path, capture_output=True)
    expected = {line.removeprefix("./") for line in found.stdout.decode().splitlines()}
    assert {name for name in NAMES if glob_matches(pattern, name)} == expected


def test_many_double_stars_do_not_backtrack():
    assert not glob_matches("**/" * 50 + "b", "a/" * 50 + "c")


@pytest.mark.parametrize("pattern", ["", " ", "/tmp/a", "../a", "a/../../b"])
def test_a_glob_stays_inside_the_directory(pattern):
    with pytest.raises(ValueError, match="inside"):
        check_glob(pattern)
