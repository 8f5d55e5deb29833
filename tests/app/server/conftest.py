import pytest

from support.service import service


@pytest.fixture
def client(tmp_path):
    with service(tmp_path) as client:
        yield client
