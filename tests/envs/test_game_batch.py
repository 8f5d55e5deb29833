"""The forward model of both games, and the doors beside it."""

import copy
import pickle
from collections import Counter

import numpy as np
import pytest

from morpork import agents
from morpork.common import InputError
from morpork.envs import BatchEnv, GameBatch, encode, layout
from morpork.evaluation import evaluate
from support.ankh_morpork_position import FILLER, Position
from support.tables import BOARD_GAME, PARTY, after_decisions, both_games, every_table, random_actions


def midgame(table, size=8, steps=30):
    batch, rng = table.batch(size), np.random.default_rng(0)
    step = batch.reset()
    for _ in range(steps):
        step = batch.step(random_actions(step.action_mask, rng))
    return batch, step


def views(games, seat=0):
    return [games.game(row).view(seat) for row in range(len(games))]


@every_table
def test_copies_of_a_batchs_games_go_as_the_games_do(table):
    (batch, step), rng = midgame(table, steps=3), np.random.default_rng(1)
    games, going, paid = batch.games(), np.ones(8, bool), batch.games().returns()
    while going.any():
        assert np.array_equal(games.observe()[going], step.observation[going])
        assert np.array_equal(games.action_mask, step.action_mask * going[:, None])
        assert np.array_equal(games.to_move, np.where(going, step.to_move, -2))
        actions = random_actions(step.action_mask, rng)
        games.step(actions)  # the finished ones ignore theirs
        step = batch.step(actions)
        paid += step.rewards * going[:, None]
        going &= ~step.done
        assert np.array_equal(games.is_terminal, ~going)
    assert games.returns() == pytest.approx(paid, abs=1e-4)


@both_games
def test_rows_are_copies_and_copies_of_one_row_have_the_same_luck(table):
    games = midgame(table)[0].games()
    before, tries = views(games), games[[5, 2, 5]]
    returns = tries.playout()
    assert tries.is_terminal.all()
    assert np.array_equal(returns, tries.returns())
    assert views(tries)[0] == views(tries)[2] != views(tries)[1]
    assert views(games) == before
    assert [len(games[rows]) for rows in (3, slice(2, 6), np.arange(8) < 3)] == [1, 4, 3]


@both_games
def test_games_that_are_given_each_have_luck_of_their_own(table):
    def endings(seed):
        games = GameBatch.from_games([table.new_game()] * 6, seed)
        assert (games.to_move >= 0).all()
        games.playout()
        return [str(view) for view in views(games)]

    assert endings(1) == endings(1) != endings(2)
    assert len(set(endings(1))) == 6


def test_a_step_takes_chance_at_its_odds():
    """CMOT Dibbler pays $4 on 7 or more of a d12."""
    table = Position(hands={0: ["CMOT Dibbler", "Groat"]}).play("CMOT Dibbler")
    games = GameBatch.from_games([table.game] * 4000)
    games.step([max(table.game.legal_actions())] * 4000)
    money = games.observe(0)[:, layout("ankh_morpork")["players.0.money"]] * 32
    assert (money == 14).mean() == pytest.approx(6 / 12, abs=0.03)


def test_a_playout_picks_evenly():
    """With one card in the deck the game is this turn, and taking its $3 wins it."""
    table = Position(hands={0: ["Pink PussyCat Club"]}, deck=["Dwarves"], money=[10, 12, 0])
    returns = GameBatch.from_games([table.play("Pink PussyCat Club").game] * 4000).playout()
    assert (returns[:, 0] == 1).mean() == pytest.approx(1 / 2, abs=0.03)


@both_games
def test_worlds_from_a_view_all_give_that_view(table):
    game = after_decisions(table, 60, np.random.default_rng(1))
    seat = game.to_move
    worlds = GameBatch.from_view(game.view(seat), 16)
    assert views(worlds, seat) == [game.view(seat)] * 16
    assert len({str(view) for view in views(worlds, (seat + 1) % 3)}) > 1


def rival_personalities(worlds, seat):
    return Counter(view["personality"] for view in views(worlds, seat))


