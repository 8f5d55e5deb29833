from types import SimpleNamespace

import pytest

from support.service import seeded, service


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    shared = SimpleNamespace()
    with service(tmp_path_factory.mktemp("service"), new_generator=lambda: shared.luck()) as shared.client:
        yield shared


@pytest.fixture
def client(shared):
    """One for a file, with the same luck for each test. To count games or do damage, take `own_client`."""
    shared.luck = seeded()
    return shared.client


@pytest.fixture
def own_client(tmp_path):
    with service(tmp_path) as client:
        yield client
