import csv
import json
from importlib import resources
from itertools import islice

import numpy as np
import pytest
from typer.testing import CliRunner

from morpork import agents
from morpork._cli import app
from morpork.common import InputError
from morpork.envs import from_view
from morpork.envs._ankh_morpork.vocabulary import AREAS, CARDS
from morpork.envs.internal import make_rules
from morpork.evaluation import tactics
from morpork.evaluation._board.tactics import positions
from morpork.evaluation._board.tactics.proof import is_done, solving_cards
from morpork.evaluation._board.tactics.scoring import play_turn
from support.ankh_morpork_position import FILLER, PRINTED, Position

_AREA_FILE = resources.files("morpork.envs._ankh_morpork.engine") / "areas.csv"
COST = {area["name"]: int(area["cost"]) for area in csv.DictReader(_AREA_FILE.read_text().splitlines())}
RICH_FIRST = ["Chrysoprase", "Lord Rust", "Commander Vimes", "Dragon King of Arms"]
LORD_NEXT = ["Commander Vimes", "Lord Rust", "Chrysoprase", "Lord Vetinari"]
FOUR_AREAS = {area: [0, 1] for area in AREAS[:4]}
DUDS = ["The Peeled Nuts", "Librarian"]


def cards(task, table):
    return {CARDS[card] for card in solving_cards(task, table.game)}


def rich(hand, money=47, **more):
    return Position(4, personalities=RICH_FIRST, money=[money], hands={0: [*hand, *DUDS]}, **more)


def facing_a_lord(hand, their_hand=(), **more):
    setting = {"personalities": LORD_NEXT, "minions": FOUR_AREAS, "trouble": [AREAS[0]]} | more
    return Position(4, hands={0: [*hand, *DUDS], 1: their_hand}, **setting)


def test_only_cards_that_are_sure_and_enough_reach_the_goal():
    # $3 are lacking. Dibbler needs a roll, Mr Gryle pays $1, and Drumknott needs other cards.
    table = rich(["Pink PussyCat Club", "Nobby Nobbs", "CMOT Dibbler", "Mr Gryle", "Drumknott"])
    assert cards("reach", table) == {"Pink PussyCat Club", "Nobby Nobbs"}


def test_a_second_card_or_a_power_does_not_count():
    hand = ["Pink PussyCat Club", "Dr Cruces"]
    assert not cards("reach", rich(hand, money=46))
    # The Hippo is worth $12 and its power pays $2.
    assert cards("reach", rich(hand, money=35, buildings={"The Hippo": 0})) == set(hand)
    assert not cards("reach", rich(hand, money=34, buildings={"The Hippo": 0}))


def test_drumknott_does_not_count_though_the_engine_plays_the_last_card():
    table = Position(4, personalities=RICH_FIRST, money=[47], hands={0: ["Drumknott", "Dr Cruces"]})
    assert cards("reach", table) == {"Dr Cruces"}


def test_the_proof_holds_whatever_rivals_reply():
    alms = "The Ankh-Morpork Sunshine Dragon Sanctuary"
    assert cards("reach", rich([alms, "The Fools' Guild"])) == {alms}  # with no cards, all three must pay
    table = Position(4, personalities=RICH_FIRST, money=[47], hands={0: [alms, *DUDS], 2: ["Groat"]})
    assert not cards("reach", table)


def test_reaching_is_moot_if_a_rival_wins_first():
    assert not cards("reach", rich(["Dr Cruces"], minions=FOUR_AREAS))
    # With trouble there, the same card also stops the Lord.
    assert cards("reach", rich(["Dr Cruces"], minions=FOUR_AREAS, trouble=[AREAS[0]])) == {"Dr Cruces"}


@pytest.mark.parametrize(("deck", "lasts"), [(4, False), (5, True)])
def test_reaching_is_moot_unless_the_deck_outlasts_a_draw_for_each_player(deck, lasts):
    brown = [name for name, card in PRINTED.items() if card["deck"] == "brown"]
    hands = {seat: brown[5 * seat : 5 * seat + 5] for seat in (1, 2, 3)}
    hands[0] = ["Dr Cruces", *FILLER[:4]]
    table = Position(4, personalities=RICH_FIRST, money=[47], hands=hands, deck=brown[-deck:])
    assert ("Dr Cruces" in cards("reach", table)) == lasts


