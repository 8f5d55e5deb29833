"""Replies are not checked as they are sent, so these tests hold real ones to /openapi.json."""

import jsonschema_rs
import pytest

from support.service import PERSON, host, written_view


def subschemas(schema):
    """Each place where the description gives a value's type."""
    yield schema
    parts = [*schema.get("properties", {}).values(), *schema.get("anyOf", []), *schema.get("prefixItems", [])]
    parts += [schema[key] for key in ("items", "additionalProperties") if isinstance(schema.get(key), dict)]
    for part in parts:
        yield from subschemas(part)


def test_every_value_has_a_type(client):
    for name, model in client.get("/openapi.json").json()["components"]["schemas"].items():
        for schema in subschemas(model):
            assert schema.keys() & {"type", "$ref", "anyOf"}, (name, schema)
            if schema.get("type") == "object":
                assert "properties" in schema or isinstance(schema.get("additionalProperties"), dict), name
            assert schema.get("additionalProperties") is not True, name


@pytest.fixture
def check(client):
    description = client.get("/openapi.json").json()
    for model in description["components"]["schemas"].values():
        model.setdefault("additionalProperties", False)  # so that a field that is not described fails too

    def check(route, reply):
        responses = description["paths"][f"/v1{route}"][reply.request.method.lower()]["responses"]
        schema = responses[str(reply.status_code)]["content"]["application/json"]["schema"]
        jsonschema_rs.Draft202012Validator(schema | {"components": description["components"]}).validate(
            reply.json()
        )
        return reply.json()

    return check


@pytest.mark.parametrize(
    "options", [{}, {"rules": {"open_personalities": True, "hand_size": {"2": 6}}}, {"game": "narrative"}]
)
def test_a_games_replies_are_as_described(client, check, options):
    (ann,) = host(client, PERSON, "random", **options)
    while not (view := check("/games/{id}", ann.send("GET", params={"log_from": 10**6}))["view"])["result"]:
        last = view
        ann.play(15)
    check("/act", client.post("/v1/act", json={"agent": "random", "view": last}))
    check("/turn", client.post("/v1/turn", json={"view": last, "assume_declined": True}))
    check("/games/{id}", ann.send("GET"))
    for name in ("review", "record"):
        check(f"/games/{{id}}/{name}", ann.send("GET", f"/{name}"))


def test_the_other_replies_are_as_described(client, check):
    for route in ("/health", "/agents", "/ankh_morpork/rulesets", "/ankh_morpork/facts"):
        check(route, client.get(f"/v1{route}"))
    check("/turn", client.post("/v1/turn", json={"view": written_view(), "steps": ["play Hex"]}))
    check("/turn", client.post("/v1/turn", json={"view": written_view(), "agent": "eager"}))
    ann, bob = host(client, PERSON, PERSON, seed=0)
    ann.send("DELETE")
    check("/games/{id}/replacements", bob.send("DELETE", "/replacements"))
    check("/turn", client.post("/v1/turn", json={"opening": {"num_players": 2, "seat": 0}}))
