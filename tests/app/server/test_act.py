import json
import random
from contextlib import suppress

import numpy as np
import pytest

from morpork import agents, evaluation
from morpork._server.models.requests import Budget
from morpork._server.roster import Bot, Roster
from morpork.common import InputError
from morpork.envs import Record, from_view, narrative_v0
from support.damage import real_views
from support.service import refusal, service, written_view

REASONS = ("values", "value_errors", "plan")


def act(client, agent="random", view=None, **more):
    return client.post("/v1/act", json={"agent": agent, "view": view or written_view(), **more})


def test_a_hand_written_view_gets_a_legal_move(client):
    # Of that hand, only Gaspode is an interrupt.
    plays = {f"play {card}" for card in ("Hex", "Mr Bent", "Captain Carrot", "The Royal Mint")}
    replies = [act(client, " Random ").json() for _ in range(50)]
    assert {reply["action"]["name"] for reply in replies} == plays
    assert replies[0] | {"action": None} == dict.fromkeys(
        ["action", "probabilities", "win_estimate", "beliefs", *REASONS]
    )


def test_a_users_agent_gets_the_view_in_full_and_its_opinions_are_passed_on(tmp_path):
    with service(tmp_path, "Mine = support.service:Opinionated") as client:
        assert act(client, "mine").json() == {
            "action": {"id": 8, "name": "play Captain Carrot", "kind": "play", "card": "Captain Carrot"},
            **dict.fromkeys(REASONS),
            "probabilities": {"8": 1.0},
            "win_estimate": 85 / 101,
            "beliefs": [{"Lord Vetinari": 1.0}] * 3,
        }


@pytest.mark.parametrize(("agent", "more"), [("champion", {}), ("expert", {"budget": {"milliseconds": 10}})])
def test_the_trained_agents_give_their_opinions(tmp_path, agent, more):
    with service(tmp_path, agent) as client:
        advice = act(client, agent, **more).json()
    assert len(advice["probabilities"]) == 4
    assert sum(advice["probabilities"].values()) == pytest.approx(1)
    assert advice["probabilities"][str(advice["action"]["id"])] > 0
    assert 0 < advice["win_estimate"] < 1
    assert [seat["Lord Vetinari"] for seat in advice["beliefs"]] == [0, 1, 0]


@pytest.mark.parametrize("agent", ["champion", "heuristic"])
def test_a_game_is_advised_on_as_its_view_is_whatever_it_hides(agent):
    expected = agents.advise(agents.load(agent, seed=0), written_view())
    for seed in range(3):
        game = from_view(written_view(), np.random.default_rng(seed))
        assert agents.advise(agents.load(agent, seed=0), game) == expected
    with pytest.raises(InputError, match="no seat has anything to decide"):
        agents.advise(agents.load(agent), Record().game)


def test_a_search_gives_its_reasons_when_asked(tmp_path):
    with service(tmp_path, "expert") as client:
        plain, explained = (act(client, "expert", explain=each).json() for each in (False, True))
    assert [plain[key] for key in REASONS] == [None] * 3
    assert explained["values"].keys() == explained["value_errors"].keys() == explained["probabilities"].keys()
    assert all(0 <= value <= 1 for value in explained["values"].values())
    assert explained["values"][str(explained["action"]["id"])] == max(explained["values"].values())
    assert all("kind" in action for action in explained["plan"])


def test_narrative_advice_is_that_of_the_python_function_and_reads_no_file(client):
    def advice(**body):
        return client.post("/v1/narrative/advice", json=body)

    expected = json.loads(json.dumps(evaluation.advise("drill", narrativium=2)))
    assert advice(scenario="Drill", narrativium=2).json() == expected
    table = {
        "objective": "finale",
        "ease": -1,
        "injuries": {"0.speed": "barred"},
        "tracks": {"0.wits": 1},
        "dead": [1],
    }
    assert advice(scenario="clock", **table).json() == evaluation.advise("clock", **table)
    assert "unknown scenario" in refusal(advice(scenario="configs/scenarios/drill.toml"), 422)
    assert "one of a scenario, a view and a record" in refusal(advice(), 422)
    record = Record("narrative", scenario="drill")
    record.resolve_chance(np.random.default_rng(0))
    assert (
        advice(record=record.to_json()).json() == advice(view=record.game.view(0)).raise_for_status().json()
    )
    assert "JSON object" in refusal(advice(record="game.json"), 422)
    assert "2000" in refusal(advice(scenario="drill", playouts=2001), 422)


def test_a_budget_reaches_the_search():
    expert = Roster(["mine=Expert"]).find("ankh_morpork", "mine")
    assert expert.may_be_slow
    assert expert.within(Budget(milliseconds=700)).load()._seconds == 0.7


def test_a_narrative_view_gets_a_legal_move(client):
    env = narrative_v0.env()
    env.reset(seed=0)
    view = env.unwrapped.view("player_0")
    assert act(client, view=view).json()["action"] in view["legal"]
    assert "scenario" in refusal(act(client, view=view | {"scenario": "configs/scenarios/drill.toml"}), 422)
    assert "unknown agent 'eager'" in refusal(act(client, "eager", view), 422)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"deck": 84}, "deck is 84, but the hands and the piles leave 85"),
        ({"turn": 2}, "seat 1 has nothing to decide"),
        ({"game": "chess"}, "unknown game 'chess'"),
        ({"game": ["narrative"]}, "unknown game"),
        ({"personality": "Lord Vetinary"}, "did you mean 'Lord Vetinari'?"),
        ({"deck": 10**400}, "deck"),
    ],
)
def test_an_impossible_view_is_refused_with_the_cause(client, change, cause):
    assert cause in refusal(act(client, view=written_view() | change), 422)