def test_a_block_needs_a_real_goal_and_a_card_that_breaks_it():
    hand = ["Mr Gryle", "Groat", "The Duckman", "Sergeant Angua"]
    # With no minion on the board, Groat may go anywhere, and ties an area. The Duckman can stack two minions.
    assert cards("block", facing_a_lord(hand)) == {"Mr Gryle", "Groat", "The Duckman"}
    assert not cards(
        "block", facing_a_lord(hand, personalities=["Lord Rust", *RICH_FIRST[2:], "Chrysoprase"])
    )
    assert not cards("block", facing_a_lord(hand, minions={area: [0, 1] for area in AREAS[:3]}))
    assert not cards("block", facing_a_lord(hand, minions={area: [0, 1] for area in AREAS[:5]}))


def test_a_block_is_moot_if_drawing_up_ends_the_game():
    assert not cards("block", facing_a_lord(["Mr Gryle"], deck=["Death", "Dorfl", "Errol"]))
    assert cards("block", facing_a_lord(["Mr Gryle"], deck=["Death", "Dorfl", "Errol", "Ruby"])) == {
        "Mr Gryle"
    }


class Saying:
    """Takes the first option that has one of these words, or else the first."""

    def __init__(self, *words):
        self.words = words

    def act(self, view):
        named = (option for word in self.words for option in view["legal"] if word in option["name"])
        return next(named, view["legal"][0])["id"]


def test_rivals_decline_their_interrupts():
    table = facing_a_lord(["Mr Gryle"], ["Gaspode"])
    assert cards("block", table) == {"Mr Gryle"}
    end, _ = play_turn(table.game, Saying("Gryle", AREAS[0]), Saying("Gaspode"), np.random.default_rng(0))
    assert is_done("block", end)
    end, moves = play_turn(table.game, Saying("Nuts"), Saying(), np.random.default_rng(0))
    assert not is_done("block", end)
    assert moves == ["play The Peeled Nuts"]


def test_a_turn_is_judged_before_the_next_players_forced_move():
    # Player 0 need not draw, and player 1 has only Rincewind, whose event nobody can skip.
    hands = {0: ["Dr Cruces", *FILLER], 1: ["Rincewind"]}
    setting = {"money": [35], "buildings": {"The Hippo": 0}, "events_left": ["Subsidence"]}
    table = Position(4, personalities=RICH_FIRST, hands=hands, **setting)
    assert "Dr Cruces" in cards("reach", table)
    end, _ = play_turn(table.game, Saying("Cruces", "$3"), Saying(), np.random.default_rng(0))
    assert is_done("reach", end)


def meets_goal(game, seat):
    """From the printed conditions for four players, and the seat's view alone."""
    view = game.view(seat)
    free = [area for area in view["areas"] if not area["demons"]]
    if view["personality"] == "Lord Vetinari":
        return sum(area["minions"][seat] > 0 for area in free) >= 9
    if view["personality"] == "Dragon King of Arms":
        return sum(area["trouble"] for area in view["areas"]) >= 8
    if view["personality"] == "Chrysoprase":
        player, estate = view["players"][seat], sum(COST[a["name"]] for a in free if a["building"] == seat)
        return player["money"] + estate - 12 * len(player["loans"]) >= 50
    controlled = 0
    for area in free:
        pieces = [count + (area["building"] == owner) for owner, count in enumerate(area["minions"])]
        controlled += pieces.pop(seat) > max(*pieces, area["trolls"])
    return view["personality"] != "Commander Vimes" and controlled >= 4


