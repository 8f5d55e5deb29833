"""Runs of `td`, which trains the champion's networks. Its ranks are tested with PPO's."""

import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file

from morpork import InputError, agents, evaluation, training
from morpork.envs import GameBatch, layout
from morpork.envs._ankh_morpork.engine.actions import SKIP
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.training._checkpoints import saved_checkpoints
from support.champion import asked, hint, positions
from support.networks import Rising
from support.records import SAMPLES
from support.runs import SHORT_GAMES, TINY_TD, train_until_killed, weights

BRIEF = TINY_TD | {"decisions": 1}
LONGER = TINY_TD | {
    "num_players": 2,
    "decisions": 20_000,
    "reuse": 4,
    "minibatch": 64,
    "checkpoint_seconds": 600,
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("td") / "run"
    monitor = {"against": "random", "games": 4, "every": 4000}
    return folder, training.train(TINY_TD | {"monitor": monitor, "snapshot_every": 3000}, folder)


def test_a_run_is_played_by_the_planner_and_by_search(run):
    folder, summary = run
    assert summary["finished"]
    assert agents.load(folder).weights.header.decisions == summary["decisions"] >= TINY_TD["decisions"]
    (game,) = positions(1, steps=1)
    own = hint(game, folder)
    assert own == hint(game, f"search(weights={str(folder)!r})") != hint(game)
    assert 0 < own["win_estimate"] < 1


def test_it_logs_its_losses_its_games_and_its_matches(run):
    folder, summary = run
    logged = training.history(folder)
    assert logged.keys() > {"td/value_loss", "td/reader_loss", "endings/deck", "speed/decisions_per_second"}
    assert "td/bonus_loss" not in logged
    assert (np.diff(logged["td/learning_rate"][1]) < 0).all()
    decisions, win_rates = logged["against_random/win_rate"]
    assert (len(decisions), decisions[-1]) == (2, summary["decisions"])
    assert win_rates[-1] == pytest.approx(summary["monitor"]["against_random/win_rate"])


def test_snapshots_are_kept_and_all_but_the_bonus_learns(run):
    first, *_, last = sorted((run[0] / "snapshots").iterdir())
    assert last.read_bytes() == (run[0] / "weights.safetensors").read_bytes()
    before, after = load_file(first), load_file(last)
    assert {name for name in before if (before[name] == after[name]).all()} == {"bonus", "bonus_from_tower"}


def test_the_weights_do_not_depend_on_the_workers_or_the_monitor(run, tmp_path):
    training.train(TINY_TD, tmp_path, workers=3)
    assert weights(tmp_path) == weights(run[0])


def test_a_run_resumes_from_an_earlier_checkpoint_to_the_same_weights(run, tmp_path, capsys):
    folder = shutil.copytree(run[0], tmp_path / "run")
    for path in (*saved_checkpoints(folder)[1:], folder / "weights.safetensors"):
        path.unlink()
    assert training.train(folder / "run.json", folder, resume=True)["iteration"] == run[1]["iteration"]
    assert weights(folder) == weights(run[0])
    assert "could not be restored" not in capsys.readouterr().err


def test_a_killed_run_with_a_reward_opponents_and_past_selves_resumes_to_the_same_weights(tmp_path):
    recipe = TINY_TD | {"decisions": 9000, "snapshot_every": 2000, "past_selves": 2, "self_play": 0.5}
    recipe |= {"replay_games": 64}
    parts = {"reward": Rising, "opponents": ["past_selves", "eager", "champion-1"]}
    training.train(recipe, tmp_path / "whole", **parts, settings={"checkpoint_seconds": 3600})
    folder = tmp_path / "killed"
    train_until_killed(recipe, folder, 3, **parts)
    assert weights(folder) != weights(tmp_path / "whole")
    training.train(recipe, folder, resume=True, workers=2)  # the run remembers its parts by name
    assert weights(folder) == weights(tmp_path / "whole")


def test_init_starts_from_the_champion_or_a_run(run, tmp_path):
    """The first round has no games to learn from."""
    for name, init in (("champion", "champion"), ("run", run[0])):
        training.train(BRIEF, tmp_path / name, init=init)
        np.testing.assert_equal(*(agents.load(each).weights.arrays for each in (tmp_path / name, init)))


class Watching:
    """An opponent, and a reward of nothing, which note what they are shown."""

    def __init__(self):
        self.money, self.rows, self.steps, self.dealt = set(), 0, 0, None

    def act_batch(self, observation, action_mask):
        self.rows += len(action_mask)
        return action_mask.shape[1] - 1 - action_mask[:, ::-1].argmax(1)

    def reward(self, batch, step):
        if not self.steps:
            self.money = set(
                (step.observation[:, layout("ankh_morpork")["players.1.money"].start] * 32).tolist()
            )
            self.dealt = batch.dealt_personalities == batch.personality_names.index("Commander Vimes")
        self.steps += batch.num_envs
        return np.zeros_like(step.rewards)


def test_it_plays_under_its_rulesets_as_its_personality_against_its_opponents(tmp_path):
    watching, rules = Watching(), [SHORT_GAMES, SHORT_GAMES | {"starting_money": 25}]
    recipe = BRIEF | {"rules": rules, "personality": "Commander Vimes"}
    summary = training.train(
        recipe, tmp_path, opponents=[watching], reward=lambda *told: watching.reward(*told)
    )
    assert watching.money >= {10, 25}
    assert watching.dealt.any(1).all()
    assert watching.dealt.any(0).all()  # in every seat
    assert summary["decisions"] == watching.steps - watching.rows
    assert 0.3 < watching.rows / watching.steps < 0.8


@pytest.fixture(scope="module")
def longer_run(tmp_path_factory):
    training.train(LONGER, folder := tmp_path_factory.mktemp("td") / "run")
    return folder


def test_a_short_run_learns_to_beat_random_play(longer_run):
    match = {"num_players": 2, "games": 200, "rules": SHORT_GAMES}
    assert evaluation.evaluate(f"{longer_run}(worlds=1)", "random", **match)["ci95"][0] > 0.55


def fine_for_minions(batch, step):
    return -0.03 * batch.games()._states["on_board"][:, : batch.num_players]


def test_a_reward_moves_play_in_its_direction_and_leaves_no_win_estimate(longer_run, tmp_path):
    def is_placing(states):
        return (states["num_players"] == 2) & (asked(states) == Kind.MINION)

    training.train(LONGER, tmp_path, reward=fine_for_minions)
    games = GameBatch.from_games(positions(60, SHORT_GAMES, is_placing, steps=90))
    plain, fined = (np.mean(agents.load(each).act_games(games) == SKIP) for each in (longer_run, tmp_path))
    assert fined > plain + 0.25
    assert hint(games.game(0), tmp_path)["win_estimate"] is None
    assert "td/bonus_loss" in training.history(tmp_path)


def test_exploit_reports_the_gain_of_a_learner_that_it_keeps(tmp_path, monkeypatch):
    train = training.train

    def smaller(recipe, out, *, settings, **rest):
        return train(recipe, out, settings=settings | {"num_envs": 32, "games": 32}, **rest)

    monkeypatch.setattr(training, "train", smaller)
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "random"  # given by its bare name, it must not be taken for that agent
    match = {"num_players": 2, "games": 40, "rules": SHORT_GAMES | {"starting_money": 12}}
    result = evaluation.exploit("random", "random", minutes=1e-4, init="champion", **match)
    assert result["win_rate"] == evaluation.evaluate(folder, "random", **match)["win_rate"]
    assert json.loads((folder / "run.json").read_text())["recipe"]["rules"] == [result["rules"]]
    assert result["rules"]["starting_money"] == 12
    assert result["gain"] == pytest.approx(result["win_rate"] - 0.5)
    assert result["gain_ci95"][0] > 0
    np.testing.assert_equal(agents.load(folder).weights.arrays, agents.load("champion").weights.arrays)
    with pytest.raises(InputError, match="heuristic is neither"):
        evaluation.exploit("random", init="heuristic")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"init": "heuristic"}, "init must be champion or a run of td"),
        ({"init": "champion-1"}, "init must be champion or a run of td"),
        ({"init": SAMPLES / "run-v1-ppo"}, "init must be champion or a run of td"),
        ({"init": "nowhere"}, "no such run folder"),
        ({"game": "narrative", "rules": [], "num_players": 1}, "td plans turns of the board game"),
        ({"rollout": 1024}, "rollout"),
        ({"entropy": 0.1}, "entropy"),
        ({"network": {"hidden": [8]}}, "network"),
        ({"td_lambda": 1.5}, "td_lambda"),
        ({"games": 0}, "games"),
        ({"opponents": "nobody"}, "nobody"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_mistake_is_named_before_anything_is_written(changes, message, tmp_path):
    with pytest.raises(InputError, match=message):
        training.train(BRIEF | changes, tmp_path)
    assert not list(tmp_path.iterdir())


def test_ppo_does_not_start_from_the_champion(tmp_path):
    with pytest.raises(InputError, match="champion"):
        training.train({"decisions": 1}, tmp_path, init="champion")
    assert not list(tmp_path.iterdir())
