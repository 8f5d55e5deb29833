"""Hosted games that start from a record, or with a seed or personalities."""

import pytest

from support.script import Script
from support.service import PERSON, host, refusal, seeded, service


def told(state):
    return state["set_up"], [entry["kind"] for entry in state["log"]].count("set_up")


def test_a_game_goes_on_from_a_record_and_all_are_told(client):
    script = Script([["Groat"], ["Hex"]], starting_money=20).do("play Groat")
    record = script.record.to_json()
    ann, bob = host(client, PERSON, {"name": "Bob"}, record=record)
    assert [each.state()["view"] for each in (ann, bob)] == [script.game.view(seat) for seat in (0, 1)]
    assert bob.state()["log"][:-1] == script.record.log(1)
    assert [told(each.state()) for each in (ann, bob, ann.spectator())] == [(["record"], 1)] * 3
    assert ann.do("place a minion in Dimwell")["decision"] == 2
    assert told(host(client, PERSON, PERSON)[0].state()) == ([], 0)


def test_a_record_must_be_unfinished_and_fit_the_request(client):
    finished = host(client, "eager", "eager")[0].send("GET", "/record").json()
    cut = finished | {"steps": finished["steps"][:40], "result": None}
    for changes, cause in [
        ({"record": finished}, "the game is over"),
        ({"record": cut | {"steps": ["play Groat"]}}, "record: step 1"),
        ({"seats": [PERSON] * 3}, "the record has 2, not 3"),
        ({"game": "narrative"}, "the record is of ankh_morpork"),
        ({"rules": "no-vimes"}, "a record has its own"),
    ]:
        body = {"seats": [PERSON] * 2, "record": cut} | changes
        assert cause in refusal(client.post("/v1/games", json=body), 422)


@pytest.mark.parametrize("game", ["ankh_morpork", "narrative"])
def test_with_a_seed_the_same_moves_give_the_same_game_also_across_a_restart(tmp_path, game):
    with service(tmp_path) as client:
        first, second, other = (host(client, PERSON, "random", game=game, seed=n)[0] for n in (0, 0, 1))
        expected = first.play(30)
        assert other.play(30)["log"] != expected["log"]
        second.play(12)
    with service(tmp_path, new_generator=seeded(1)) as second.client:
        assert second.play(18) == expected | {"id": second.id}
    assert told(expected) == (["seed"], 1)


def test_personalities_can_be_chosen(client):
    ann, bob = host(client, PERSON, PERSON, personalities=[None, "lord rust"])
    assert bob.state()["view"]["personality"] == "Lord Rust"
    assert told(ann.state()) == (["personalities"], 1)
    assert told(host(client, PERSON, PERSON, personalities=[None, None])[0].state()) == ([], 0)
