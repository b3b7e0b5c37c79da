import pytest

from airflow_hpc.engine.store import ResultFolder
from airflow_hpc.model.errors import InputError


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("s4://results", "Protocol not known: s4"),
        ("gs://results", "install gcsfs"),
        ("s3://me:hush@results", "password"),
    ],
)
def test_a_store_that_cannot_be_used_names_the_option(url, message):
    with pytest.raises(InputError, match=rf"\[hpc\] results_url.*{message}") as error:
        ResultFolder(url)
    assert "hush" not in str(error.value)
