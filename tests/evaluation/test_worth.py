import numpy as np
import pytest

from morpork import agents
from morpork.envs import GameBatch
from morpork.envs.internal import make_rules, states_of
from morpork.envs.internal.board_game import CARDS, NUM_CARDS
from morpork.evaluation._tournament import worth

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
    return {name: list(rows) for name, rows in worth.tables("heuristic", rules, 256, 0, lambda _: None)}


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


def test_every_kind_of_agent_plays_the_same_playouts():
    class ByView:
        def act(self, view):
            return min(action["id"] for action in view["legal"])

    class ByGames:
        def act_games(self, games):
            return games.action_mask.argmax(axis=1)

    class Remembering:
        remembers, known = True, frozenset()

        def act_batch(self, observation, action_mask, ids, first):
            assert first.tolist() == [each not in self.known for each in ids]
            self.known |= set(ids)
            return action_mask.argmax(axis=1)

        def forget(self, ids):
            self.known -= set(ids)

    rules, remembering = make_rules("ankh_morpork", num_players=3, rules=PLANTED), Remembering()
    positions = worth._positions(agents.load("eager", seed=0), rules, 0, range(2), np.random.default_rng(0))
    first, *others = (
        worth.gains(agent, rules, positions, 0).gain.tolist() for agent in (ByView(), ByGames(), remembering)
    )
    assert any(first)
    assert (others, remembering.known) == ([first, first], set())
