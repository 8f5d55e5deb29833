import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from morpork import agents, training
from morpork._server import advice
from morpork._server.roster import adviser
from morpork.envs import Record, from_view
from morpork.envs.internal import SeatIds, ask_one
from support.runs import TINY
from support.service import PERSON, Blabbing, Player, host, refusal, service

ROUTES = [
    ("GET", ""),
    ("DELETE", ""),
    ("DELETE", "/replacements"),
    *(("POST", f"/{name}") for name in ("actions", "players", "replacements", "spectators")),
]
ROUTES += [("GET", f"/{name}") for name in ("hint", "beliefs", "review", "review/decisions", "record")]


@pytest.mark.parametrize(
    ("seats", "options"),
    [
        ([PERSON, "eager", PERSON, "random"], {}),
        (["eager", "random"], {}),
        (["eager", PERSON], {"rules": "Open-Personalities"}),
        (["random", PERSON], {"game": "Narrative"}),
        (
            [PERSON],
            {"game": "narrative", "scenario": {"version": 1, "base": "drill", "scenes_per_session": 3}},
        ),
    ],
)
def test_any_mix_plays_to_an_end_that_its_record_replays_to(client, seats, options):
    players = host(client, *seats, **options)
    assert len(players) == max(seats.count(PERSON), 1)
    while not all(states := [player.play()["view"]["result"] for player in players]):
        pass
    replayed = Record.from_json(players[0].send("GET", "/record").json())
    last = players[0].state()
    assert last["view"] == replayed.game.view(last["seat"])
    assert last["log"] == replayed.log(last["seat"])
    assert players[0].send("GET", "/review").json()["result"] == states[0]
    assert refusal(players[0].submit(0, last["decision"]), 409) == "the game is over"


def test_the_review_shows_what_each_bot_thought_in_its_latest_turn(tmp_path):
    with service(tmp_path, "mine=support.service:Opinionated") as client:
        (ann,) = host(client, PERSON, "mine")
        result = ann.play()["view"]["result"]
        turns = ann.send("GET", "/review").json()["turns"]
    assert [(turn["turn"], turn["seat"]) for turn in turns] == [(n + 1, n % 2) for n in range(len(turns))]
    assert turns[0]["bots"] == [None, None]
    for own, following in zip(turns[1::2], turns[2::2], strict=False):
        beliefs = [{own["personalities"][1]: 1.0}] * 2
        assert own["bots"] == [None, {"beliefs": beliefs, "win_estimate": own["view"]["deck"] / 101}]
        assert following["bots"] == own["bots"]
    assert turns[-1]["personalities"] == result["personalities"]
    assert not {"hand", "personality", "pending"} & turns[1]["view"].keys()


def test_a_bot_that_moves_in_batches_is_asked_for_its_thoughts_afterwards(tmp_path):
    with service(tmp_path, "champion") as client:
        (watcher,) = host(client, "champion", "champion", rules="small-deck")
        turns, record = (watcher.send("GET", path).json() for path in ("/review", "/record"))
    first = next(game for game, _ in Record.from_json(record).positions() if game.to_move == 0)
    thoughts = agents.advise(agents.load("champion"), first.view(0))
    assert turns["turns"][0]["bots"] == [{key: thoughts[key] for key in ("beliefs", "win_estimate")}, None]


def test_the_review_of_an_adventure_has_a_turn_for_each_scene(client):
    (ann,) = host(client, PERSON, game="narrative", scenario="drill")
    ann.play()
    turns = ann.send("GET", "/review").json()["turns"]
    assert [turn["turn"] for turn in turns] == list(range(1, 11))
    # While the adventurer's three points last, each scene begins with a choice.
    assert [turn["view"]["scenes_played"] for turn in turns[:3]] == [0, 1, 2]


def test_hints_and_beliefs_are_for_the_asking_seat(client):
    ann, bob = host(client, PERSON, PERSON)
    hint = ann.send("GET", "/hint").json()
    assert hint["action"] in ann.state()["view"]["legal"]
    assert hint["values"].keys() == {str(action["id"]) for action in ann.state()["view"]["legal"]}
    in_another_world = from_view(ann.state()["view"], np.random.default_rng(1))
    assert hint == json.loads(json.dumps(advice.hint(adviser("ankh_morpork"), in_another_world)))
    assert "stale" in refusal(ann.send("GET", "/hint", params={"decision": 1}), 409)
    assert "nothing to decide" in refusal(bob.send("GET", "/hint"), 409)
    for seat, player in enumerate([ann, bob]):
        own, beliefs = player.state()["view"]["personality"], player.send("GET", "/beliefs").json()["beliefs"]
        assert (beliefs[seat][own], beliefs[1 - seat][own]) == (1, 0)
        assert sum(chance > 0 for chance in beliefs[1 - seat].values()) == 5  # six are in a game of two

    (alone,) = host(client, PERSON, game="narrative", scenario="solo")
    assert alone.send("GET", "/hint").json()["action"] in alone.state()["view"]["legal"]
    assert "only the board game" in refusal(alone.send("GET", "/beliefs"), 409)


