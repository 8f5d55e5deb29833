from itertools import permutations

import numpy as np
import pytest

from morpork import agents
from morpork.agents._champion.reading import batch_beliefs, view_beliefs
from morpork.agents._champion.weights import ValueWeights
from morpork.common import validated
from morpork.envs import BatchEnv, Game, GameBatch, Record
from morpork.envs._ankh_morpork.engine.observation import OBSERVATION
from morpork.envs._ankh_morpork.restoring import restore_table
from morpork.envs._ankh_morpork.schema import BoardGameView
from morpork.envs._ankh_morpork.vocabulary import PERSONALITIES
from morpork.envs._core.rules import make_rules
from support.ankh_morpork_position import FILLER, LORDS, Position
from support.champion import liking, positions
from support.tables import play_on

VETINARI, DRAGON, CHRYSOPRASE, VIMES = (
    "Lord Vetinari",
    "Dragon King of Arms",
    "Chrysoprase",
    "Commander Vimes",
)


def start(players):
    return Position(players, personalities=[VETINARI, *LORDS], hands={0: FILLER}).view()


def test_counting_is_even_over_the_cards_that_are_left():
    own, rival = agents.beliefs(start(2), model="Counting")
    assert own[VETINARI] == 1
    assert rival == pytest.approx({VETINARI: 0, CHRYSOPRASE: 0} | dict.fromkeys([*LORDS, DRAGON, VIMES], 0.2))


def test_what_one_rival_must_be_the_other_cannot():
    view = start(3)
    view["players"][1]["ruled_out"] = [*LORDS, DRAGON]  # so half the time each of the other two
    _, first, second = agents.beliefs(view, model="counting")
    assert (first[VIMES], first[CHRYSOPRASE]) == pytest.approx((0.5, 0.5))
    assert (second[VIMES], second[DRAGON]) == pytest.approx((0.1, 0.2))
    _, first, _ = agents.beliefs(view)
    assert [name for name, chance in first.items() if chance] == [CHRYSOPRASE, VIMES]


def test_any_seats_view_will_do_at_any_time_and_the_truth_is_never_ruled_out():
    record, rng, player = Record(num_players=3), np.random.default_rng(0), agents.load("champion(worlds=1)")
    record.resolve_chance(rng)
    while not (game := record.game).is_terminal:
        seat = int(rng.integers(3))
        found = np.array([list(row.values()) for row in agents.beliefs(game.view(seat))])
        assert found.sum(1) == pytest.approx(1)
        assert found.sum(0).max() < 1 + 1e-9  # there is one of each card
        assert all(found[other, game._personality(other)] > 0 for other in range(3))
        record.apply(player.act(game.view(game.to_move)))
        record.resolve_chance(rng)
    view = game.view(0)
    assert [max(row, key=row.get) for row in agents.beliefs(view)] == view["result"]["personalities"]


def sum_over_deals(view, likelihoods):
    """Bayes' rule, from the view alone."""
    players, seat = view["players"], view["seat"]
    in_the_box = view.get("rules", {}).get("personalities", list(PERSONALITIES))
    chances = np.zeros((4, 7))
    for deal in permutations(set(in_the_box) - ({CHRYSOPRASE} if len(players) == 2 else set()), len(players)):
        rivals = [(name, players[other]) for other, name in enumerate(deal) if other != seat]
        is_excluded = any(name in rival["ruled_out"] + rival["seen_unused"] for name, rival in rivals)
        if deal[seat] == view["personality"] and not is_excluded:
            held = np.arange(len(deal)), [PERSONALITIES.number(name) for name in deal]
            chances[held] += likelihoods[held].prod()
    return chances / chances[seat].sum()


def test_a_belief_is_the_sum_over_every_deal_that_is_still_possible():
    def has_clues(states):
        return states["ruled_out"].any(1) | states["seen_unused"].any((1, 2))

    games = positions(30, ["standard", "no-vimes"], has_clues)
    batch, likelihoods = GameBatch.from_games(games), np.random.default_rng(0).random((30, 4, 7))
    read, counted = (
        batch_beliefs(batch, None, lambda *_: likelihoods.copy()),
        agents.beliefs(batch, "counting"),
    )
    views = [game.view(game.to_move) for game in games]
    for row, view in enumerate(views):
        assert read[row] == pytest.approx(sum_over_deals(view, likelihoods[row]))
        assert counted[row] == pytest.approx(sum_over_deals(view, np.ones((4, 7))))
    for clue in ("ruled_out", "seen_unused"):
        assert any(player[clue] for view in views for player in view["players"])


