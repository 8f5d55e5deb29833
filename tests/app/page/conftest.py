"""A server and a Chromium for each file. Playwright's event loop must not outlast the page's tests."""

import json
import re

import pytest
from playwright.sync_api import expect

from support.browser import DESK, Visitor, chromium, seeded_server

BOTS = ["easy=eager", "medium=support.browser:Opinionated", "idle=support.service:Bot", "random"]

expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with seeded_server(tmp_path_factory.mktemp("page"), BOTS, patience=0) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(server, browser):
    """Gives a tab of a new profile, or another tab `beside` one. Rivals' moves are shown only at a `pace`."""
    visitors = []

    def arrive(beside=None, pace="off", **device):
        if beside:
            profile = beside.page.context
        else:
            stored = [{"name": "morpork.settings.v1", "value": json.dumps({"pace": pace, "level": "easy"})}]
            storage = {"origins": [{"origin": server.url, "localStorage": stored}]}
            profile = browser.new_context(**DESK | device, storage_state=storage)
        visitors.append(Visitor(profile, server.url))
        return visitors[-1]

    server.reseed(0)
    yield arrive
    for profile in {visitor.page.context for visitor in visitors}:
        profile.close()
    # Chromium reports each refused request, which some tests bring about.
    errors = [error for visitor in visitors for error in visitor.errors]
    assert [error for error in errors if not re.search("status of 4(01|09|22)|ERR_FAILED", error)] == []