def test_samples_follow_the_beliefs_and_what_the_seat_knows():
    view = Position(hands={0: FILLER}).view(0)  # seat 0 is Lord Selachii
    beliefs = [
        {"Lord Selachii": 1},
        {"Commander Vimes": 0.7, "Chrysoprase": 0.3},
        {"Commander Vimes": 0.2, "Lord Rust": 0.5, "Chrysoprase": 0.3},
    ]
    worlds = GameBatch.from_view(view, 1500, beliefs=beliefs)
    for seat in (1, 2):
        shares = {name: count / 1500 for name, count in rival_personalities(worlds, seat).items()}
        assert shares == pytest.approx(beliefs[seat], abs=0.04)
    even = rival_personalities(GameBatch.from_view(view, 1500), 1)
    assert list(even.values()) == pytest.approx([1500 / 6] * 6, abs=50)
    assert len(GameBatch.from_view(view, 2, beliefs=agents.beliefs(view))) == 2


def test_fixed_personalities_are_kept_and_the_others_are_dealt_round_them():
    worlds = GameBatch.from_view(Position(hands={0: FILLER}).view(0), 600)  # seat 0 is Lord Selachii
    worlds.resample(1, personalities={1: "lord rust"})
    assert rival_personalities(worlds, 1) == {"Lord Rust": 600}
    assert list(rival_personalities(worlds, 2).values()) == pytest.approx([600 / 5] * 5, abs=30)

    beliefs = [{"Lord Selachii": 1}, {"Lord Rust": 1}, {"Commander Vimes": 0.75, "Chrysoprase": 0.25}]
    worlds.resample(2, beliefs, personalities=["Lord Vetinari", "Lord Selachii", None])
    assert rival_personalities(worlds, 0) == {"Lord Vetinari": 600}
    assert rival_personalities(worlds, 1) == {"Lord Selachii": 600}
    assert rival_personalities(worlds, 2) == pytest.approx(
        {"Commander Vimes": 450, "Chrysoprase": 150}, abs=35
    )


@pytest.mark.parametrize(
    ("fixed", "cause"),
    [
        ({1: "Lord Selachii"}, "game 0: the fixed ones leave no deal"),
        ({0: "Lord Rust", 2: "Lord Rust"}, "leave no deal"),
        ({0: "Chrysoprase"}, "game 0: the table knows that seat 0 is not Chrysoprase"),
        ({3: "Lord Rust"}, "a seat in personalities must be .* 0 to 2"),
        ({1: "Rust"}, "Lord Rust"),
        ("Lord Rust", "must map seats to names"),
    ],
)
def test_a_personality_that_a_seat_cannot_have_is_refused_and_changes_nothing(fixed, cause):
    worlds = GameBatch.from_view(Position(hands={0: FILLER}).view(0), 2)
    worlds._states["ruled_out"][:, 0] = 1 << 5
    before = worlds._states.tobytes()
    with pytest.raises(InputError, match=cause):
        worlds.resample(personalities=fixed)
    assert worlds._states.tobytes() == before


def test_unseen_cards_are_dealt_evenly():
    view = Position(hands={0: FILLER, 1: ["Dr Cruces", "Drumknott"]}).view(0)
    held = Counter(card for each in views(GameBatch.from_view(view, 2150), 1) for card in each["hand"])
    assert len(held) == 48 - 5  # the green ones that seat 0 does not hold
    assert list(held.values()) == pytest.approx([100] * 43, abs=38)


@every_table
def test_any_seat_can_be_observed_and_a_view_encodes_to_its_observation(table):
    batch, step = midgame(table, steps=30 if table.players > 1 else 3)
    games = batch.games()
    for seat in range(table.players):
        observations = batch.observe(seat)
        assert np.array_equal(games.observe(seat), observations)
        for slot in range(8):
            game, view = games.game(slot), batch.view(slot, seat)
            assert (view, observations[slot].tolist()) == (game.view(seat), game.observe(seat).tolist())
            if table.game == "ankh_morpork" or seat == game.to_move:
                observation, mask = encode(view)
                assert np.array_equal(observation, observations[slot])
                assert np.array_equal(mask, step.action_mask[slot] * (seat == game.to_move))


@both_games
def test_the_layout_covers_the_observation_once(table):
    batch = table.batch(1)
    floats = [index for block in layout(table.game).values() for index in range(block.start, block.stop)]
    assert sorted(floats) == list(range(batch.observation_size))


def test_the_layout_finds_a_minion():
    minions = Position(minions={"Unreal Estate": [0, 2]}).game.observe(0)[
        layout("ankh_morpork")["areas.minions"]
    ]
    assert np.argwhere(minions.reshape(6, 12) == 2 / 4).tolist() == [[1, 1]]


