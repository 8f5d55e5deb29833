import numpy as np
import pytest

from morpork import agents
from morpork.agents._torch.champions import race
from morpork.agents._torch.champions.playouts import Playouts
from morpork.envs import BatchEnv, GameBatch
from morpork.envs._ankh_morpork.engine.actions import SKIP
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.observation import OBSERVATION
from support.ankh_morpork_position import FILLER, Position
from support.tables import play_on

VIMES_FIRST = ["Commander Vimes", "Lord Rust", "Lord Vetinari"]
OLD_SEARCH = "search(rollouts=24, weights='tests/samples/run-v1-critic_ppo')"


@pytest.fixture(scope="module")
def views():
    batch = BatchEnv("ankh_morpork", 9, [2, 3, 4], seed=0, threads=1)
    play_on(batch, "champion-1", 60)
    return [batch.view(slot) for slot in range(9)]


@pytest.mark.parametrize("name", ["champion", "search(rollouts=24)", "search(milliseconds=1)", OLD_SEARCH])
def test_a_batch_of_mixed_tables_gets_legal_moves_and_its_finished_games_are_passed_over(name):
    batch = BatchEnv("ankh_morpork", 42, [2, 3, 4], seed=0, threads=1, rules=["standard", "no-vimes"])
    play_on(batch, "random", 50)
    over = batch.games()[:1]
    over.playout()
    games = GameBatch.from_games([over.game(0), *map(batch.games().game, range(42))])
    actions = agents.load(name, seed=0).act_games(games)
    assert games.action_mask[np.arange(43), actions].tolist() == [0] + [1] * 42
    assert agents.load(name).act_games(games[:0]).shape == (0,)


@pytest.mark.parametrize("name", ["champion", "search", OLD_SEARCH])
def test_games_of_the_other_kind_are_refused(name):
    batch = BatchEnv("narrative", 2, seed=0)
    batch.reset()
    with pytest.raises(ValueError, match="plays ankh_morpork"):
        agents.load(name).act_games(batch.games())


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
        assert [sum(row.values()) for row in advice["beliefs"]] == pytest.approx([1] * len(view["players"]))
        if name not in ("easy", "medium"):  # which have the first champion's
            assert advice["beliefs"] == [pytest.approx(row, abs=1e-5) for row in agents.beliefs(view)]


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
    playouts = Playouts(agents.load("champion").network)
    skipped, drawn = playouts.chances(GameBatch.from_games([table.game] * 2), actions, np.zeros(2, int))
    assert 0 < skipped < drawn == 1


def test_search_follows_its_playouts_where_the_policy_disagrees(views, monkeypatch):
    overruled = 0
    monkeypatch.setattr(race, "_SLACK", np.inf)
    for view in views:
        chances = agents.advise(agents.load("champion"), view)["probabilities"]
        worst = min(chances, key=chances.get)
        monkeypatch.setattr(
            Playouts, "chances", lambda _, __, actions, *___, best=worst: 1.0 * (actions == best)
        )
        if len(chances) <= race._CANDIDATES:
            assert agents.load("search(rollouts=100)", seed=0).act(view) == worst
            overruled += chances[worst] < 0.5
    assert overruled


def test_worlds_follow_the_belief_and_stay_within_the_budget(views, monkeypatch):
    view, seen = max(views[2::3], key=lambda view: len(view["legal"])), []

    def undecided(_, games, actions, *__):
        seen.append(games._states["personality"].copy())
        return np.random.default_rng(len(seen)).random(len(actions))

    monkeypatch.setattr(Playouts, "chances", undecided)
    monkeypatch.setattr(race, "_CONFIDENCE", 1e9)
    monkeypatch.setattr(race, "_SLACK", np.inf)
    agents.load("search(rollouts=5000)", seed=0).act(view)
    personalities = np.concatenate(seen)
    assert 4990 < len(personalities) <= 5000
    believed = np.array([list(row.values()) for row in agents.beliefs(view)])
    assert np.abs(np.eye(7)[personalities].mean(0) - believed).max() < 0.06


def test_each_search_of_a_batch_follows_its_own_playouts(views, monkeypatch):
    """More positions than race at once, and each is told that another of its actions wins."""
    monkeypatch.setattr(race, "_SLACK", np.inf)
    fitting = [view for view in views if len(view["legal"]) <= race._CANDIDATES] * 5
    games = GameBatch.from_games([GameBatch.from_view(view, 1).game(0) for view in fitting])

    def highest_wins(_, tries, actions, *__):
        return 1.0 * (actions == (tries.action_mask * np.arange(tries.action_mask.shape[1])).argmax(1))

    monkeypatch.setattr(Playouts, "chances", highest_wins)
    found = agents.load("search(rollouts=100)", seed=0).act_games(games)
    assert found.tolist() == [max(action["id"] for action in view["legal"]) for view in fitting]


def test_a_race_stops_when_its_time_would_not_cover_another_round():
    """Two candidates, 12 worlds and 1 ms a rollout take 24 ms. Another 20 ms are 10 worlds."""
    timed = race.Race(np.arange(2), np.zeros(2), 0.5, np.inf, 0.0441)
    assert timed.worlds_wanted() == 12
    timed.note(np.full(24, 0.5), 0.001)
    assert timed.worlds_wanted() == 10
    timed.note(np.full(20, 0.5), 0.001)
    assert timed.worlds_wanted() == 0


@pytest.mark.parametrize("name", ["champion", "search(rollouts=200)"])
def test_a_lord_who_is_one_minion_from_an_unbreakable_goal_places_it(name):
    """A Lord needs four areas, and there is no trouble in which a rival could remove a minion."""
    table = Position(
        4,
        personalities=["Lord Rust", "Commander Vimes", "Lord Vetinari", "Dragon King of Arms"],
        money=[0] * 4,
        hands={0: ["Groat", "Librarian", "Mr Gryle"], 1: ["Dorfl", "Stanley"]},
        minions={"Dimwell": [2], "Longwall": [2], "Nap Hill": [2]},
    )
    player = agents.load(name, seed=0)
    while table.draw().to_move == 0:
        table.apply(player.act(table.view(0)))
    assert sum(area["minions"][0] > 0 for area in table.view(0)["areas"]) == 4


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
        ("search(weights='tests/samples/run-v1-ppo')", "not of the champion's kind"),
        ("champion(temperment=2)", "setting of champion"),
    ],
)
def test_bad_settings_are_named(name, cause):
    with pytest.raises(ValueError, match=cause):
        agents.load(name)
