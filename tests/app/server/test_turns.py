"""Following games that are played elsewhere, by what one seat would report of them."""

import json
import random
import re
from types import SimpleNamespace

import numpy as np
import pytest

from morpork._server.turns import Follower
from morpork.envs import from_view, new_game
from morpork.envs._ankh_morpork.engine.kinds import Kind
from support.ankh_morpork_position import PRINTED
from support.onlooker import answer, turns_as_seen
from support.service import DOCS, Eager, refusal, service, written_view


def follow(game, seat, steps, *options):
    return SimpleNamespace(**Follower(game, seat, *options).after(steps))


def as_data(option):
    """With nothing but what a program with its own rules would know."""
    return {key: value for key, value in option.items() if key not in ("id", "name", "unusable")}


def follow_board_game(players, seat, seed, check_worlds=False, rules=None):
    """From the deal on, each view comes from the service. Returns what was asked, and of whom."""
    worlds, asked = np.random.default_rng(seed), set()

    def ask(view, steps):
        game = new_game("ankh_morpork", players, rules=rules) if view is None else from_view(view, worlds)
        return follow(game, seat, steps)

    view = None
    for sights, true_view in turns_as_seen(
        new_game("ankh_morpork", players, rules=rules), seat, random.Random(seed)
    ):
        steps = []
        while (reply := ask(view, steps)).options:
            assert not check_worlds or ask(view, steps) == reply
            sight = answer(reply, sights)
            if reply.next == "decide":
                assert (reply.view, reply.legal) == (sight.view, sight.view["legal"])
                view, steps = reply.view, []  # a view that the seat must decide on is a fresh start
            steps.append(as_data(reply.legal[reply.options.index(sight.name if sight else "skip")]))
            if sight and sight.name != "skip":
                asked.add((sight.kind, reply.next))
        assert all(len(sight.options) == 1 for sight in sights)
        start, view, result = view, reply.view, true_view["result"]
        if result is None:
            assert (reply.next, view) == ("turn_over", true_view)
        elif result["reason"] == "personality" and result["winners"] != [seat] and reply.next == "turn_over":
            assert result["personalities"][view["turn"]] in view["players"][view["turn"]]["ruled_out"]
        else:
            veiled = {"result": {"reason": result["reason"]}, "ending": None}
            assert (reply.next, view) == ("game_over", true_view | veiled)
        if result is not None:
            told = follow(from_view(start, worlds), seat, steps, False, result["personalities"])
            assert (told.next, told.view) == ("game_over", true_view)
    return asked


def test_whole_board_games_are_followed_exactly_whatever_world_is_sampled():
    asked = follow_board_game(3, 0, seed=1, check_worlds=True) | follow_board_game(4, 3, seed=11)
    asked |= follow_board_game(2, 1, seed=15)
    from_chance = ["FOG", "SHOW_CARD", "SHOW_HAND", "EXCHANGE_HANDS", "HIDE_PERSONALITY", "NEW_PERSONALITY"]
    from_rivals = ["PLAY", "STOP_SCROLL", "STOP_REMOVAL", "STOP_MOVE", "REVIVE", "GIVE_ALMS", "GIVE_CARDS"]
    assert asked >= {(Kind[name], "chance") for name in from_chance}
    assert asked >= {(Kind[name], "rival") for name in from_rivals}
    assert asked >= {(Kind[name], "decide") for name in ("GIVE_ALMS", "KEEP_CARD", "DISCARD_THEIRS")}


def test_a_game_under_house_rules_is_followed_too():
    changed = {"Groat": {"symbols": "interrupt", "effect": "revive"}, "Gaspode": {"symbols": "$2"}}
    assert follow_board_game(
        3, 1, seed=2, rules={"open_personalities": True, "hand_size": 4, "cards": changed}
    )


@pytest.mark.parametrize(
    ("scenario", "players", "seat"), [("default", 3, 1), ("selfish", 2, 0), ("drill", 1, 0)]
)
def test_whole_adventures_are_followed_exactly(scenario, players, seat):
    rng, worlds = random.Random(0), np.random.default_rng(0)
    game, view, steps = new_game("narrative", players, scenario=scenario), None, []

    def ask():
        start = new_game("narrative", players, scenario=scenario) if view is None else from_view(view, worlds)
        return follow(start, seat, steps)

    while not game.is_terminal:
        goals = [game.view(other)["goal"] for other in range(players)]
        options = game.legal_actions() or [outcome for outcome, _ in game.chance_outcomes()]
        option, true_view = rng.choice(options), game.view(seat)
        if true_view["phase"] != "dealing a goal" or true_view["actor"] == seat:
            reply = ask()
            assert reply.options == [game.action_name(each) for each in options]
            assert reply.view == true_view
            if reply.next == "decide":
                view, steps = reply.view, []
            steps.append(as_data(reply.legal[options.index(option)]))
        game.apply(option)
        if goals[seat] and not game.view(seat)["goal"]:
            steps += [f"player_{n} had the goal: {goal}" for n, goal in enumerate(goals) if n != seat]
    assert (ask().next, ask().view) == ("game_over", game.view(seat))


