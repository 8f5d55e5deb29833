import json

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings, strategies
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from support.service import PERSON, host, refusal, service, written_view

JSON = {"Content-Type": "application/json"}
FUZZING = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b" " * 256_001, 413, "at most 256,000 bytes"),
        (iter([b" " * 100_000] * 3), 413, "at most 256,000 bytes"),  # chunked
        (b"[" * 17 + b"]" * 17, 400, "nested more than 16 deep"),
        (b"[" * 100_000, 400, "nested more than 16 deep"),
        (json.dumps(dict.fromkeys(range(201))), 400, "at most 200 keys"),
        (b'{"agent": "random", "view": {"seat": 0, "seat": 1}}', 400, "the key 'seat' twice"),
        (b'{"agent": NaN}', 400, "not JSON"),
        (b'{"agent": "\\ud800"}', 400, "not JSON"),
        (b'{"agent": ' + b"9" * 5000 + b"}", 400, "out of range"),
        ('{"agent": "é"}'.encode("latin-1"), 400, "UTF-8"),
        (b'{"agent": 1e999, "view": {}}', 422, "agent: "),
        (b'{"agent": "random"}', 422, "view: is missing"),
        (b'{"agent": "random", "veiw": {}}', 422, "did you mean 'view'?"),
        (b"[]", 422, "body: "),
        (b"", 422, "body: is missing"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_bad_body_is_refused_with_the_cause(client, body, status, cause):
    assert cause in refusal(client.post("/v1/act", content=body, headers=JSON), status)


def test_a_body_may_be_as_an_editor_saves_it(client):
    text = json.dumps({"Agent": "random", "VIEW": written_view()}, indent=2).replace("\n", "\r\n")
    headers = {"Content-Type": "Application/JSON; charset=utf-8"}
    assert client.post("/v1/act", content=text.encode("utf-8-sig"), headers=headers).status_code == 200


@pytest.mark.parametrize("path", ["/v1/health", "/v1/agents", "/", "/v1/games/none"])
def test_head_is_answered_as_get_is(client, path):
    head, get = client.head(path), client.get(path)
    assert (head.status_code, head.headers, head.content) == (get.status_code, get.headers, b"")


@pytest.mark.parametrize("path", ["/", "/page/base.css", "/v1/ankh_morpork/facts", "/openapi.json"])
def test_a_reply_is_compressed_for_a_client_that_asks(client, path):
    plain, packed = client.get(path), client.get(path, headers={"Accept-Encoding": "gzip"})
    assert packed.content == plain.content
    assert packed.num_bytes_downloaded < len(plain.content) / 2


def test_no_reply_names_an_address_that_a_proxy_would_have_to_change(client):
    assert client.get("/v1/agents/", follow_redirects=False).json() == client.get("/v1/agents").json()
    assert client.get("/openapi.json").json()["servers"] == [{"url": "."}]


def test_a_form_cannot_create_a_game(client):
    body = json.dumps({"seats": [PERSON, PERSON]})
    reply = client.post("/v1/games", content=body, headers={"Content-Type": "text/plain"})
    assert "Content-Type: application/json" in refusal(reply, 415)


def test_only_the_servers_own_names_are_answered(tmp_path):
    with service(tmp_path, hosts={"localhost", "[::1]"}) as client:
        for name in ("localhost:8000", "LOCALHOST", "[::1]:8000"):
            assert client.get("/v1/health", headers={"Host": name}).status_code == 200
        for name in ("rebound.test", "localhost.rebound.test:8000", "", "[::1"):
            assert "does not answer to the host" in refusal(
                client.get("/v1/health", headers={"Host": name}), 400
            )


@pytest.mark.parametrize("origins", [[], ["http://localhost:5173"]])
def test_only_named_origins_may_read_replies(tmp_path, origins):
    asking = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization,content-type,idempotency-key",
    }
    with service(tmp_path, origins=origins) as client:
        for origin in ("http://localhost:5173", "http://localhost:5174"):
            replies = [
                client.options("/v1/games", headers={"Origin": origin, **asking}),
                client.post("/v1/games", content="{", headers={"Origin": origin, **JSON}),
            ]
            allowed = {reply.headers.get("Access-Control-Allow-Origin") for reply in replies}
            assert allowed == {origin if origin in origins else None}
            assert (replies[0].status_code == 200) == (origin in origins)


def test_the_page_is_served_under_a_strict_policy_and_nothing_beside_it(client):
    front = client.get("/")
    assert front.headers["Content-Type"].startswith("text/html")
    assert "default-src 'self'" in front.headers["Content-Security-Policy"]
    assert "unsafe" not in front.headers["Content-Security-Policy"]
    assert client.get("/page/index.html").text == front.text
    for path in ("/page/..%2Fstore.py", "/page/%2E%2E", "/page/%00", "/docs", "/redoc"):
        assert client.get(path).status_code == 404


def test_a_fault_is_logged_by_its_place_and_not_by_its_message(client, monkeypatch, caplog):
    secret = "Lord Rust"

    def fail(*arguments):
        raise KeyError(secret)

    monkeypatch.setattr("morpork._server.application.board_game_facts", fail)
    assert secret not in refusal(client.get("/v1/ankh_morpork/facts"), 500)
    assert "KeyError" in caplog.text
    assert "in fail" in caplog.text
    assert secret not in caplog.text


def test_schemathesis_finds_no_server_error(tmp_path):
    statuses = set()
    with service(tmp_path, hosts=None) as client:
        (ann,) = host(client, PERSON, "eager")
        api = schemathesis.openapi.from_asgi("/openapi.json", client.app)
        operations = [result.ok() for result in api.get_all_operations()]
        for operation in sorted(operations, key=lambda each: each.method == "delete"):
            modes = schemathesis.GenerationMode if operation.body else [schemathesis.GenerationMode.POSITIVE]

            @given(strategies.one_of([operation.as_strategy(generation_mode=mode) for mode in modes]))
            @settings(FUZZING, max_examples=8 if operation.body else 1)
            def call(case):
                if case.path_parameters:
                    case.path_parameters["id"] = ann.id
                headers = {"Authorization": f"Bearer {ann.token}"}
                statuses.add(case.call_and_validate(headers=headers, checks=CHECKS).status_code)

            call()
    assert statuses >= {200, 204, 409, 422}