def can_force(game, seat, is_success, action):
    """A plain search over the public interface, by the names of the options."""
    game = game.clone()
    game.apply(action)
    view = game.view(seat)
    if view["this_turn"]["card"] is None:
        return is_success(game)
    if game.is_chance:
        return False
    names = {option: game.action_name(option) for option in game.legal_actions()}
    if any(" with " + card in name for name in names.values() for card in CARDS):  # an interrupt
        return can_force(game, seat, is_success, 0)
    results = (can_force(game, seat, is_success, option) for option in names if "power" not in names[option])
    return any(results) if game.to_move == seat else all(results)


@pytest.mark.parametrize("task", ["reach", "block"])
def test_generated_positions_pass_an_independent_check(task):
    source, rules = agents.load("heuristic", seed=0), make_rules("ankh_morpork", num_players=4)
    found = list(islice(positions.find_positions(task, source, rules, seed=1), 8))
    assert len({position.deal for position in found}) == 8
    for _, game, solving in found:
        seat = game.to_move
        target, view = (seat + (task == "block")) % 4, game.view(seat)
        assert view["turn"] == seat
        assert view["this_turn"]["plays_owed"] == 1
        assert not view["this_turn"]["spent_powers"]
        assert meets_goal(game, target) == (task == "block")
        if task == "block":
            theirs, known = game.view(target)["personality"], view["players"][target]
            assert theirs.startswith("Lord")
            assert theirs not in known["ruled_out"] + known["seen_unused"]

        def is_success(end, target=target):
            return meets_goal(end, target) == (task == "reach")

        plays = {option["name"].removeprefix("play "): option["id"] for option in view["legal"]}
        proved = {CARDS[card] for card in solving}
        # Where no way can be moot, the search must also have missed none.
        tried = plays.keys() & CARDS if task == "block" and view["deck"] > 5 else proved
        assert {card for card in tried if can_force(game, seat, is_success, plays[card])} == proved


def test_random_play_scores_low_and_its_failures_can_be_studied():
    result = json.loads(json.dumps(tactics("random", positions=20, seed=3)))
    for task in ("reach", "block"):
        score = result[task]
        assert score["rate"] <= 0.35
        assert len(score["failures"]) == round(20 * (1 - score["rate"]))
        assert sum(goal["positions"] for goal in score["by_goal"].values()) == 20
        # Wilson's interval: its ends are 1.96 of their own standard errors from the rate.
        for end in score["ci95"]:
            assert (end - score["rate"]) ** 2 == pytest.approx(1.95996**2 * end * (1 - end) / 20, abs=1e-5)
        for failure in score["failures"]:
            assert set(failure["solving_cards"]) <= set(failure["view"]["hand"])
            assert from_view(failure["view"], np.random.default_rng(0)).to_move == failure["view"]["seat"]


def test_every_agent_is_given_the_same_positions():
    class Noting(Saying):
        def act(self, view):
            if view["this_turn"]["plays_owed"]:
                self.seen.setdefault((view["this_turn"]["number"], view["personality"]), view)
            return super().act(view)

    first, second = Noting("skip"), Noting("play", "minion")
    for agent in (first, second):
        agent.seen = {}
        tactics(agent, positions=2, seed=4)
    assert len(first.seen) == 4
    assert first.seen == second.seen


def test_the_command_reports_both_kinds():
    arguments = ["tactics", "--agent", "heuristic", "--positions", "3", "--seed", "5"]
    result = json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)
    assert result["reach"]["positions"] == result["block"]["positions"] == 3
    assert min(result["reach"]["rate"], result["block"]["rate"]) > 0.5
    assert f"{result['block']['rate']:.1%}" in CliRunner().invoke(app, arguments).stdout


def test_bad_input_is_refused(monkeypatch):
    with pytest.raises(InputError, match="positions must be"):
        tactics("random", positions=0)
    with pytest.raises(InputError, match="did you mean 'heuristic'"):
        tactics("random", source="heurystic")
    monkeypatch.setattr(positions, "_MAX_BARREN_GAMES", 10)
    monkeypatch.setattr(positions, "solving_cards", lambda task, game: [])
    with pytest.raises(InputError, match="gave no position to reach"):
        tactics("random")
