import csv
import html
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from morpork import InputError, agents, training
from morpork.agents.internal.narrative import best_player
from morpork.envs import Record
from morpork.envs._narrative.loading import load_adventure
from morpork.evaluation import compare, evaluate
from morpork.evaluation._compare import sides
from morpork.evaluation._differences import compared
from morpork.evaluation._intervals import Sample
from support.narrative_adventures import DETOUR, scene, sheet, written

QUICK = {"num_players": 2, "games": 40}


def named(result, table):
    return {row["name"]: row for row in result["tables"][table]}


def test_a_thing_compared_with_itself_on_other_agent_seeds_covers_0_in_95_percent():
    covered = 0
    for seed in range(200):
        players = (agents.load("random", "narrative", 2 * seed + side) for side in (0, 1))
        a, b = (SimpleNamespace(act_batch=each.act_batch) for each in players)  # which cannot be reseeded
        low, high = compare(a, b, scenario="drill", games=60, seed=seed)["ci95"]
        assert low < high
        covered += low <= 0 <= high
    assert 182 <= covered <= 197  # a true 95% falls outside this once in a hundred


def test_a_planted_difference_is_found():
    """A gift of 0.25 to whoever survives changes no choice, and nobody dies in `drill`."""
    settings = {"score.survival": 0.25, "score.leftover": 0}
    plain = load_adventure("drill", settings | {"score.survival": 0}).data()
    result = compare(plain, "drill", "scenario", agent="random", settings=settings, games=50)
    assert result["ci95"] == pytest.approx([0.25, 0.25], abs=1e-5)
    assert result["a"]["ci95"][1] > result["b"]["ci95"][0]  # only the pairing can see it
    assert "B's is higher, beyond noise" in result["verdict"]


@pytest.mark.parametrize(("deals", "is_settled"), [(2, False), (5, False), (6, True)])
def test_a_few_deals_that_all_went_alike_may_be_luck(deals, is_settled):
    """Five alike have a chance of 2 in 32, and six of 2 in 64."""
    lost, won = ([Sample(np.full(deals, score), np.arange(deals), True)] for score in (0.0, 1.0))
    assert compared(lost, won, deals)["within_noise"] != is_settled


def test_so_may_a_rare_event_in_many_deals():
    def side(events):
        return [Sample(1.0 * (np.arange(1000) < events), np.arange(1000))]

    assert [compared(side(0), side(events), 1000)["within_noise"] for events in (5, 6)] == [True, False]


def test_each_side_is_what_evaluate_gives():
    result = compare("random", "eager", against="heuristic", seed=3, **QUICK)
    a, b = (evaluate(agent, "heuristic", seed=3, **QUICK) for agent in ("random", "eager"))
    assert (result["a"]["win_rate"], result["b"]["ci95"]) == (a["win_rate"], b["ci95"])
    assert result["difference"] == pytest.approx(b["win_rate"] - a["win_rate"])
    assert named(result, "seats")["Seat 1"]["b"] == b["by_seat"]["player_1"]["win_rate"]
    assert "did not differ" in compare("random", "Random", against="random", **QUICK)["verdict"]


def test_with_one_game_a_deal_the_interval_is_that_of_a_paired_t_test():
    rng, deals = np.random.default_rng(0), np.arange(30)
    a = rng.normal(size=30)
    b = a + rng.normal(-0.1, 0.5, 30)
    row = compared([Sample(a, deals, False)], [Sample(b, deals, False)], 30)
    assert (row["ci95_low"], row["ci95_high"]) == pytest.approx(stats.ttest_rel(b, a).confidence_interval())
    assert row["within_noise"]
    power = stats.norm.cdf(abs(np.mean(b - a)) / np.std(b - a, ddof=1) * row["games_to_settle"] ** 0.5 - 1.96)
    assert 0.8 <= power < 0.85


@pytest.mark.parametrize(("between_runs", "between_recipes"), [(0.3, 0), (0, 0.5), (0.05, 0.3)])
def test_the_interval_of_several_runs_allows_for_seeds_and_for_deals(between_runs, between_recipes):
    rng, deals, covered = np.random.default_rng(1), np.arange(50), 0

    def side(luck):
        recipe = luck + rng.normal(0, between_recipes, 50)  # a recipe suits some deals
        runs = [recipe + rng.normal(0, between_runs) + rng.normal(0, 0.3, 50) for _ in range(4)]
        return [Sample(run, deals, False) for run in runs]

    for _ in range(300):
        luck = rng.normal(size=50)
        covered += compared(side(luck), side(luck), 50)["within_noise"]
    assert 0.92 <= covered / 300 <= 0.985


