"""Actions, decisions and the log as data."""

import re
from collections import Counter

import numpy as np
import pytest

from morpork.envs import Record
from morpork.envs._ankh_morpork.cards import PRINTED_CARDS
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.steps import DEFINITIONS
from morpork.envs._ankh_morpork.entries import ENTRY_KINDS
from morpork.envs._ankh_morpork.fields import fields_of, plain_step
from morpork.envs._ankh_morpork.vocabulary import AREAS, CARDS
from morpork.envs._ankh_morpork.writing.moves import ACTION_KINDS
from morpork.envs._ankh_morpork.writing.obstacles import REASONS, obstacle
from morpork.envs.internal import rules_of, states_of
from support.ankh_morpork_position import Position
from support.records import decisions
from support.script import Script
from support.service import DOCS

CARD = re.compile(rf"\b({'|'.join(map(re.escape, sorted(CARDS, key=len, reverse=True)))})(?!\w)")


@pytest.fixture(scope="module")
def games():
    """Random ones, each with the view and the game at each of its decisions."""
    played = []
    for seed in range(9):
        record = Record(num_players=2 + seed % 3, rules={"starting_money": 30} if seed % 2 else None)
        views = [
            (game.view(game.to_move), game.clone())
            for game in decisions(record, np.random.default_rng(seed))
            if not game.is_terminal
        ]
        played.append((record, views))
    return played


def table_of(view):
    table = Counter()
    for area in view["areas"]:
        for owner, count in [
            *enumerate(area["minions"]),
            ("troll", area["trolls"]),
            ("demon", area["demons"]),
        ]:
            table["piece", area["name"], owner] = count
        table["building", area["name"], area["building"]] = area["building"] is not None
        table["trouble", area["name"]], table["retired", area["name"]] = area["trouble"], area["retired"]
    for seat, player in enumerate(view["players"]):
        table["money", seat], table["hand", seat] = player["money"], player["hand_size"]
    return table


def test_a_logs_changes_add_up_to_the_table(games):
    for record, _ in games:
        table = Counter()
        for change in (change for entry in record.log() for change in entry.get("changes", [])):
            *key, amount = change.values()
            table[tuple(key)] += amount
            assert table[tuple(key)] >= 0
        assert table == table_of(record.game.view(0))


def test_the_pieces_can_be_followed_from_each_entrys_own_fields(games):
    for record, _ in games:
        for entry in record.log():
            moved, kind, where = Counter(), entry["kind"], (entry.get("area"), entry.get("owner"))
            moved[where] += (kind in ("place", "arrive")) - (kind in ("lift", "move", "swap"))
            if kind in ("move", "swap"):
                moved[entry["to"], entry["owner"]] += 1
            if kind == "swap":
                moved[entry["to"], entry["other_owner"]] -= 1
                moved[entry["area"], entry["other_owner"]] += 1
            told = {
                (each["area"], each["owner"]): each["amount"]
                for each in entry.get("changes", [])
                if each["kind"] == "piece"
            }
            if entry["turn"] and kind not in (
                "remove",
                "arrive",
            ):  # several of these share one list of changes
                assert moved == Counter(told), entry


def test_data_names_just_what_the_words_do(games):
    """So a seat's data can tell it no secret that its sentences keep."""
    for record, views in games:
        for entry in (*record.log(), *record.log(1)):
            named = set(CARD.findall(entry["text"])) if entry["kind"] != "event" else set()
            assert set(entry.get("cards", [])) == named, entry
            for key in ("area", "to", "personality", "event"):
                assert entry.get(key, "") in entry["text"] or entry["kind"] == "interrupt", entry
            assert all(each in entry["text"] for each in entry.get("personalities", []))
            assert entry["kind"] in ENTRY_KINDS
        for action in (action for view, _ in views for action in view["legal"]):
            assert {action.get("area"), action.get("to")} - {None} <= {*AREAS}
            assert all(action.get(key, "") in action["name"] for key in ("card", "area", "to")), action
            assert action["kind"] in ACTION_KINDS


def test_no_two_legal_actions_have_the_same_data(games):
    for view in (view for _, views in games for view, _ in views):
        described = [str(action | {"id": 0, "name": ""}) for action in view["legal"]]
        assert len(set(described)) == len(described), view["legal"]


def test_there_is_an_obstacle_just_where_the_engine_offers_nothing(games):
    scrolls = {
        (Kind[card.effect_name.upper()], card.number) for card in PRINTED_CARDS if "scroll" in card.symbols
    }
    symbols = {(kind, 0) for kind in (Kind.MINION, Kind.BUILD, Kind.ASSASSINATE, Kind.CALM)}
    reasons = set()
    for game in [game for _, views in games for _, game in views][::25]:
        state, setup = fields_of(states_of(game.clone())), rules_of(game).plain_setup
        for kind, number in scrolls | symbols:
            step = plain_step(state, 0)._replace(kind=kind, seat=game.to_move, number=number, opens_symbol=1)
            state.num_options = 0
            offers = DEFINITIONS[kind].offers
            offers(*((state, setup, step) if offers.__code__.co_argcount == 3 else (state, step)))
            held = state.money[step.seat], state.hand_size[step.seat]
            reasons.add(reason := obstacle(state, setup, step.seat, kind, number, *held))
            assert (reason < 0) == (state.num_options > 0), kind
    assert len(reasons) >= 8


