import json
from importlib import metadata

import numpy as np
import pytest
from scipy import stats

from morpork import agents
from morpork.envs import BatchEnv, Record, layout
from morpork.evaluation import compare, evaluate, readability, tactics, tournament
from morpork.evaluation._intervals import mean_interval, share_interval
from support.narrative_adventures import scene, sheet, written
from support.working import Oracle


class FirstLegal:
    """Plays from views alone, the same way each time."""

    def __init__(self):
        self.openings = []

    def act(self, view):
        if view["this_turn"]["number"] == 1 and view["this_turn"]["plays_owed"] and not view["discard"]:
            self.openings.append((view["personality"], *view["hand"]))
        return view["legal"][0]["id"]


class HighestLegal:
    def act(self, view):
        raise AssertionError("act_batch is the quick path")

    def act_batch(self, observation, action_mask):
        return (action_mask * np.arange(1, action_mask.shape[1] + 1)).argmax(1)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_mirror_match_of_a_steady_player_is_exactly_at_par(players):
    """Each deal is then one game seen from every seat, and its shares add up to one."""
    result = evaluate(HighestLegal(), HighestLegal(), num_players=players, games=60 * players)
    assert result["win_rate"] == pytest.approx(1 / players, abs=1e-6)
    assert [seat["games"] for seat in result["by_seat"].values()] == [60] * players


def test_a_mirror_match_of_random_players_has_par_in_its_interval():
    """A sound 95% interval misses four or more of twenty seeds once in sixty tries."""
    intervals = [evaluate("random", "random", games=400, seed=seed)["ci95"] for seed in range(20)]
    assert sum(low < 0.25 < high for low, high in intervals) >= 17
    assert all(high - low < 0.11 for low, high in intervals)


def test_both_sides_are_dealt_the_same_openings():
    one, other = FirstLegal(), FirstLegal()
    evaluate(one, other, num_players=2, games=4)
    assert set(one.openings) == set(other.openings)
    assert len(set(one.openings)) >= 2


def test_the_breakdowns_add_up_and_the_result_is_json():
    result = json.loads(json.dumps(evaluate("eager", ["random", "eager"], num_players=3, games=997)))
    assert (result["games"], len(result["by_personality"]), result["against"]) == (
        999,
        7,
        ["random", "eager"],
    )
    for key in ("by_personality", "by_ending", "by_seat"):
        groups = result[key].values()
        assert sum(group["games"] for group in groups) == 999
        assert sum(group["games"] * group["win_rate"] for group in groups) == pytest.approx(
            999 * result["win_rate"]
        )


def test_a_seed_fixes_the_result():
    first, again, other = (evaluate("random", "random", games=200, seed=seed) for seed in (1, 1, 2))
    assert first == again
    assert first["by_personality"] != other["by_personality"]


@pytest.mark.parametrize(
    "measure",
    [
        lambda agent: evaluate(agent, "random", games=40),
        lambda agent: evaluate("eager", agent, games=40),
        lambda agent: compare(agent, "eager", against="random", games=40),
        lambda agent: tactics(agent, positions=3),
    ],
    ids=["evaluate", "against", "compare", "tactics"],
)
def test_an_object_that_can_be_reseeded_gives_the_same_result_again(measure):
    agent = agents.load("random")
    assert measure(agent) == measure(agent)


@pytest.mark.parametrize(
    ("agent", "against", "options"),
    [
        ("hoarder", None, {"game": "narrative"}),
        ("hoarder", " Hoarder()", {"game": "narrative"}),
        (agents.load("hoarder", "narrative"), "hoarder", {"game": "narrative"}),
        (steady := HighestLegal(), steady, {}),
        (steady, [HighestLegal(), steady], {}),  # it then has every other seat
    ],
)
def test_an_agent_that_meets_itself_plays_no_game_twice(agent, against, options, tmp_path):
    evaluate(agent, against, games=12, records=tmp_path, **options)
    assert len({str(json.loads(path.read_text())["steps"]) for path in tmp_path.iterdir()}) == 12


def test_agents_are_never_compared_with_their_own_eq():
    class Touchy(HighestLegal):
        __eq__ = pytest.fail

    assert evaluate(Touchy(), Touchy(), games=4, per_game=True)["per_game"]["deal"] == [0] * 4


class HandReader(HighestLegal):
    """Notes each hand that it is shown."""

    def __init__(self):
        self.hands = set()

    def act_batch(self, observation, action_mask):
        self.hands |= {row.tobytes() for row in observation[:, layout("ankh_morpork")["hand"]]}
        return super().act_batch(observation, action_mask)


@pytest.mark.parametrize(
    "measure",
    [
        lambda agent: evaluate(agent, "random", num_players=2, games=8),
        lambda agent: compare("standard", "no-vimes", "rules", agent=agent, num_players=2, games=4),
        lambda agent: tournament([agent], num_players=2, games=4, positions=0),
        lambda agent: readability(agent, num_players=2, games=4, fit_games=100),
    ],
    ids=["evaluate", "compare", "tournament", "readability"],
)
def test_no_measurement_plays_the_deals_of_an_environment_with_its_seed(measure):
    measure(tested := HandReader())
    step, trained = BatchEnv("ankh_morpork", 16, 2, seed=0).reset(), HandReader()
    trained.act_batch(step.observation, step.action_mask)
    assert len(tested.hands) > len(trained.hands) == 16
    assert not tested.hands & trained.hands