def test_rulesets_show_personalities_seats_length_and_endings(tmp_path):
    result = compare(
        "standard", "no-vimes", "Rules", agent="eager", records=tmp_path, num_players=3, games=12
    )
    vimes = named(result, "personalities")["Commander Vimes"]
    assert (vimes["b"], vimes["difference"], result["difference"]) == (None, None, 0)
    ends = [Record.load(path).game.view(0) for path in sorted(tmp_path.glob("b/*.json"))]
    assert len(ends) == 12
    winners = [view["result"]["winners"] for view in ends]
    assert named(result, "seats")["Seat 2"]["b"] == pytest.approx(
        np.mean([(2 in seats) / len(seats) for seats in winners])
    )
    for ending, row in named(result, "endings").items():
        assert row["b"] == pytest.approx(np.mean([view["result"]["reason"] == ending for view in ends]))


def test_a_verdict_on_the_row_that_moved_most_is_false_one_time_in_twenty():
    rng, deals, false = np.random.default_rng(2), np.arange(100), 0
    for _ in range(400):
        rows = [[[Sample(1.0 * (rng.random(100) < 0.25), deals)] for _ in "ab"] for _ in range(8)]
        false += not all(compared(a, b, 100, len(rows))["within_noise"] for a, b in rows)
    assert 10 <= false <= 32  # a true 5% falls outside this once in a hundred; unadjusted, it would be 135


def test_a_comparison_allows_for_the_rows_of_each_table():
    """With this many rows and seeds, some intervals leave out 0 by luck alone."""
    same = {"cards": {"Here'n'Now": {"symbols": "assassinate $2 minion", "effect": ""}}}
    same["cards"]["The Agony Aunts"] = {"symbols": "scroll again", "effect": "gamble_theft"}
    results = [compare(None, same, "rules", agent="random", games=150, seed=seed) for seed in range(12)]
    rows = [row for result in results for row in result["tables"]["personalities"]]
    assert any(row["within_noise"] and not row["ci95_low"] <= 0 <= row["ci95_high"] for row in rows)
    assert sum("beyond noise" in result["verdict"] for result in results) <= 2


def test_a_planted_difference_between_rulesets_is_still_found():
    result = compare(None, {"goals": {"trouble": 5}}, "rules", agent="eager", games=300)
    assert "B's is" in result["verdict"]
    assert result["within_noise"] is False
    assert named(result, "personalities")["Dragon King of Arms"]["within_noise"] is False


def test_games_that_stall_are_left_out_of_each_goals_win_rate(tmp_path):
    options = {"agent": "heuristic", "num_players": 2, "games": 12, "records": tmp_path}
    result = compare(None, {"hand_size": 1}, "rules", **options)
    ends = [Record.load(path).result for path in tmp_path.glob("b/*.json")]
    decided = [end["winners"] for end in ends if end["reason"] != "truncated"]
    assert 0 < len(decided) < 12
    assert named(result, "seats")["Seat 0"]["b"] == pytest.approx(
        np.mean([(0 in seats) / len(seats) for seats in decided])
    )
    assert f"{1 - len(decided) / 12:.1%} of B's stalled" in result["verdict"]


def test_a_smaller_deck_makes_a_shorter_game():
    turns = named(compare(None, "small-deck", "rules", agent="eager", **QUICK), "length")["Turns"]
    assert turns["ci95_high"] < 0 < turns["b"]


def test_deaths_and_narrativium_are_counted():
    result = compare("spendthrift", "hoarder", scenario="default", games=90)
    tries = named(result, "narrativium")["Points spent on million to one"]
    assert tries["a"] > tries["b"]
    one, any_of_three = (row["a"] for row in result["tables"]["deaths"])
    assert 0 < one <= any_of_three <= 3 * one + 1e-9


