"""The samples that `td` makes of a stored game, against what the game's views and PyTorch say."""

from typing import NamedTuple

import numpy as np
import pytest
import torch

from morpork import agents
from morpork.agents._champion.features import CERTAIN, CONDUCT, DOLLARS, ONE_CARD, POSITION
from morpork.agents.internal import concatenated
from morpork.envs import BatchEnv
from morpork.training._recipe import TdRecipe
from morpork.training._td.labelling import Labeller
from morpork.training._td.replay import MAX_STEPS, Games, GamesInPlay, Replay
from support.ankh_morpork_position import LORDS, PRINTED
from support.champion import in_pytorch, random_weights

WEIGHTS = random_weights()
GOALS = [["Lord Vetinari"], LORDS, ["Dragon King of Arms"], ["Chrysoprase"], ["Commander Vimes"]]
COSTS = [6, 18, 12, 18, 6, 12, 6, 6, 12, 12, 18, 12]


class Played(NamedTuple):
    batch: BatchEnv
    stored: Games
    decisions: list  # the game before each action
    shares: np.ndarray  # of the win


def played(players, rules=None, seed=0):
    """The second game of a slot, with random rewards."""
    batch = BatchEnv("ankh_morpork", 1, players, seed=seed, threads=1, rules=rules)
    step, player, rng = batch.reset(), agents.load("eager", seed=seed), np.random.default_rng(seed)
    in_play, slots = GamesInPlay(1, True), np.arange(1)
    for number in range(2):
        decisions = []
        while not decisions or not step.done[0]:
            decisions.append(batch.games().game(0))
            step = batch.step(actions := player.act_batch(step.observation, step.action_mask))
            in_play.note(actions, rng.integers(-2, 3, (1, players)) / 64)
        stored = in_play.finish(slots, np.array([number]))
    is_winner = step.rewards[0] == step.rewards[0].max()
    return Played(batch, stored, decisions, is_winner / is_winner.sum())


def labelled(game, td_lambda=0.8, distilled=0.0, opponents=(), stored=None, self_play=0.0):
    is_opponent = np.isin(np.arange(4), opponents)[None]
    recipe = TdRecipe(td_lambda=td_lambda, distilled=distilled, self_play=self_play)
    return Labeller(game.batch, is_opponent, recipe)(WEIGHTS.networks, stored or game.stored, 0)


def records(samples):
    """(turn, seen or shown)"""
    return samples.positions.view(POSITION)[..., 0]


def seats_of(samples, players):
    """For each turn, the seats from the one that looks on. Seat 0 has the first turn."""
    waits = records(samples)[:, 0]["roles"]["turns_to_wait"][:, :players].argmax(2)
    return (np.arange(len(waits))[:, None] + 1 + waits) % players


@torch.no_grad()
def critic(samples, seats):
    """(turn, chance or bonus, seat)"""
    chances, bonuses = in_pytorch(WEIGHTS)(torch.from_numpy(samples.positions[:, 1]))
    return by_seat(np.stack([chances, bonuses], 1), seats)


def by_seat(by_place, seats):
    return np.take_along_axis(by_place, seats.argsort(1)[:, None], 2)


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("td_lambda", [0.0, 0.7, 1.0])
def test_the_targets_are_the_weighted_mean_of_every_return_of_n_turns(players, td_lambda):
    game = played(players)
    samples = labelled(game, td_lambda)
    seats, turns = seats_of(samples, players), len(samples.goals)
    judged, paid = critic(samples, seats), np.zeros((turns + 1, 2, players))
    for before, rewards in zip(game.decisions, game.stored.rewards, strict=True):
        # A win pays 1 and a loss -1 / (players - 1), so a whole win is worth players / (players - 1).
        paid[before.view(0)["this_turn"]["number"] - 1, 1] += rewards[:players] * (players - 1) / players
    ending = np.stack([game.shares, np.zeros(players)])
    for turn in range(turns):
        returns = [paid[turn:later].sum(0) + judged[later] for later in range(turn + 1, turns)]
        weights = (1 - td_lambda) * td_lambda ** np.arange(len(returns))
        wanted = np.tensordot([*weights, 1 - weights.sum()], [*returns, paid[turn:].sum(0) + ending], 1)
        for found in samples.targets[turn]:
            assert by_seat(found[None], seats[turn, None])[0] == pytest.approx(wanted, abs=5e-4)
    assert turns > 10
    assert not samples.targets[..., players:].any()