def test_a_stale_repeated_early_or_illegal_submission_changes_nothing(client):
    ann, bob = host(client, PERSON, PERSON)
    first = ann.state()["view"]["legal"][0]["id"]
    state, bobs = ann.submit(first, 0).json(), bob.state()
    legal = state["view"]["legal"][0]["id"]
    assert "next decision is number 1" in refusal(ann.submit(first, 0), 409)
    assert "stale" in refusal(ann.submit(legal, 0), 409)
    assert "stale" in refusal(ann.submit(legal, 2), 409)
    assert "nothing to decide" in refusal(bob.submit(legal, 0), 409)
    assert "the legal ones are" in refusal(ann.submit(first, 1), 422)
    assert "the legal ones are" in refusal(ann.submit(-(10**30), 1), 422)
    assert "action" in refusal(ann.submit(str(legal), 1), 422)
    move = {"action": legal, "decision": 1}
    assert "log_from" in refusal(ann.send("POST", "/actions?log_from=-1", json=move), 422)
    assert (ann.state(), bob.state()) == (state, bobs)


def test_of_submissions_that_arrive_at_once_one_is_taken(tmp_path):
    with service(tmp_path) as client, service(tmp_path) as second_server, ThreadPoolExecutor(8) as threads:
        (ann,) = host(client, PERSON, "eager")
        twin = Player(second_server, ann.id, ann.token)
        for decision in range(10):
            action = ann.state()["view"]["legal"][0]["id"]
            sent = [threads.submit(each.submit, action, decision) for each in [ann, twin] * 4]
            taken, *refused = sorted((each.result() for each in sent), key=lambda reply: reply.status_code)
            assert [reply.status_code for reply in refused] == [409] * 7
            assert taken.json() == ann.state() == twin.state()
            assert taken.json()["decision"] == decision + 1


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_a_wrong_token_gets_nothing_not_even_whether_the_game_exists(client, method, path):
    (ann,), (other,) = host(client, "eager", "eager"), host(client, PERSON, "eager")
    wrong = [(ann.id, other.token), (ann.id, ann.token[:-1]), (ann.id, ann.id), ("0" * 16, ann.token)]
    replies = [Player(client, *each).send(method, path, json={"action": "junk"}) for each in wrong]
    replies.append(client.request(method, f"/v1/games/{ann.id}{path}"))
    assert len({(reply.status_code, reply.text, str(reply.headers)) for reply in replies}) == 1
    assert replies[0].status_code == 401
    assert ann.state()["view"]["result"]


def test_the_database_holds_no_token_and_is_private(own_client, tmp_path):
    (ann,) = host(own_client, PERSON, "eager")
    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert ann.id.encode() in stored
    assert ann.token.encode() not in stored
    assert {file.stat().st_mode & 0o077 for file in tmp_path.iterdir()} == {0}


@pytest.mark.parametrize(
    ("request_body", "cause"),
    [
        ({"seats": [PERSON]}, "from 2 to 4"),
        ({"seats": [PERSON] * 5}, "at most 4"),
        ({"seats": [PERSON, {}]}, "seats[1]: a seat needs"),
        ({"seats": [PERSON, {"name": "x" * 41}]}, "at most 40 characters"),
        ({"seats": [PERSON, {"name": "\x1b[2J"}]}, "printable"),
        ({"seats": [PERSON] * 2, "rules": "configs/rulesets/no-events.toml"}, "unknown ruleset"),
        ({"seats": [PERSON] * 2, "rules": {"hand_size": 0}}, "hand_size"),
        ({"seats": [PERSON] * 2, "seed": -1}, "seed"),
        ({"seats": [PERSON] * 2, "stand_in": "hard"}, "unknown agent"),
        ({"seats": [PERSON] * 2, "personalities": ["Lord Rust"] * 2}, "only one seat"),
        ({"seats": [PERSON] * 2, "scenario": "drill"}, "unknown option of ankh_morpork 'scenario'"),
        (
            {"seats": [PERSON], "game": "narrative", "scenario": "configs/scenarios/drill.toml"},
            "unknown scenario",
        ),
        (
            {"seats": [PERSON], "game": "narrative", "scenario": {"base": "configs/scenarios/drill.toml"}},
            "base",
        ),
    ],
)
def test_a_bad_game_is_refused_with_the_cause(client, request_body, cause):
    assert cause in refusal(client.post("/v1/games", json=request_body), 422)


