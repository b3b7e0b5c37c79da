import pytest

from tests.support.programs import require
from tests.support.s3 import S3


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    require("weed")
    store = S3(tmp_path_factory.mktemp("s3"))
    with pytest.MonkeyPatch.context() as patch:
        for name, value in store.env.items():
            patch.setenv(name, value)
        with store:
            yield store
