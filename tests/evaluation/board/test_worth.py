import numpy as np
import pytest

from morpork import agents
from morpork.agents.internal.champion import packed
from morpork.common import Workers
from morpork.envs import GameBatch
from morpork.envs.internal import make_rules, states_of
from morpork.envs.internal.board_game import CARDS, NUM_CARDS
from morpork.evaluation._board.tournament import worth

# Groat alone makes Chrysoprase rich enough, and the deck is short, so that it is often there to be drawn.
PLANTED = {
    "personalities": ["Chrysoprase", "Lord Vetinari", "Lord Rust"],
    "leave_out": [name for name in CARDS[32:] if name != "Groat"],
    "events": [],
    "hand_size": 2,
    "goals": {"worth": 30},
    "cards": {"Groat": {"symbols": "$20"}},
}


@pytest.fixture(scope="module")
def planted():
    rules = make_rules("ankh_morpork", num_players=3, rules=PLANTED)
    return {
        name: list(rows) for name, rows in worth.tables("heuristic", rules, 192, 0, Workers(), lambda _: None)
    }


def test_a_planted_card_is_worth_most_and_to_the_goal_that_it_serves(planted):
    to_him = [row for row in planted["cards"] if row["goal"] == "Chrysoprase" and row["ci95_low"] is not None]
    best = max(to_him, key=lambda row: row["worth"])
    assert best["card"] == "Groat"
    assert best["ci95_low"] > 0.1


def test_cards_are_set_against_each_other_and_a_free_building_helps(planted):
    cards, areas = ([row for row in planted[name] if row["goal"] == "All"] for name in ("cards", "areas"))
    assert sum(row["worth"] * row["positions"] for row in cards) == pytest.approx(0, abs=0.01)
    assert len(areas) == 12
    assert all(row["worth"] > 0 for row in areas)


def test_a_gift_changes_only_what_is_given():
    rules, rng = make_rules("ankh_morpork"), np.random.default_rng(0)
    for game in worth._positions(agents.load("eager", seed=0), rules, 0, range(6), rng):
        seat, gifts = game.to_move, np.array(worth._gifts(states_of(game)[0]))
        before, tries = game.view(seat), GameBatch.from_games([game])[0 * gifts]
        worth._give(tries, gifts, rules)
        assert states_of(tries)[-1].tobytes() == states_of(game)[0].tobytes()
        for row, gift in enumerate(gifts[:-1]):
            after = tries.game(row).view(seat)
            if gift < NUM_CARDS:
                assert sorted(after["hand"]) == sorted([*before["hand"], CARDS[gift]])
                assert (after["deck"], after["areas"]) == (before["deck"] - 1, before["areas"])
            else:
                owners = [[area["building"] for area in view["areas"]] for view in (before, after)]
                assert [pair for pair in zip(*owners, strict=True) if pair[0] != pair[1]] == [(None, seat)]
                assert after["hand"] == before["hand"]


def test_a_building_is_worth_what_it_adds_to_the_win_estimate_of_the_champion():
    rules, champion = (
        make_rules("ankh_morpork", num_players=3, rules=PLANTED),
        agents.load("champion(worlds=1)"),
    )
    (game,) = worth._positions(agents.load("eager", seed=0), rules, 0, range(1), np.random.default_rng(0))
    found = worth.gains(champion.weights, rules, [game])
    view = game.view(game.to_move)
    without = agents.advise(champion, view)["win_estimate"]
    expected = {}
    for number, area in enumerate(view["areas"]):
        if area["building"] is None:
            given = GameBatch.from_games([game])
            worth._give(given, np.array([NUM_CARDS + number]), rules)
            estimate = agents.advise(champion, given.game(0).view(game.to_move))["win_estimate"]
            expected[NUM_CARDS + number] = estimate - without
    areas = {gift: gain for gift, gain in zip(found.gift, found.gain, strict=True) if gift >= NUM_CARDS}
    assert any(expected.values())
    assert areas == pytest.approx(expected, abs=1e-5)


def test_an_agent_is_judged_by_its_own_value_only_if_that_is_a_chance_to_win(tmp_path):
    shipped = agents.load("champion").weights
    for name, is_chance in (("plain", True), ("rewarded", False)):
        header = shipped.header.model_copy(update={"value_is_return": is_chance, "decisions": 7})
        (tmp_path / name).write_bytes(packed(shipped._replace(header=header)))
    assert worth.own_value(tmp_path / "plain").header.decisions == 7
    assert [worth.own_value(each) for each in (tmp_path / "rewarded", "easy", "eager")] == [None] * 3