def test_where_no_goal_is_secret_the_seen_position_learns_that_share_of_the_critics_word():
    samples = labelled(played(3, "open-personalities"), distilled=0.75)
    seats = seats_of(samples, 3)
    seen, shown = (by_seat(samples.targets[:, which], seats) for which in range(2))
    assert seen == pytest.approx(0.75 * critic(samples, seats) + 0.25 * shown, abs=5e-4)


def test_where_goals_are_secret_it_is_not_told_the_true_ones():
    samples = labelled(played(4), distilled=1.0)
    seats = seats_of(samples, 4)
    seen = by_seat(samples.targets[:, 0], seats)
    assert seen[:, 0].sum(1) == pytest.approx(1, abs=1e-5)
    assert np.abs(seen - critic(samples, seats)).max((1, 2)).mean() > 0.005


def test_only_the_learners_seats_look_and_the_reader_is_told_whose_play_it_reads():
    samples = labelled(played(4), opponents=[1, 2])
    assert set(seats_of(samples, 4)[:, 0]) == {0, 3}
    assert samples.is_opponent.tolist() == [(turn - 1) % 4 in (1, 2) for turn in range(len(samples.goals))]


def openings_of_turns(game):
    """By the number of turns that are over: a view for each seat, if nothing has been played since."""
    found = {}
    for before in game.decisions:
        view = before.view(before.to_move)
        turn = view["this_turn"]
        if view["prompt"]["kind"] == "play" and turn["plays_owed"] == 1 and turn["last_card"] is None:
            found.setdefault(turn["number"] - 1, [before.view(seat) for seat in range(before.num_players)])
    found.pop(0)
    return found


def standing_in(view, seat):
    """Some of a seat's features, by the printed rules."""
    player, areas, players = view["players"][seat], view["areas"], len(view["players"])
    free, trouble = np.array([[not area["demons"], area["trouble"]] for area in areas]).T
    minions = np.array([area["minions"] for area in areas])
    pieces = minions + np.array([[area["building"] == each for each in range(players)] for area in areas])
    strongest = np.c_[np.delete(pieces, seat, 1), [area["trolls"] for area in areas]].max(1)
    lead, present = pieces[:, seat] - strongest, minions[:, seat] > 0
    built = np.array([area["building"] == seat for area in areas])
    worth = player["money"] + np.dot(built & free, COSTS) - 12 * len(player["loans"])
    return {
        "present": present,
        "controls": (lead > 0) & free,
        "fragile": (lead == 1) & free,
        "level": (lead == 0) & free,
        "exposed": present & trouble,
        "powers": built & free & [not area["retired"] for area in areas],
        "to_occupy": {2: 11, 3: 10, 4: 9}[players] - (present & free).sum(),
        "to_control": {2: 7, 3: 5, 4: 4}[players] - ((lead > 0) & free).sum(),
        "to_trouble": 8 - trouble.sum(),
        "to_earn": np.clip(50 - worth, -20, 60),
        "deck": view["deck"],
        "money": player["money"],
        "loans": len(player["loans"]),
        "cards": player["hand_size"],
        "minions": minions[:, seat].sum(),
        "buildings": built.sum(),
    }


def goal_of(view):
    return next(goal for goal, names in enumerate(GOALS) if view["personality"] in names)


