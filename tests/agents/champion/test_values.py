"""What the planner says that its options are worth."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from morpork import agents
from morpork.agents._champion.agent import Champion
from morpork.envs import BatchEnv, Game, Record
from morpork.envs.internal import states_of
from morpork.envs.internal.board_game import AREAS
from support.ankh_morpork_position import FILLER, LORDS, Position
from support.champion import has_a_short_turn, hint, judged, liking, named_values, narrowest_plan, positions

VIMES, VETINARI, DRAGON = "Commander Vimes", "Lord Vetinari", "Dragon King of Arms"
BLANK = "The Peeled Nuts"
LAST_FOUR = ["Dwarves", "Ruby", "Errol", "Death"]
OPEN = {"open_personalities": True}
STRONG = ["champion", "search(rollouts=32)"]
CLOSE = {"abs": 1e-4}


def after_skipping(chance):
    """A skipped symbol is charged 0.008 logits, as docs/champion.md says."""
    return 1 / (1 + np.exp(0.008) * (1 - chance) / chance)


def finish_turn(table, name):
    player, seat = agents.load(name, seed=0), table.to_move
    while table.draw().to_move == seat:
        table.apply(player.act(table.view(seat)))
    return table


def test_a_gamble_is_worth_the_mean_of_the_twelve_faces():
    """Six faces win $4 and one costs $2, which is less than a minion. Both seats start alike."""
    table = Position(2, hands={0: ["CMOT Dibbler"]}, minions={"Dimwell": [1, 1]}).play("CMOT Dibbler")
    weights, chance = liking(money=0.25, minions=2), lambda dollars: judged(0.25 * dollars)
    mean = (6 * chance(4) + 5 * chance(0) + chance(-2)) / 12
    wanted = {"roll to win $4": mean, "skip": after_skipping(chance(0))}
    assert named_values(table.game, weights) == pytest.approx(wanted, **CLOSE)
    assert agents.advise(Champion(weights), table.game)["win_estimate"] == pytest.approx(mean, **CLOSE)


@pytest.mark.parametrize("card", ["CMOT Dibbler", "Here'n'Now"])
def test_the_hint_before_a_roll_is_the_mean_of_those_after_it(card):
    game = Position(hands={0: [card, BLANK]}, minions={"Dimwell": [1, 1], "Longwall": [1]}).play(card).game
    (roll, before), after = max(hint(game)["values"].items()), []
    game.apply(roll)
    for face, _ in game.chance_outcomes():
        (rolled := game.clone()).apply(face)
        after.append(max(hint(rolled)["values"].values()))
    assert len(after) == 12
    assert np.ptp(after) > 0.001
    assert before == pytest.approx(np.mean(after), **CLOSE)


@pytest.mark.parametrize(
    ("bonus", "own", "money", "shares"),
    [
        # Its share of the win if nobody else is Vimes, if the first rival is, and if the second is.
        (None, VETINARI, [20, 15, 5], [1, 0, 0]),
        (None, VETINARI, [20, 20, 5], [0.5, 0, 0]),
        (None, VETINARI, [20, 25, 5], [0, 0, 0]),
        (None, VIMES, [0, 25, 5], [1, 0, 0]),
        (0, VETINARI, [20, 15, 5], [1, 1, 1]),
        (5, VETINARI, [20, 15, 5], [1, 0.5, 1]),
        (10, VETINARI, [20, 15, 5], [1, 0, 1]),
        (4, VIMES, [20, 25, 5], [0, 0, 0]),
        (6, VIMES, [20, 25, 5], [1, 0, 0]),
    ],
)
def test_where_the_deck_runs_out_the_value_follows_the_belief_in_vimes_and_his_bonus(
    bonus, own, money, shares
):
    rules = None if bonus is None else {"goals": {"vimes_bonus": bonus}}
    cards = {"hands": {0: [BLANK, "Groat"]}, "deck": ["Ruby"]}
    game = Position(personalities=[own, *LORDS], money=money, rules=rules, **cards).game
    game._states["turns_taken"][0, :3] = 8
    game._states["all_turns"][0, 1:3] = [[0, 0, 0, 0, -40, 0, 0, 0], [5, 3, 9, 0, -8, 6, 0, 0]]
    _, first, second = (row[VIMES] for row in hint(game)["beliefs"])
    assert own == VIMES or abs(first - second) > 0.02
    wanted = np.dot([1 - first - second, first, second], shares)
    assert named_values(game)[f"play {BLANK}"] == pytest.approx(wanted, **CLOSE)


@pytest.mark.parametrize(
    ("players", "own", "rules", "optimism"),
    [
        (4, VETINARI, None, 0.24),
        (2, VIMES, None, 0.24),
        (4, VIMES, None, 0.24 - 2 * 0.18),
        (4, VIMES, {"goals": {"vimes_bonus": 4}}, 0.24),
    ],
)
def test_a_judgement_is_marked_down_for_the_planners_optimism(players, own, rules, optimism):
    """These weights put every seat at par."""
    table = Position(players, personalities=[own, *LORDS][:players], hands={0: [BLANK, "Groat"]}, rules=rules)
    wanted = judged(-np.log(players - 1), optimism)
    assert hint(table.game, liking())["win_estimate"] == pytest.approx(wanted, **CLOSE)


def test_a_goal_that_is_met_is_no_sure_win_while_a_rival_can_still_break_it():
    """Death assassinates twice, so Gaspode is not the end of it."""
    minions = {area: [0, 1] for area in list(AREAS)[:7]} | {"Nap Hill": [1, 0], "Dolly Sisters": [0, 1]}
    hands = {0: ["Death"], 1: ["Gaspode"]}
    table = Position(
        2, personalities=[VETINARI, LORDS[0]], hands=hands, minions=minions, trouble=["Dolly Sisters"]
    ).play("Death")
    table.apply(max(table.game.legal_actions()))
    assert table.to_move == 1
    later, left_alone = 0.5, 0.45
    chance = left_alone + (1 - left_alone) * later
    wanted = judged(np.log(chance / (1 - chance)), optimism=0.24 + 0.2)
    assert hint(table.game, liking())["win_estimate"] == pytest.approx(wanted, **CLOSE)


def test_two_champions_expect_to_win_one_game_between_them():
    """Each is asked as its turn begins. Without the mark-down they expect 1.06."""
    batch, champion = BatchEnv("ankh_morpork", 48, 2, seed=0, threads=1), agents.load("champion")
    batch.reset()
    games, said, is_new = batch.games(), [], np.ones(48, bool)
    while len(games):
        said += champion.win_estimates(games[is_new]).tolist()
        turns = states_of(games)["turns_begun"].copy()
        games.step(champion.act_games(games))
        is_new = (states_of(games)["turns_begun"] > turns)[~games.is_terminal]
        games = games[~games.is_terminal]
    assert 2 * np.mean(said) == pytest.approx(1, abs=0.04)


@pytest.fixture(scope="module")
def games():
    return positions(60, wanted=has_a_short_turn)


def test_the_hinted_move_is_the_best_of_the_values_and_its_value_is_the_estimate(games):
    for game in games:
        advice = hint(game, "easy")
        assert list(advice["values"]) == list(advice["value_errors"]) == game.legal_actions()
        assert advice["values"][advice["action"]] == max(advice["values"].values()) == advice["win_estimate"]
        assert 0 <= min(advice["values"].values()) <= advice["win_estimate"] <= 1
        assert advice["value_errors"][advice["action"]] == 0


def test_a_hints_chance_does_not_jump_along_its_own_plan(games):
    jumps = []
    for game in map(Game.clone, games):
        seat, advice = game.to_move, hint(game)
        while advice["plan"]:
            game.apply(advice["action"])
            if game.to_move != seat:
                break
            before, advice = advice, hint(game)
            jumps.append(abs(advice["win_estimate"] - before["win_estimate"]))
    assert len(jumps) > 30
    assert max(jumps) < 0.05
    assert np.median(jumps) < 0.002


def test_nor_in_a_long_turn():
    record = Record.load(Path(__file__).with_name("data") / "long-turn.json")
    steps = [(hint(game), taken) if game.to_move == 0 else None for game, taken in record.positions()]
    jumps = [
        abs(after[0]["win_estimate"] - before[0]["values"][before[1]])
        for before, after in pairwise(steps)
        if before and after
    ]
    assert len(jumps) > 5
    assert max(jumps) < 0.05


@pytest.mark.parametrize("name", STRONG)
def test_vimes_draws_the_last_cards(name):
    table = Position(personalities=[VIMES, *LORDS], hands={0: [*FILLER, BLANK]}, deck=LAST_FOUR)
    assert named_values(table.game)["play Librarian"] == 1
    assert finish_turn(table, name).outcome == ([0], "deck")


@pytest.mark.parametrize("name", STRONG)
def test_nobody_else_draws_them_for_him(name):
    cards = {"hands": {0: [*FILLER, BLANK], 1: ["Dr Cruces", "Harry King"]}, "deck": LAST_FOUR}
    table = Position(personalities=[VETINARI, VIMES, DRAGON], rules=OPEN, **cards).play("Librarian")
    assert named_values(table.game)["draw 4 cards"] == 0
    assert finish_turn(table, name).outcome is None


@pytest.mark.parametrize("name", STRONG)
def test_a_lord_who_is_one_minion_from_an_unbreakable_goal_places_it(name):
    """A Lord needs four areas, and there is no trouble in which a rival could remove a minion."""
    table = Position(
        4,
        personalities=["Lord Rust", VIMES, VETINARI, DRAGON],
        money=[0] * 4,
        hands={0: ["Groat", "Librarian", "Mr Gryle"], 1: ["Dorfl", "Stanley"]},
        minions={"Dimwell": [2], "Longwall": [2], "Nap Hill": [2]},
    )
    assert sum(minions[0] > 0 for minions in finish_turn(table, name).minions.values()) == 4


@pytest.mark.parametrize("name", STRONG)
def test_it_stops_a_lord_who_would_win_as_the_next_turn_begins(name):
    """Only the death of his minion in Dimwell takes one of his four areas from him."""
    minions = {area: [0, 2] for area in ("Longwall", "Nap Hill", "Seven Sleepers")}
    table = Position(
        4,
        turn_number=21,
        personalities=[VETINARI, "Lord Rust", VIMES, DRAGON],
        hands={0: FILLER, 1: ["Dr Cruces", "Harry King"]},
        minions=minions | {"Dimwell": [0, 1], "Dolly Sisters": [1, 0, 1, 1], "Unreal Estate": [1, 0, 1, 1]},
        trouble=["Dimwell", "Dolly Sisters", "Longwall"],
        rules={"cards": {card: {"symbols": "$3"} for card in ("Groat", "Modo")}} | OPEN,
    )
    assert finish_turn(table, name).outcome is None


ALL_OUT = {"Dimwell": [10], "Longwall": [2]}


@pytest.mark.parametrize(
    ("card", "minions", "weights", "last_move"),
    [
        ("Groat", ALL_OUT, liking(to_occupy=-1, minions=1), "place a minion"),
        ("Burleigh & Stronginthearm", {"Dimwell": [0, 1]}, liking(minions=1, money=0.1), "assassinate"),
        ("Hobson's Livery Stable", ALL_OUT, liking(to_occupy=-1, money=0.1), "move player_0's minion"),
    ],
    ids=["lifting", "an assassin's fee", "a fee for moving"],
)
def test_even_the_narrowest_search_looks_past_a_cost_to_what_it_buys(card, minions, weights, last_move):
    minions = minions | {"The Shades": [0, 1]}
    table = Position(2, hands={0: [card]}, money=[2, 2], minions=minions, trouble=["Dimwell", "The Shades"])
    assert narrowest_plan(table.game, weights)[-1].startswith(last_move)


def test_even_the_narrowest_search_spends_a_card_to_bring_a_minion_back():
    hands, minions = {0: ["Mr Gryle"], 1: ["Fresh Start Club"]}, {"Dimwell": [0, 1]}
    table = Position(2, hands=hands, minions=minions, trouble=["Dimwell"]).play("Mr Gryle", "assassinate")
    plan = narrowest_plan(table.game, liking(minions=1, cards=0.1))
    assert plan[0] == "bring the minion back with Fresh Start Club"


def test_a_rival_is_taken_to_do_what_is_worst_for_the_seat():
    """Each must remove a minion, and one whose areas count removes one that is doubled up."""
    minions = {"Dolly Sisters": [0, 1], "Dimwell": [0, 2], "Nap Hill": [0, 1]}
    table = Position(2, hands={0: ["The Auditors"]}, minions=minions).play("The Auditors")
    values = named_values(table.game, liking(to_occupy=-1, minions=0.5))
    untouched, culled = judged(-3 - 2), judged(-3 - 1.5)
    wanted = [after_skipping(untouched), culled]
    assert sorted(values.values()) == pytest.approx(wanted, **CLOSE)
