import pytest

from airflow_hpc.config.sweep_table import read_sweep_table
from airflow_hpc.model.errors import InputError


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "points.csv").write_bytes(text.encode())
        return read_sweep_table(tmp_path / "points.csv")

    return read


@pytest.mark.parametrize(
    "text",
    [
        "N,MODE\n1,a b\n2,é\n",
        "\ufeffN,MODE\r\n1,a b\r\n2,é",
        "N;MODE\r1;a b\r2;é\r",
        "sep=;\nN;MODE;;\n1;a b;;\n;;;\n2;é;;\n",
        '\n"N"\t"MODE"\n"1"\t"a b"\nN\tMODE\n"2"\t"é"\n',
        ",N, MODE \n,1, a b \n,2, é\n",
    ],
)
def test_a_table_reads_alike_however_it_was_saved(read, text):
    assert read(text) == [{"N": 1, "MODE": "a b"}, {"N": 2, "MODE": "é"}]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "2.5", "1e-3"], [1, 2.5, 0.001]),
        (["1", "V", "2"], [1, 2]),
        (["TRUE", "false"], [True, False]),
        (["007", "12"], ["007", "12"]),
        (["1", "x"], ["1", "x"]),
        (['"0,1"', '"0,1,2,3"'], ["0,1", "0,1,2,3"]),
        (['"64,64,64"', "8"], ["64,64,64", "8"]),
        (['"a, ""b""\nc"'], ['a, "b"\nc']),
    ],
)
def test_a_column_has_one_kind(read, cells, values):
    assert repr([row["V"] for row in read("\n".join(["V", *cells]))]) == repr(values)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("N\n", 1, "a row of names"),
        ("My sweep\nN,M\n1,2", 2, "more values than line 1"),
        ("N\nC\nN\nO", 3, "the column's name"),
        ("N,N\n1,2", 1, "given twice"),
        ("1,2\n3,4", 1, "cannot name"),
        ("PATH\n/bin", 1, "changes how programs start"),
        ("N,M\n1,2\n3", 3, "no value for M"),
        ("N;M\n1;2\n1;2,5", 3, "several ways"),
        ("N;M\n1;1.000", 2, "several ways"),
        ('N\n"1,000,000"', 2, "several ways"),
        ("N\n1\n#DIV/0!", 3, "spreadsheet's error"),
        ("N\n1 000", 2, "several ways"),
        ('N\n"a', 2, "not valid CSV"),
        ("N\na\n" + "x" * 10_001, 3, "longer than 10,000"),
        ("N\n" + "1\n" * 200_000, 100_002, "limit of 100,000 rows"),
        ("," * 1000 + "N\n1", 1, "limit of 200 columns"),
    ],
    ids=lambda value: repr(value)[:25],
)
def test_what_is_refused(read, text, line, words):
    with pytest.raises(InputError, match=rf"points\.csv:{line}: .*{words}"):
        read(text)


def test_a_word_among_numbers_gets_a_warning(load, read):
    read("V\n1\nabout 2")
    assert "V has numbers and also 'about 2'" in load("name: a\ncommand: run\nsweep: points.csv").warnings[0]


def test_an_experiment_takes_its_points_from_the_table(load, read):
    read("V\n3.9\n3.10")
    definition = load("name: a\ncommand: run\nsweep: points.csv")
    assert definition.experiment.points() == [{"V": 3.9}, {"V": 3.1}]
    assert "3.10 is a number" in definition.warnings[0]


def test_a_hash_that_reads_as_a_number_gets_a_warning(load):
    [warning] = load("name: a\ncommand: run\nparams: {COMMIT: 1234e56, STEPS: 1e6}").warnings
    assert "1234e56 is a number" in warning