def turn(client, *steps, **changes):
    return client.post("/v1/turn", json={"view": written_view() | changes, "steps": steps})


def test_any_green_card_out_of_sight_may_be_drawn_and_no_other(client):
    in_sight = {"Groat", *written_view()["hand"]}
    unseen = [name for name, card in PRINTED.items() if card["deck"] == "green" and name not in in_sight]
    reply = turn(client, "play Hex", "draw 3 cards").json()
    assert (reply["next"], reply["options"]) == ("chance", [f"player_1 draws {card}" for card in unseen])
    for card in unseen[::6]:
        assert (
            card in turn(client, "PLAY  hex", "draw 3 cards", f"player_1 draws {card}").json()["view"]["hand"]
        )


def test_a_rival_may_reply_with_any_interrupt_that_it_could_hold(client):
    """Gaspode is in the seat's own hand, and Susan and Igor are brown, so still in the deck."""
    hand = ["Hex", "Gaspode", "Mr Bent", "Captain Carrot", "Mr Gryle"]
    reply = turn(client, "play Mr Gryle", "assassinate player_2's minion in The Shades", hand=hand).json()
    assert (reply["next"], reply["seat"]) == ("rival", 2)
    assert reply["options"] == ["skip", "bring the minion back with Fresh Start Club"]


def test_interrupts_that_the_steps_leave_out_can_be_taken_as_declined(client):
    def assuming(*steps):
        body = {"view": written_view() | {"hand": hand}, "steps": steps, "assume_declined": True}
        return client.post("/v1/turn", json=body).json()

    def money(reply):
        return [player["money"] for player in reply["view"]["players"]]

    hand = ["Hex", "Gaspode", "Mr Bent", "Captain Carrot", "Mr Boggis"]
    steps, start = ["play Mr Boggis", "take $2 from each other player"], money({"view": written_view()})
    reply, sonky = assuming(*steps), "stop the scroll with Wallace Sonky"
    assert (reply["next"], reply["interrupts"]) == ("decide", [f"player_2: {sonky}", f"player_0: {sonky}"])
    assert money(reply) == [start[0] - 2, start[1] + 4, start[2] - 2]
    assert reply["view"] == turn(client, *steps, "skip", "skip", hand=hand).json()["view"]
    assert money(assuming(*steps, f"player_0: {sonky}")) == [start[0], start[1] + 2, start[2] - 2]
    assert money(assuming(*steps, sonky)) == [start[0] - 2, start[1] + 2, start[2]]
    for step in (reply["legal_interrupts"][1], {"kind": "interrupt", "card": "wallace sonky", "seat": 0}):
        assert assuming(*steps, step) == assuming(*steps, f"player_0: {sonky}")
    assert assuming(*steps, "skip")["next"] == "chance"  # it skips the minion, and draws up


@pytest.mark.parametrize(
    ("personalities", "cause"),
    [
        (["Lord Rust", "Lord Vetinari"], "each of the 3 seats"),
        (["Lord Rust", "Lord Vetinari", "Lord Rust"], "a different one"),
        (["Lord Rust", "Chrysoprase", "Lord Selachii"], "do not fit"),
        (["Lord Rust", "Lord Vetinari", "Vimez"], "unknown personality"),
    ],
)
def test_personalities_that_cannot_be_are_refused(client, personalities, cause):
    body = {"view": written_view(), "personalities": personalities}
    assert cause in refusal(client.post("/v1/turn", json=body), 422)


@pytest.mark.parametrize(
    ("card", "place"),
    [
        ("groat", "in the discard pile"),
        ("Mr Bent", "in player_1's hand"),
        ("Hex", "in play"),
        ("Susan", "a brown card"),
    ],
)
def test_a_card_that_cannot_be_drawn_is_said_to_be_where_it_is(client, card, place):
    assert f"is {place}" in refusal(turn(client, "play Hex", "draw 3 cards", f"player_1 draws {card}"), 422)