def test_the_log_tells_a_choice_to_skip_from_a_symbol_that_could_not_be_used():
    record = Record(num_players=2, personalities=["Lord Rust", "Lord Vetinari"])
    cards = [
        "The Mended Drum",
        "Groat",
        "Hex",
        "Modo",
        "Librarian",
        "Mr Bent",
        "Mr Gryle",
        "Harry King",
        "Drumknott",
        "Dr Cruces",
    ]
    for card in cards:
        record.apply(CARDS.number(card))
    legal = {action["card"]: action for action in record.game.view(0)["legal"]}
    warning = {
        "symbol": "build",
        "reason": "no_site",
        "why": REASONS["no_site"],
    }  # all three areas have trouble
    assert legal["The Mended Drum"]["unusable"] == [warning | {"place": 0}]
    assert legal["Hex"]["unusable"] == [warning | {"place": 1}]
    assert "unusable" not in legal["Groat"]
    record.apply(legal["The Mended Drum"]["id"])
    record.apply(0)
    line = {"turn": 1, "seat": 0, "begins_turn": False, "card": "The Mended Drum"}
    assert record.log()[-2:] == [
        line | {"text": "Player 0 skips building.", "kind": "unusable", **warning},
        line | {"text": "Player 0 skips the $2.", "kind": "skip", "symbol": "$2"},
    ]


def test_a_prompt_says_what_a_decision_is_about_and_what_caused_it():
    table = Position(
        hands={0: ["Mr Gryle"], 1: ["Gaspode"]}, minions={"Dimwell": [1, 1]}, trouble=["Dimwell"]
    )
    assert table.view(0)["prompt"] == {"kind": "play", "cause": "turn"}
    table.play("Mr Gryle", "assassinate")
    cause = {"cause": "card", "card": "Mr Gryle", "symbol": "assassinate", "player": 0}
    assert table.view(1)["prompt"] == {"kind": "stop_removal", **cause, "area": "Dimwell", "owner": 1}
    assert table.view(0)["prompt"] is None

    table = Position(hands={0: ["The Mended Drum"]}, buildings={"Dimwell": 0}).play("The Mended Drum")
    assert table.view(0)["prompt"]["reason"] == "no_minion"
    table.do("use the power of Dimwell")
    assert table.view(0)["prompt"] == {
        "kind": "place_nearby",
        "cause": "power",
        "power": "Dimwell",
        "area": "Dimwell",
    }


def test_an_endings_scores_add_up_and_name_the_winners(games):
    for record, _ in games:
        view = record.game.view(0)
        scores, by = view["ending"]["scores"], view["ending"]["by"]
        for seat, score in enumerate(scores):
            free = [area for area in view["areas"] if not area["demons"]]
            assert score["minions"] == 5 * sum(area["minions"][seat] for area in free)
            assert score["points"] == score["minions"] + score["buildings"] + score["money"] - score["debts"]
        ranks = [(score["points"], score["tie_break"]) for score in scores]
        on_points = [seat for seat, rank in enumerate(ranks) if rank == max(ranks)]
        if by == "empty_deck":
            assert view["result"]["personalities"][view["result"]["winners"][0]] == "Commander Vimes"
        else:
            assert (
                view["result"]["reason"] == "personality"
                if by == "goal"
                else view["result"]["winners"] == on_points
            )


def test_the_docs_list_every_kind_and_reason():
    page = (DOCS / "moves.md").read_text()
    for heading, names in (("Actions", ACTION_KINDS), ("The log", ENTRY_KINDS), ("Reasons", REASONS)):
        section = re.search(rf"^## {heading}\n(.*?)(?=^#|\Z)", page, re.MULTILINE | re.DOTALL)[1]
        first_cells = " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))
        assert sorted(re.findall(r"`(\w+)`", first_cells)) == sorted(names)


def test_a_skip_names_the_step_that_it_passes_over(games):
    views = [view for _, seen in games for view, _ in seen if view["legal"][0]["kind"] == "skip"]
    assert len({view["prompt"]["kind"] for view in views}) > 20
    assert all(view["legal"][0]["step"] == view["prompt"]["kind"] for view in views)


def test_an_event_is_named_on_all_that_it_does_and_on_nothing_after_it():
    cards = {"Groat": {"symbols": "event $2"}}
    script = Script([["Groat"], []], cards=cards, events=["The Dragon"])
    script.do("play Groat", "roll 1", "take $2")  # each seat begins with a minion in Dolly Sisters
    told = [(entry["kind"], entry.get("during")) for entry in script.record.log() if entry["turn"] == 1]
    event = [(kind, "The Dragon") for kind in ("event", "roll", "remove", "remove")]
    assert told == [("turn", None), ("play", None), *event, ("take_money", None), ("draw", None)]