@pytest.mark.parametrize(("game", "agent"), [("ankh_morpork", "eager"), ("narrative", "random")])
def test_damaged_views_are_played_or_refused(client, game, agent):
    rng, statuses = random.Random(0), set()
    for _ in range(50):
        view = real_views(game).damaged(rng)
        for route, body in (("act", {"agent": agent, "view": view}), ("turn", {"view": view})):
            with suppress(RecursionError):  # too deep to write down
                content, headers = json.dumps(body), {"Content-Type": "application/json"}
                statuses.add(client.post(f"/v1/{route}", content=content, headers=headers).status_code)
    assert statuses - {400, 413} == {200, 422}


@pytest.mark.parametrize("agent", ["heuristic", "support.service:Bot", "random()", "."])
def test_a_request_can_name_only_what_the_server_was_started_with(client, agent):
    agents_of = {"ankh_morpork": ["random", "eager"], "narrative": ["random"]}
    assert client.get("/v1/agents").json() == agents_of
    assert "unknown agent" in refusal(act(client, agent), 422)
    seats = [{"name": "Ann"}, {"agent": agent}]
    assert "unknown agent" in refusal(client.post("/v1/games", json={"seats": seats}), 422)


def test_by_default_every_built_in_agent_is_offered_but_those_of_unbounded_time():
    offered = {(bot.game, bot.name) for bot in Roster().bots}
    built_in = {(game, name) for game in ("ankh_morpork", "narrative") for name in agents.names(game)}
    assert built_in - offered == {
        *(("ankh_morpork", name) for name in ("ismcts", "champion-1", "champion-2", "bluffer")),
        *(("narrative", name) for name in ("optimal", "tuned")),
    }


def test_a_narrative_leaver_is_replaced_by_a_bot_that_needs_no_pytorch():
    assert [Roster().stand_in(game).name for game in ("ankh_morpork", "narrative")] == ["hard", "heuristic"]


def test_an_agent_is_offered_for_the_games_that_it_plays():
    assert Roster(["Eager", "shy=threshold(bar=0.9)"]).bots == [
        Bot("ankh_morpork", "eager", "eager"),
        Bot("narrative", "shy", "threshold(bar=0.9)"),
    ]


@pytest.mark.parametrize(
    ("offers", "cause"),
    [
        (["eagre"], "did you mean 'eager'"),
        (["threshold(bar=0.9)"], "NAME=PATH"),
        (["mine=nowhere/run"], "no such run folder"),
        (["eager", "EAGER=random"], "two agents are called"),
        (["eager", "eager"], "two agents are called"),
    ],
)
def test_a_bad_offer_is_refused_at_the_start(offers, cause):
    with pytest.raises(InputError, match=cause):
        Roster(offers)


def test_a_budget_is_bounded_and_only_for_searches(client):
    assert "less than or equal to 5000" in refusal(act(client, budget={"milliseconds": 5001}), 422)
    assert "'random' takes no budget" in refusal(act(client, budget={"milliseconds": 5}), 422)


def test_the_facts_are_those_of_the_box(client):
    facts = client.get("/v1/ankh_morpork/facts").json()
    assert [len(facts[key]) for key in ("cards", "areas", "personalities", "events")] == [101, 12, 7, 12]
    hex_card = next(card for card in facts["cards"] if card["name"] == "Hex")
    assert hex_card == {
        "name": "Hex",
        "deck": "green",
        "symbols": ["scroll", "build"],
        "effect": "Draw 3 cards.",
        "against_you": None,
        "scroll": "draw",
        "amount": 3,
    }
    boggis = next(card for card in facts["cards"] if card["name"] == "Mr Boggis")
    assert boggis["against_you"] == "{who} takes $2 from you, and from each other player."
    hippo = facts["areas"][5]
    assert (hippo["name"], hippo["cost"], hippo["river"], hippo["neighbours"]) == (
        "The Hippo",
        12,
        False,
        [4, 5, 7],
    )
    goals = {each["name"]: each["goals"] for each in facts["personalities"]}
    assert list(goals["Chrysoprase"]) == ["3", "4"]
    assert "11 areas" in goals["Lord Vetinari"]["2"]["text"]
    assert {name: (each["3"]["measure"], each["3"]["needed"]) for name, each in goals.items()} == {
        "Lord Vetinari": ("occupied", 10),
        **dict.fromkeys(["Lord Selachii", "Lord Rust", "Lord de Worde"], ("controlled", 5)),
        "Dragon King of Arms": ("trouble", 8),
        "Chrysoprase": ("worth", 50),
        "Commander Vimes": ("deck", 0),
    }
    for bridge in facts["map"]["bridges"]:
        assert bridge.keys() == {"between", "from", "to"}
        assert bridge["between"][1] in facts["areas"][bridge["between"][0] - 1]["neighbours"]