def test_a_step_that_cannot_come_next_is_named(client):
    assert "steps[1]: unknown option 'draw 4 cards'" in refusal(turn(client, "play Hex", "draw 4 cards"), 422)
    whole_turn = ["play The Royal Mint", "take $5", "player_1 draws Modo"]
    assert turn(client, *whole_turn).json()["next"] == "turn_over"
    assert "steps[3]: the turn is over before 'skip'" in refusal(turn(client, *whole_turn, "skip"), 422)
    assert "either `view` or `opening`" in refusal(client.post("/v1/turn", json={}), 422)
    opening = {"num_players": 2, "seat": 2}
    assert "from 0 to 1" in refusal(client.post("/v1/turn", json={"opening": opening}), 422)


def test_options_are_data_and_a_step_needs_only_the_fields_that_tell_it_apart(client):
    hexing = [{"card": "hex"}, {"kind": "scroll"}]
    modo = next(each for each in turn(client, *hexing).json()["legal"] if each["card"] == "Modo")
    assert as_data(modo) == {"kind": "draw", "player": 1, "card": "Modo"}
    assert "Modo" in turn(client, *hexing, modo).json()["view"]["hand"]
    gamble = ["play CMOT Dibbler", {"kind": "scroll"}]
    hand = ["Hex", "Gaspode", "Mr Bent", "Captain Carrot", "CMOT Dibbler"]
    rolls = [as_data(each) for each in turn(client, *gamble, hand=hand).json()["legal"]]
    assert rolls == [{"kind": "roll", "amount": face} for face in range(1, 13)]
    for steps, cause in [
        ([{"kind": "play"}], "steps[0]: 4 options fit"),
        ([{"kind": "build"}], "steps[0]: no option fits"),
        ([{"crad": "Hex"}], "steps[0].crad"),
        ([7], "steps[0]"),
        ([*hexing, {"kind": "draw", "card": "Groat"}], "Groat is in the discard pile"),
    ]:
        assert cause in refusal(turn(client, *steps), 422)


def test_with_an_agent_a_whole_game_is_followed_and_no_request_is_spent_on_its_decisions(tmp_path):
    """The table is a real game, in which every seat plays as the agent does."""
    table = new_game("ankh_morpork", 3, rules="small-deck")
    agent, own, played = Eager("ankh_morpork", 0), [], []
    request = {"opening": {"num_players": 3, "seat": 1, "rules": "small-deck"}, "steps": []}
    with service(tmp_path, "mine=support.service:Eager") as client:
        for sights, true_view in turns_as_seen(table, 1, random.Random(3), agent):
            own += [sight.name for sight in sights if sight.seat == 1 and len(sight.options) > 1]
            while True:
                reply = client.post("/v1/turn", json=request | {"agent": "mine"}).raise_for_status().json()
                request = reply.get("resume", request)
                for action in reply["played"]:
                    played.append(action["name"])
                    del sights[: [(each.seat, each.name) for each in sights].index((1, action["name"])) + 1]
                if not reply["options"]:
                    break
                assert reply["next"] != "decide"
                sight = answer(SimpleNamespace(**reply), sights)
                request["steps"].append(sight.name if sight else "skip")
            assert true_view["result"] or reply["view"] == true_view
    assert played == own
    assert len(played) > 8


def test_an_agent_stops_where_an_interrupt_was_taken_as_declined(tmp_path):
    view = written_view() | {"hand": ["Hex", "Gaspode", "Mr Bent", "Captain Carrot", "Mr Boggis"]}
    options = {"agent": "mine", "assume_declined": True}
    with service(tmp_path, "mine=support.service:Eager") as client:
        reply = client.post("/v1/turn", json={"view": view, "steps": ["play Mr Boggis"], **options}).json()
        assert [action["name"] for action in reply["played"]] == ["take $2 from each other player"]
        assert (reply["next"], len(reply["interrupts"])) == ("decide", 2)
        reply = client.post("/v1/turn", json=reply["resume"] | options).json()
    assert ([action["kind"] for action in reply["played"]], reply["next"]) == (["place"], "chance")


def test_the_walk_through_in_the_docs(client):
    """Each row gives `next`, `seat`, some of the options, and the step that is then added."""
    page = (DOCS / "serving.md").read_text()
    rows = re.findall(r"^\| `(\w+)` \| (\d|null) \| (.*) \| (?:`(.+)` )?\|$", page, re.MULTILINE)
    assert [row[0] for row in rows].count("turn_over") == 2
    view, steps = written_view(), []
    for expected, seat, options, step in rows:
        reply = client.post("/v1/turn", json={"view": view, "steps": steps}).json()
        assert (reply["next"], reply["seat"]) == (expected, json.loads(seat))
        assert set(re.findall("`(.+?)`", options)) <= set(reply["options"])
        view, steps = (view, [*steps, step]) if step else (reply["view"], [])
