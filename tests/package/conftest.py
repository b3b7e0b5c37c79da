from functools import cache

import pytest

from tests.support.installation import Installation


@pytest.fixture(scope="package")
def install(tmp_path_factory):
    return cache(lambda way: Installation(tmp_path_factory.mktemp(way), way))