def test_each_scenario_is_played_by_the_best_player_within_its_own_reach(monkeypatch):
    monkeypatch.setattr(sides, "best_player", partial(best_player, max_states=50))
    result = compare(DETOUR, "drill", "scenario", games=20)
    assert [result[side]["runs"][0]["agent"] for side in "ab"] == ["optimal", "tuned"]
    assert result["agent"] == "optimal and tuned"
    assert compare(DETOUR, DETOUR, "scenario", games=20)["agent"] == "optimal"


def test_a_story_that_runs_out_of_scenes_is_not_called_completed(tmp_path):
    """The door opens 64% of the time, and only then is the roof one of two scenes."""
    scenes = [scene("door", "wits speed", on_failure="door"), scene("roof", "wits speed", finale=True)]
    story = written([sheet("Ann", "greed", wits=3, speed=2)], scenes, scenes_per_session=30, track_length=0)
    result = compare(story, story, "scenario", settings={"scenes_per_session": 2}, games=600, out=tmp_path)
    cut_off, completed = (named(result, "endings")[name] for name in ("out of scenes", "completed"))
    assert cut_off["a"] == 0 < cut_off["b_ci95_low"] < 0.36 < cut_off["b_ci95_high"]
    assert completed["b"] == pytest.approx(1 - cut_off["b"])
    assert f"{cut_off['b']:.1%} of B's ran out of scenes" in result["verdict"]
    # Nobody has a point or can die.
    assert {path.stem for path in tmp_path.glob("*.csv")} == {"overall", "objectives", "length", "endings"}


def test_all_three_objectives_are_compared():
    result = compare(DETOUR, DETOUR, "scenario", settings={"score.objective": "finale"}, games=1500)
    score, finale = result["tables"]["score"][0], named(result, "objectives")["The finale is won"]
    assert (score["a"], finale["b"]) == pytest.approx((result["a"]["mean_score"], result["b"]["mean_score"]))
    assert (finale["a"], finale["b"]) == pytest.approx((0.64 * 0.64, (0.64 + 0.36 * 0.64) * 0.64), abs=0.04)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("eager", "random", "rule"), {}, "did you mean 'rules'"),
        (("eager", "random"), {"agent": "eager"}, "leave out `agent`"),
        (("standard", "no-vimes", "rules"), {"rules": "standard"}, "leave out `rules`"),
        (("eager", "random"), {"settings": {"hand_size": 4}}, "need vary"),
        (("eager,eager", "random"), {}, "entered twice"),
        (("hard,champion", "random"), {}, "entered twice"),
        (([], "random"), {}, "number of a side's runs"),
        (("eager", "randon"), {}, "did you mean 'random'"),
        (("standard", "standard", "rules"), {"settings": {"goals.truble": 7}}, "trouble"),
    ],
)
def test_a_wrong_argument_is_refused_before_any_game(arguments, options, message):
    with pytest.raises(InputError, match=message):
        compare(*arguments, **options, on_progress=pytest.fail)


def test_several_runs_a_side_have_their_learning_curves(tmp_path, monkeypatch):
    (tmp_path / "Course [2], Copy (1)").mkdir()
    monkeypatch.chdir(tmp_path / "Course [2], Copy (1)")
    small = {"decisions": 1024, "rollout": 512, "num_envs": 8, "minibatches": 2, "network.hidden": [8]}
    for seed, name in enumerate(["a1", "a2", "b1", "b2"]):
        training.train("drill", name, settings=small | {"seed": seed, "monitor": {"games": 4, "every": 512}})
    result = compare("a1, a2", "b*", scenario="drill", games=30, out="report")
    scores = [
        evaluate(run, game="narrative", scenario="drill", games=30)["mean_score"] for run in ("b1", "b2")
    ]
    assert [run["mean_score"] for run in result["b"]["runs"]] == pytest.approx(scores)
    assert result["b"]["mean_score"] == pytest.approx(np.mean(scores))
    curves = list(csv.DictReader(Path("report/learning_curves.csv").read_text().splitlines()))
    assert {row["side"] + row["run"] for row in curves} == {"Aa1", "Aa2", "Bb1", "Bb2"}
    assert result["verdict"] in html.unescape(Path(result["report"]).read_text())
    elsewhere = compare(
        f"{Path.cwd()}/a1(temperature=0)", f"{Path.cwd()}/b*", games=30, out="again", records="again"
    )
    assert elsewhere["b"]["mean_score"] == result["b"]["mean_score"]
    assert Path("again/learning_curves.csv").exists()
