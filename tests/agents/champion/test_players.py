import numpy as np
import pytest

from morpork import agents
from morpork.agents._champion import WEIGHTS, search
from morpork.agents._champion.playouts import Playouts
from morpork.envs import BatchEnv, new_game
from morpork.envs._ankh_morpork.engine.actions import SKIP
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.observation import OBSERVATION
from support.ankh_morpork_position import FILLER, Position
from support.tables import play_on, started_batch

VIMES_FIRST = ["Commander Vimes", "Lord Rust", "Lord Vetinari"]


@pytest.fixture(scope="module")
def views():
    batch = BatchEnv("ankh_morpork", 9, [2, 3, 4], seed=0, threads=1)
    play_on(batch, "champion", 60)
    return [batch.view(slot) for slot in range(9)]


def test_the_weights_fit_the_wheel():
    assert WEIGHTS.stat().st_size <= 5_000_000


@pytest.mark.parametrize(
    "name", ["champion", "easy", "medium", "hard", "search(rollouts=30)", "expert(rollouts=1)"]
)
def test_advice_is_whole_and_repeatable(name, views):
    first, second = agents.load(name, seed=3), agents.load(name, seed=3)
    for view in views:
        advice = agents.advise(first, view)
        assert advice["action"] == second.act(view)
        assert list(advice["probabilities"]) == [action["id"] for action in view["legal"]]
        assert sum(advice["probabilities"].values()) == pytest.approx(1)
        assert advice["probabilities"][advice["action"]] > 0
        assert 0 <= advice["win_estimate"] <= 1
        assert advice["beliefs"] == [pytest.approx(row, abs=1e-6) for row in agents.beliefs(view)]


def test_an_agent_without_opinions_gives_only_its_move(views):
    advice = agents.advise(agents.load("eager", seed=0), views[0])
    assert [key for key, value in advice.items() if value is not None] == ["action"]


def test_a_playout_that_ends_the_game_is_worth_its_result():
    """With four cards left, the Librarian's four end the game for Vimes."""
    table = Position(
        personalities=VIMES_FIRST,
        hands={0: FILLER, 1: ["Dorfl", "Stanley"]},
        deck=["Dwarves", "Ruby", "Errol", "Death"],
    ).play("Librarian")
    actions = np.array(table.game.legal_actions())
    states = np.tile(table.game._states.view(np.uint8), (2, 1))
    playouts = Playouts(agents.load("champion").network, started_batch(2), {})
    (skipped, drawn), _ = playouts.outcomes(states, np.zeros(2, int), actions, np.inf)
    assert 0 < skipped < drawn == 1


def test_search_follows_its_playouts_where_the_policy_disagrees(views, monkeypatch):
    overruled = 0
    monkeypatch.setattr(search, "_SLACK", np.inf)
    for view in views:
        chances = agents.advise(agents.load("champion"), view)["probabilities"]
        worst = min(chances, key=chances.get)
        monkeypatch.setattr(
            Playouts,
            "outcomes",
            lambda _, __, ___, actions, ____, best=worst: (1.0 * (actions == best), False),
        )
        if len(chances) <= 10:
            assert agents.load("search(rollouts=100)", seed=0).act(view) == worst
            overruled += chances[worst] < 0.5
    assert overruled


def test_worlds_follow_the_belief_and_stay_within_the_budget(views, monkeypatch):
    view, seen = max(views[2::3], key=lambda view: len(view["legal"])), []

    def undecided(_, states, deals, actions, deadline):
        seen.append(states.view(new_game("ankh_morpork")._states.dtype)["personality"][:, 0].copy())
        return np.random.default_rng(len(seen)).random(len(actions)), False

    monkeypatch.setattr(Playouts, "outcomes", undecided)
    monkeypatch.setattr(search, "_CONFIDENCE", 1e9)
    monkeypatch.setattr(search, "_SLACK", np.inf)
    agents.load("search(rollouts=5000)", seed=0).act(view)
    personalities = np.concatenate(seen)
    assert 4990 < len(personalities) <= 5000
    believed = np.array([list(row.values()) for row in agents.beliefs(view)])
    assert np.abs(np.eye(7)[personalities].mean(0) - believed).max() < 0.06


@pytest.mark.parametrize("level", ["easy", "medium"])
def test_the_weak_levels_do_not_turn_down_free_money(level):
    batch, player = BatchEnv("ankh_morpork", 128, 4, seed=0, threads=1), agents.load(level, seed=0)
    step, answers = batch.reset(), []
    for _ in range(150):
        actions = player.act_batch(step.observation, step.action_mask)
        answers += actions[step.observation.view(OBSERVATION)["step"][:, 0, Kind.TAKE_MONEY] == 1].tolist()
        step = batch.step(actions)
    assert answers.count(SKIP) < 0.02 * len(answers)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("search(milliseconds=5, rollouts=5)", "not both"),
        ("search(milliseconds=0)", "milliseconds"),
        ("expert(rollouts=1e12)", "rollouts"),
        ("search(weights='nope')", "no run folder or file"),
        ("search(weights=3)", "must be a path"),
        ("search(weights='tests/samples/run-v1-ppo')", "has no critic"),
        ("champion(temperature=2)", "setting of champion"),
    ],
)
def test_bad_settings_are_named(name, cause):
    with pytest.raises(ValueError, match=cause):
        agents.load(name)