def test_house_rules_reach_the_game_its_facts_and_its_record_across_a_restart(tmp_path):
    rules = {
        "hand_size": 3,
        "events": ["Fog"],
        "areas": {"the hippo": {"cost": {"2": 1}}},
        "goals": {"trouble": 5},
    }
    with service(tmp_path) as client:
        (ann,) = host(client, PERSON, "eager", rules=rules)
    with service(tmp_path) as ann.client:
        view, post = ann.state()["view"], ann.client.post
        facts = post("/v1/ankh_morpork/facts", json={"rules": view["rules"], "num_players": 2}).json()
        assert post("/v1/act", json={"agent": "eager", "view": view}).json()["action"] in view["legal"]
        assert "rules" in refusal(
            post("/v1/act", json={"agent": "eager", "view": view | {"rules": "a.toml"}}), 422
        )
        ann.play()
        assert ann.send("GET", "/record").json()["options"]["rules"] == view["rules"]
        assert ann.client.get("/v1/ankh_morpork/facts?rules=no-events").json()["events"] == []
        assert refusal(ann.client.get("/v1/ankh_morpork/facts?rules=configs/rulesets/no-events.toml"), 422)
    assert (len(view["hand"]), facts["areas"][5]["cost"], len(facts["events"])) == (3, 1, 1)
    assert facts["personalities"][4]["goals"]["2"]["needed"] == 5


def test_an_agent_that_remembers_has_seen_each_of_its_decisions_also_after_a_restart(tmp_path):
    offer = "counter=support.service:Counting"
    with service(tmp_path, offer) as client:
        (ann,) = host(client, "counter", PERSON)
        view = ann.play(8)["view"]
        assert "from its start" in refusal(
            client.post("/v1/act", json={"agent": "counter", "view": view}), 422
        )
    with service(tmp_path, offer) as ann.client:
        ann.play()
        record = Record.from_json(ann.send("GET", "/record").json())
    own = [(game.legal_actions(), action) for game, action in record.positions() if game.to_move == 0]
    assert [action for _, action in own] == [legal[seen % len(legal)] for seen, (legal, _) in enumerate(own)]


@pytest.mark.parametrize("network", ["Gru", "Peeking"])
def test_a_users_network_plays_as_it_does_in_python_also_across_a_restart(tmp_path, network):
    """One remembers, and the other looks ahead and is told the rules."""
    changes = {"decisions": 1024, "num_players": 2, "network": {"class": f"support.networks:{network}"}}
    training.train(TINY | changes, tmp_path / "run")
    source = f"{tmp_path / 'run'}(temperature=0)"
    with service(tmp_path, f"mine={source}") as client:
        (ann,) = host(client, "mine", PERSON, rules={"starting_money": 20})
        reply = client.post("/v1/act", json={"agent": "mine", "view": ann.play(6)["view"]})
        assert reply.status_code == (422 if network == "Gru" else 200)
    with service(tmp_path, f"mine={source}") as ann.client:
        ann.play()
        record = Record.from_json(ann.send("GET", "/record").json())
    agent, ids = agents.load(source), SeatIds()
    own = [(game, action) for game, action in record.positions() if game.to_move == 0]
    assert [action for _, action in own] == [ask_one(agent, game, ids) for game, _ in own]


def test_a_name_comes_back_as_it_was_given(client):
    name = "<b>Zoë</b> '); --"
    (player,) = host(client, {"name": f" {name} "}, {"agent": "EAGER"}, {"agent": "random", "name": "Nobby"})
    assert player.state()["seats"] == [
        {"name": name, "agent": None},
        {"name": "eager", "agent": "eager"},
        {"name": "Nobby", "agent": "random"},
    ]


def test_a_bot_that_fails_changes_nothing_and_its_words_go_nowhere(tmp_path, monkeypatch, caplog):
    with service(tmp_path, "blab=support.service:Blabbing") as client:
        (ann,) = host(client, PERSON, "blab")
        monkeypatch.setattr(Blabbing, "is_broken", True)
        state = ann.state()
        while (reply := ann.submit(state["view"]["legal"][0]["id"], state["decision"])).is_success:
            state = reply.json()
        assert refusal(reply, 502) == "the agent 'blab' failed to move, and nothing was changed"
        assert ann.state() == state
        monkeypatch.undo()
        assert ann.play(5)["decision"] == state["decision"] + 5
    assert "'blab' failed with ValueError" in caplog.text
    assert "hold ['" not in caplog.text


def test_a_move_that_cannot_be_stored_is_not_made(own_client, tmp_path):
    (ann,) = host(own_client, PERSON, "eager")
    state = ann.state()
    with closing(sqlite3.connect(tmp_path / "games.sqlite3")) as database:
        database.execute("CREATE TRIGGER failing AFTER UPDATE ON games BEGIN DELETE FROM nowhere; END")
    assert "nothing was changed" in refusal(ann.submit(state["view"]["legal"][0]["id"], 0), 503)
    assert ann.state() == state
