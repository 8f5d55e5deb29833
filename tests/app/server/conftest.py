import pytest

from support.service import service


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """Shared by a file's tests. One that counts games or damages the database takes `own_client`."""
    with service(tmp_path_factory.mktemp("service")) as client:
        yield client


@pytest.fixture
def own_client(tmp_path):
    with service(tmp_path) as client:
        yield client