@pytest.mark.parametrize("players", [2, 3, 4])
def test_seats_that_have_had_no_turn_are_read_as_counting_reads_them(players):
    view = start(players)
    assert agents.beliefs(view) == [pytest.approx(row) for row in agents.beliefs(view, "counting")]


def log_losses(agent, games, steps):
    """Of the belief and of counting, where the first seat of four guesses at the others."""
    batch = BatchEnv("ankh_morpork", games, 4, seed=1, threads=1)
    play_on(batch, agent, steps)
    truth = np.eye(7)[batch.current_personalities]
    return [
        -np.log((agents.beliefs(batch, model, seat=0) * truth).sum(2)[:, 1:]).mean()
        for model in ("champion", "counting")
    ]


def test_reading_play_beats_counting():
    read, counted = log_losses("heuristic", 300, 150)
    assert read < 0.9 * counted


@pytest.mark.parametrize("agent", ["random", "eager"])
def test_careless_play_is_not_taken_for_a_plan(agent):
    read, counted = log_losses(agent, 1024, 100)
    assert read < counted + 0.05


def test_a_reader_that_is_certain_still_rules_nothing_out():
    weights, view = liking(), start(2)
    weights.arrays["fit_bias"][-1] = 1000  # for Vimes
    view["players"][1]["turns_taken"] = 1
    _, rival = view_beliefs(view, ValueWeights.of(weights.arrays, weights.header))
    assert rival[VIMES] > 0.5
    assert min(rival[name] for name in [*LORDS, DRAGON]) > 0.001


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="belief model"):
        agents.beliefs(start(2), model="guess")
    with pytest.raises(ValueError, match="impossible view: deck is 3"):
        agents.beliefs(start(2) | {"deck": 3})
    with pytest.raises(ValueError, match="of the game narrative, not of ankh_morpork"):
        agents.beliefs(start(2) | {"game": "Narrative"})
    result = {"winners": [0], "reason": "deck", "personalities": ["Lord Rust", "Commander Vimes"]}
    with pytest.raises(ValueError, match="a personality for each seat"):
        agents.beliefs(start(3) | {"result": result})


def test_a_table_restored_for_beliefs_asks_nobody_a_question():
    """A step that is no decision has no place in the observation, and would be written past its block."""
    _, table = restore_table(validated(BoardGameView, start(3), "view"))
    seen = Game(make_rules("ankh_morpork", num_players=3), table).observe(0).view(OBSERVATION)[0]
    assert not seen.step.any()
    assert not seen.event.any()


@pytest.mark.parametrize("model", ["champion", "counting"])
def test_a_batch_has_the_beliefs_of_its_views(model):
    rules = ["standard", "no-vimes", "open-personalities"]
    batch = BatchEnv("ankh_morpork", 18, [2, 3, 4], seed=3, threads=1, rules=rules)
    step = play_on(batch, "heuristic", 140)
    over = batch.games()
    over.playout()
    for games in (batch.games(), over):
        for seat in range(4):
            for row, found in enumerate(agents.beliefs(games, model, seat=seat)):
                game, wanted = games.game(row), np.zeros((4, 7))
                if seat < game.num_players:
                    rows = agents.beliefs(game.view(seat), model)
                    wanted[: len(rows)] = [list(each.values()) for each in rows]
                assert found == pytest.approx(wanted, abs=1e-5)
    assert (agents.beliefs(batch, model) == agents.beliefs(batch, model, seat=step.to_move)).all()
    assert agents.beliefs(batch.games()[:0], model).shape == (0, 4, 7)


def test_a_batch_of_the_other_game_or_a_seat_out_of_place_is_named():
    batch = BatchEnv("narrative", 2, seed=0)
    batch.reset()
    with pytest.raises(ValueError, match="of the board game"):
        agents.beliefs(batch)
    with pytest.raises(ValueError, match="`seat` is for a batch"):
        agents.beliefs(start(2), seat=1)