def dollars_on(cards):
    return sum(
        int(symbol[1:]) for card in cards for symbol in PRINTED[card]["symbols"].split() if "$" in symbol
    )


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_features_at_a_turns_end_are_what_the_views_show_once_its_player_has_drawn(players):
    game = played(players, seed=1)
    samples, openings = labelled(game), openings_of_turns(game)
    for turns, views in openings.items():
        (seen, shown), seats = records(samples)[turns - 1], seats_of(samples, players)[turns - 1]
        own = views[seats[0]]
        assert seen["table"][0]["trouble"].tolist() == [area["trouble"] for area in own["areas"]]
        for place, seat in enumerate(seats):
            for name, wanted in standing_in(own, seat).items():
                assert np.array_equal(seen["seats"][place][name], wanted), name
                assert np.array_equal(shown["seats"][place][name], wanted), name
            changes = seen["seats"][place]["all_turns"] + seen["seats"][place]["this_turn"]
            assert changes.tolist() == list(own["players"][seat]["all_turns"].values())
            assert shown["roles"][place]["goal"][: len(GOALS)].tolist() == [
                CERTAIN * (goal == goal_of(views[seat])) for goal in range(len(GOALS))
            ]
            if seat != (turns - 1) % players:  # who has drawn since
                known = own["players"][seat]["known_cards"] if place else own["hand"]
                for position, cards in ((seen, known), (shown, views[seat]["hand"])):
                    traits = position["seats"][place]["known_cards"]
                    assert traits[[ONE_CARD, DOLLARS]].tolist() == [len(cards), dollars_on(cards)]
        assert not seen["seats"][players:].tobytes().strip(b"\0")
    assert len(openings) > 10


def test_a_learner_that_also_plays_itself_looks_from_its_opponents_seats_too():
    samples = labelled(played(3, seed=1), opponents=(1, 2), self_play=0.5)
    assert set(seats_of(samples, 3)[:, 0].tolist()) == {0, 1, 2}


def test_a_seen_position_leaves_the_rivals_goals_in_doubt():
    goals = records(labelled(played(4)))[:4, 0]["roles"]["goal"][:, :, : len(GOALS)]
    assert (goals[:, 0].max(1) == CERTAIN).all()
    assert ((goals[:, 1:] > 0).sum(2) >= 3).all()


def test_the_reader_learns_a_seats_goal_from_its_public_turns():
    game = played(3, seed=1)
    samples, openings = labelled(game), openings_of_turns(game)
    for turns, views in openings.items():
        seat, conduct = (turns - 2) % 3, samples.conduct.view(CONDUCT)[turns - 1, 0]
        player = views[0]["players"][seat]
        assert samples.goals[turns - 1] == goal_of(views[seat])
        assert conduct["turns_taken"] == player["turns_taken"]
        for name in ("last_turn", "all_turns"):
            assert conduct[name].tolist() == list(player[name].values())
    assert len(openings) > 10


def test_a_game_that_cannot_be_played_again_gives_no_samples_and_spoils_no_other():
    game = played(2)
    broken = game.stored._replace(actions=np.roll(game.stored.actions, 1))
    samples = labelled(game, td_lambda=1.0, stored=concatenated([broken, game.stored]))
    assert samples.goals.tolist() == labelled(game).goals.tolist()


def numbered(first, count):
    """Game n has n + 1 actions, each of them n."""
    numbers = np.arange(first, first + count)
    actions = np.repeat(numbers, numbers + 1).astype(np.uint8)
    return Games(numbers, numbers, numbers + 1, actions, np.zeros((0, 4), np.float32))


def test_the_replay_keeps_the_latest_whole_blocks_and_comes_back_from_its_state():
    replay, restored = Replay(4, 8), Replay(4, 8)
    for first, count in ((0, 3), (3, 7), (10, 4)):
        replay.add(numbered(first, count))
    restored.load_state_dict(replay.state_dict())
    for each in (replay, restored):
        each.add(numbered(14, 2))
        blocks = sorted(each.sample(2, 9, np.random.default_rng(0)), key=lambda block: block.numbers[0])
        np.testing.assert_equal(blocks, [numbered(8, 4), numbered(12, 4)])
        np.testing.assert_equal(each.sample(2, 1, np.random.default_rng(0)), [numbered(12, 4)] * 2)
        assert each.blocks_made == 4


def test_a_game_that_stalls_is_kept_without_its_actions():
    in_play = GamesInPlay(2, False)
    for step in range(MAX_STEPS + 1):
        in_play.note(np.array([1, 2]), None)
        if step == MAX_STEPS - 3:
            in_play.finish(np.array([1]), np.zeros(1, int))
    games = in_play.finish(np.arange(2), np.arange(2))
    assert (games.lengths.tolist(), games.actions.tolist()) == ([0, 3], [2, 2, 2])
