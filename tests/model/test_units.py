import pytest
from hypothesis import given
from hypothesis import strategies as st

from airflow_hpc.model.units import format_clock, format_duration, parse_duration, parse_share, parse_size


@pytest.mark.parametrize(
    ("parse", "text", "value"),
    [
        (parse_duration, 90, 90),
        (parse_duration, "1H 30m", 5400),
        (parse_duration, "1.5 hours", 5400),
        (parse_duration, "10:00", 600),
        (parse_duration, "1:0:0", 3600),
        (parse_duration, "100:00:00", 360_000),
        (parse_duration, "2-12", 216_000),
        (parse_duration, "1-00:30", 88_200),
        (parse_size, "1024", 1024),
        (parse_size, "4gb", 4 * 2**30),
        (parse_size, "512M", 2**29),
        (parse_size, "1.5 GiB", 3 * 2**29),
        (parse_size, "2kw", 16384),
        (parse_share, "10 %", 0.1),
        (parse_share, 0.25, 0.25),
    ],
)
def test_what_is_read(parse, text, value):
    assert parse(text) == value


@pytest.mark.parametrize("parse", [parse_duration, parse_size, parse_share])
@pytest.mark.parametrize("text", ["", "-1", "1,5h", "1h30", "1:2:3:4", "4 gigs", "nan", True, None, "9" * 50])
def test_what_is_refused(parse, text):
    with pytest.raises(ValueError, match="Write it like"):
        parse(text)


def test_a_share_of_one_or_more_needs_its_sign():
    with pytest.raises(ValueError, match="ambiguous"):
        parse_share(5)


@given(st.integers(0, 10**8))
def test_a_clock_reads_back(seconds):
    assert parse_duration(format_clock(seconds)) == seconds


def test_a_duration_is_shown_in_its_two_largest_units():
    assert [format_duration(s) for s in (0, 45, 200, 3600, 187_261)] == ["0s", "45s", "3m20s", "1h", "2d4h"]
