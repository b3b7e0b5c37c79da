import sys

import pytest
from rich.console import Console

from airflow_hpc.cli import output

HEADER = ["Job", "Params", "Time"]


@pytest.mark.parametrize("cell", ["N=1", "[red]text[/red] :smile:", "名前=値", "", "two\nlines"])
def test_a_table_is_laid_out_as_rich_does_it(capsys, cell):
    output.print_table(HEADER, [["a-0", cell, None], ["a-10", "N=2", 5]])
    ours = capsys.readouterr().out
    Console(width=10_000).print(output._folding_table(HEADER, [["a-0", cell, ""], ["a-10", "N=2", "5"]]))
    assert [line.rstrip() for line in ours.splitlines()] == [
        line.rstrip() for line in capsys.readouterr().out.splitlines()
    ]
    assert cell.partition("\n")[0] in ours


def test_a_row_that_is_wider_than_the_terminal_is_folded(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "30")
    monkeypatch.setenv("TTY_COMPATIBLE", "0")
    output.print_table(HEADER, [["a-0", "x" * 50, "1s"]])
    shown = capsys.readouterr().out
    assert (shown.count("x"), max(map(len, shown.splitlines()))) == (50, 30)