def test_dealt_and_current_personalities_differ_only_after_zorgo():
    batch, rng = BatchEnv("ankh_morpork", 64, 3, seed=0, threads=1), np.random.default_rng(0)
    step, changed = batch.reset(), 0
    at_deal = batch.current_personalities
    for _ in range(600):
        assert np.array_equal(batch.dealt_personalities, at_deal)
        step = batch.step(random_actions(step.action_mask, rng))
        assert np.array_equal(step.dealt_personalities, np.where(step.done[:, None], at_deal, -1))
        changes = (step.personalities != step.dealt_personalities).sum(1)
        at_deal[step.done], changed = batch.current_personalities[step.done], changed + changes.sum()
    assert changed
    names = [batch.personality_names[each] for each in batch.current_personalities[7]]
    assert names == [batch.view(7, seat)["personality"] for seat in range(3)]


class Peeker:
    """Looks at its rival's personality in the games that it is given."""

    def __init__(self):
        self.rules, self.guesses = [], []

    def set_rules(self, ruleset):
        self.rules.append(ruleset["hand_size"])

    def act_games(self, games):
        self.guesses += [
            games.game(row).view(1 - seat)["personality"] for row, seat in enumerate(games.to_move)
        ]
        return games.action_mask.argmax(1)


def test_an_agent_may_ask_for_games_and_gets_resampled_ones_after_the_rules():
    box = ["Lord Rust", "Lord Vetinari", "Commander Vimes"]
    rival = Peeker()
    rules = {"hand_size": 4, "personalities": box, "leave_out": ["Zorgo the Retro-phrenologist"]}
    evaluate("random", rival, num_players=2, games=20, personality="Lord Rust", rules=rules)
    assert set(rival.rules) == {4}
    assert rival.guesses.count("Lord Rust") / len(rival.guesses) == pytest.approx(0.5, abs=0.1)


@both_games
@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_batch_can_be_copied_or_pickled(table, duplicate):
    games = midgame(table)[0].games()
    twin, before = duplicate(games), views(games)
    returns = twin.playout()
    assert views(games) == before
    assert np.array_equal(games.playout(), returns)


def test_an_illegal_action_moves_no_game():
    games = midgame(BOARD_GAME)[0].games()
    before, actions = views(games), games.action_mask.argmax(1)
    actions[6] = games.action_mask[6].argmin()
    with pytest.raises(InputError, match="game 6: illegal action"):
        games.step(actions)
    assert views(games) == before


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda games: games[8], "cannot pick 8 from 8 games"),
        (lambda games: games.step([0]), "actions"),
        (lambda games: games.step([0.5] * 8), "actions"),
        (lambda games: games.observe(3), "seat"),
        (lambda games: games.observe([-1] * 8), "seat"),
        (lambda games: games.game(-1), "row"),
        (lambda games: games.resample(-1), "seed"),
        (lambda games: games.resample(0, [{"Vimes": 1}] * 3), "beliefs: .*Vimes"),
        (lambda games: games.resample(0, np.ones((2, 7))), "each of 3 seats"),
        (lambda games: games.resample(0, [{"Lord Rust": 1}] * 3), "leave no deal"),
        (lambda games: GameBatch.from_games([]), "list of 1 to"),
        (lambda games: GameBatch.from_games([games.game(0), PARTY.new_game()]), "one kind of game"),
        (lambda games: GameBatch.from_view(games.game(0).view(games.to_move[0]), 10**9), "count"),
        (lambda games: midgame(PARTY)[0].games().resample(0, np.ones((3, 7))), "no beliefs"),
    ],
)
def test_misuse_is_named(misuse, cause):
    with pytest.raises(InputError, match=cause):
        misuse(midgame(BOARD_GAME, steps=1)[0].games())


@pytest.mark.parametrize("scales", [[1e307] * 3, [1e-310] * 3, [1e300, 1e-300, 1]])
def test_beliefs_are_odds_whatever_their_scale(scales):
    batch, odds = BOARD_GAME.batch(1), np.tile([1.0, 2, 4, 8, 4, 2, 1], (3, 1))
    batch.reset()
    plain, scaled = (
        GameBatch.from_view(batch.view(0), 50, beliefs=beliefs)._states["personality"]
        for beliefs in (odds, odds * np.array(scales)[:, None])
    )
    assert np.array_equal(plain, scaled)
    assert len(np.unique(plain, axis=0)) > 5


def test_beliefs_too_large_for_a_float_are_refused():
    batch = BOARD_GAME.batch(1)
    batch.reset()
    with pytest.raises(InputError, match="beliefs must give"):
        batch.games().resample(0, [[10**400] * 7] * 3)