def test_a_result_says_what_was_played_in_terms_that_play_it_again():
    for options in (
        {"rules": "no-vimes", "personality": "lord rust"},
        {"game": "narrative_v1", "scenario": "drill"},
    ):
        result = evaluate("random", games=4, **options)
        assert result["morpork_version"] == metadata.version("morpork")
        told = {key: result.get(key) for key in ("num_players", "rules", "scenario", "personality", "seed")}
        assert evaluate("random", game=result["environment"], games=4, **told) == result


def test_a_personality_can_be_fixed():
    result = evaluate("random", "random", games=10, personality="chrysoprase")
    assert {name: group["games"] for name, group in result["by_personality"].items()} == {"Chrysoprase": 12}


def test_each_seats_personality_can_be_fixed_from_the_agents_round(tmp_path):
    wanted = ["lord rust", "any", "Chrysoprase"]
    result = evaluate("random", "eager", games=4, personality=wanted, records=tmp_path)
    assert (result["personality"], result["personalities"]) == (
        "Lord Rust",
        ["Lord Rust", None, "Chrysoprase", None],
    )
    for seat, path in enumerate(sorted(tmp_path.iterdir())):
        dealt = next(game for game, _ in Record.load(path).positions() if not game.is_chance)
        assert dealt.view(seat)["personality"] == "Lord Rust"
        assert dealt.view((seat + 2) % 4)["personality"] == "Chrysoprase"
    for names, message in [(["any"] * 5, "too many for 4 seats"), (["Lord Rust"] * 2, "only one seat")]:
        with pytest.raises(ValueError, match=message):
            evaluate("random", personality=names)


def test_an_agent_that_can_be_reseeded_is_not_built_for_each_game(monkeypatch):
    built, usual = [], Oracle.__init__
    monkeypatch.setattr(Oracle, "__init__", lambda self, game, seed: built.append(usual(self, game, seed)))
    match = {"against": "random", "game": "narrative", "scenario": "drill", "games": 6, "illegal": "random"}
    anew = evaluate("support.working:Oracle", **match)
    assert len(built) == 1 + 6  # one is to check the name
    monkeypatch.setattr(Oracle, "reseed", lambda self, seed: self.rng.seed(seed), raising=False)
    assert evaluate("support.working:Oracle", **match) == anew
    assert len(built) == 7 + 2


def test_the_narrative_game_reports_a_mean_score():
    """Never spending, the drill is worth 4."""
    result = evaluate("hoarder", game="narrative", scenario="drill", games=4000)
    low, high = result["ci95"]
    assert 3.8 < low < 4 < high < 4.2
    assert low < result["mean_score"] < high


def test_an_illegal_action_is_an_error_and_not_a_loss():
    class Stubborn:
        def act(self, view):
            return 203

    with pytest.raises(ValueError, match=r"illegal action 203 \(the power of Nap Hill\)"):
        evaluate(Stubborn(), "random", games=4)


def test_with_one_game_a_deal_the_interval_is_students():
    scores = np.random.default_rng(0).normal(size=30)
    assert mean_interval(scores, np.arange(30)) == pytest.approx(
        stats.ttest_1samp(scores, 0).confidence_interval()
    )


def test_with_one_game_a_deal_the_interval_of_a_share_is_wilsons():
    expected = stats.binomtest(300, 1000).proportion_ci(method="wilson")
    assert share_interval(np.repeat([1.0, 0.0], [300, 700]), np.arange(1000)) == pytest.approx(
        expected, abs=1e-4
    )


def test_repeating_a_deal_does_not_narrow_the_interval():
    shares, deals = np.arange(50) % 3 / 2, np.arange(50)
    for interval in (share_interval, mean_interval):
        assert interval(shares.repeat(4), deals.repeat(4)) == pytest.approx(interval(shares, deals))


def test_winning_every_game_still_leaves_doubt():
    low, high = share_interval(np.ones(400), np.arange(400) // 4)
    assert (low, high) == pytest.approx(stats.binomtest(100, 100).proportion_ci(method="wilson"), abs=1e-3)


@pytest.mark.parametrize(("scenes", "share"), [(1, 1), (2, 0.36), (3, 0.36 * 0.49), (30, 0)])
def test_a_story_that_runs_out_of_scenes_ends_so_in_a_match_as_in_a_comparison(scenes, share):
    """A die is below Ann's 5 points 4 times in 10, so both miss in 36% of rolls, or 49% after a setback.

    The roof needs a scene of its own, so the story is cut short if she fails in all scenes but the last.
    """
    way = [scene("door", "wits speed", on_failure="door"), scene("roof", "wits speed", finale=True)]
    story = written([sheet("Ann", "greed", wits=3, speed=2)], way, scenes_per_session=scenes, track_length=0)
    result = evaluate("random", scenario=story, games=2000, per_game=True)
    cut_short = result["by_ending"].get("out of scenes", {"games": 0})["games"]
    assert cut_short / 2000 == pytest.approx(share, abs=3 * (share * (1 - share) / 2000) ** 0.5)
    assert result["per_game"]["ending"].count("out of scenes") == cut_short
    assert result["per_game"]["ending"].count("completed") == 2000 - cut_short
    compared = compare(story, story, "scenario", agent="random", games=2000)["tables"]["endings"]
    shares = {name: each["games"] / 2000 for name, each in result["by_ending"].items()}
    assert {row["name"]: row["a"] for row in compared} == pytest.approx(shares)
