import csv
import io

import pytest

from airflow_hpc.model.tables import csv_text


def cells(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.mark.parametrize("formula", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1"])
def test_formulas_become_text(formula):
    assert cells(csv_text([formula], [[formula]])) == [[f"'{formula}"]] * 2


def test_numbers_stay_numbers_and_none_is_empty():
    assert csv_text("abcd", [[-3, -1.5e-07, "-4.2", None]]) == "a,b,c,d\n-3,-1.5e-07,-4.2,\n"


def test_separators_stay_inside_their_cell():
    row = ['a,"b"', "c\nd", "e\r=f"]
    assert cells(csv_text("xyz", [row]))[1:] == [row]
