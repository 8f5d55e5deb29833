import csv
import json
from html.parser import HTMLParser
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats
from typer.testing import CliRunner

from morpork import agents
from morpork._cli import app
from morpork.common import InputError, MorporkError
from morpork.envs import BatchEnv
from morpork.envs.internal import make_rules, reset_to
from morpork.evaluation import evaluate, tournament
from morpork.evaluation._arguments import dealing_seed
from morpork.evaluation._board import beliefs
from morpork.evaluation._board.self_play import self_play
from morpork.evaluation._board.tournament import ratings
from morpork.evaluation._board.tournament.matches import entrants_of
from morpork.evaluation._board.tournament.ratings import Score, rate
from support.tables import play_on

GOAL_OF = [0, 1, 1, 1, 2, 3, 4]
HOSTILE = "=1+1|<script>$\\x$"


class LastLegal:
    """It has only `act`, so it counts as slow."""

    def act(self, view):
        return view["legal"][-1]["id"]


def believing(monkeypatch, guess_goals):
    monkeypatch.setattr(beliefs, "guess_goals", guess_goals)


def fixed_guesses(games, *_, belief=(0.1, 0.6, 0.1, 0.1, 0.1)):
    return [np.tile(chances, (len(games), 1)) for chances in (belief, [0.2] * 5)]


@pytest.fixture
def quick(monkeypatch):
    believing(monkeypatch, fixed_guesses)
    monkeypatch.setattr(ratings, "_RESAMPLES", 40)


def elo(share):
    return 1000 + 400 * np.log10(share / (1 - share))


def only(rows, **wanted):
    (row,) = (row for row in rows if wanted.items() <= row.items())
    return row


def test_two_agents_are_rated_by_their_odds():
    wins = np.repeat([2.0, 0.0], [150, 50])
    anchor, (rating, low, high) = rate([Score(1, 0, wins)], agents=2, anchor=0, players=2, seed=0)
    assert anchor.tolist() == [1000] * 3
    assert rating == pytest.approx(elo(300.5 / 401), abs=0.1)
    # Both games of each deal went alike, so they are worth 200 games and not 400.
    assert [low, high] == pytest.approx(elo(stats.beta.ppf([0.025, 0.975], 150, 50)), abs=8)


def test_winning_half_against_three_takes_three_times_the_strength(quick):
    assert rate([Score(1, 0, np.full(5000, 2.0))], 2, 0, 4, 0)[1, 0] == pytest.approx(elo(0.75), abs=0.1)
    assert rate([Score(0, 1, np.full(5000, 1.0))], 2, 0, 4, 0)[1, 0] == pytest.approx(1000, abs=0.1)


def test_an_agent_that_never_wins_has_a_finite_rating_and_jeffreys_interval():
    rating, low, high = rate([Score(1, 0, np.zeros(50))], 2, 0, 2, 0)[1]
    assert rating == pytest.approx(elo(0.5 / 101), abs=0.1)
    assert high == pytest.approx(elo(stats.beta.ppf(0.975, 0.5, 100.5)), abs=30)
    assert -np.inf < low < rating - 400


def test_simulated_strengths_are_recovered_and_covered(monkeypatch):
    monkeypatch.setattr(ratings, "_RESAMPLES", 100)
    rng, truth, covered = np.random.default_rng(0), np.array([700, 1000, 1100, 1300]), []
    strength = 10 ** (truth / 400)
    for seed in range(15):
        scores = [
            Score(one, table, rng.binomial(4, strength[one] / (strength[one] + 3 * strength[table]), 150))
            for one, table in zip(*np.nonzero(1 - np.eye(4)), strict=True)
        ]
        rating, low, high = rate(scores, 4, 1, 4, seed).T
        assert rating == pytest.approx(truth, abs=45)
        assert (high - low).max() < 70
        covered += list(((low < truth) & (truth < high))[[0, 2, 3]])
    assert np.mean(covered) > 0.8


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tournament") / "é report"
    entrants = ["random", "heuristic", type(HOSTILE, (LastLegal,), {})()]
    with pytest.MonkeyPatch.context() as monkeypatch:
        believing(monkeypatch, fixed_guesses)
        monkeypatch.setattr(ratings, "_RESAMPLES", 40)
        fractions = []
        options = {"games": 96, "slow_games": 3, "positions": 4, "seed": 7, "on_progress": fractions.append}
        result = tournament(entrants, folder, num_players=[4, 2], **options)
    return SimpleNamespace(
        folder=folder, fractions=fractions, **json.loads(json.dumps(result, allow_nan=False))
    )


def test_the_stronger_agent_leads(played):
    assert played.agents[0] == played.featured == played.anchor == "heuristic"
    assert only(played.tables["ladder"], players=4, agent="random")["ci95_high"] < 800
    assert played.fractions == sorted(played.fractions)
    assert played.fractions[-1] == 1


def test_the_report_says_whose_value_judged_the_cards(played):
    assert played.valued_by == "champion"
    assert "the value network of champion" in (played.folder / "report.html").read_text()


def test_of_the_levels_only_the_search_is_slow():
    entrants = entrants_of(["easy", "medium", "hard", "expert", "heuristic", LastLegal()])
    assert [each.name for each in entrants if each.is_slow] == ["expert", "LastLegal"]


def test_a_slow_agent_takes_only_a_single_seat(played):
    games = {
        (row["players"], row["agent"], row["against"]): row["games"] for row in played.tables["cross_table"]
    }
    quick = ("random", "heuristic")
    assert games == (
        {(players, one, table): 96 for players in (2, 4) for one in quick for table in quick}
        | {(players, HOSTILE, table): 4 for players in (2, 4) for table in quick}
        | {(2, one, HOSTILE): 4 for one in quick}
    )


@pytest.mark.parametrize("players", [2, 4])
def test_the_matches_agree_with_evaluate(played, players):
    match = evaluate("random", "heuristic", num_players=players, games=96, seed=7)
    cell = only(played.tables["cross_table"], players=players, agent="random", against="heuristic")
    assert [cell["win_rate"], cell["ci95_low"], cell["ci95_high"]] == [match["win_rate"], *match["ci95"]]
    mirror = only(played.tables["cross_table"], players=players, agent="heuristic", against="heuristic")
    assert mirror["ci95_low"] <= 1 / players <= mirror["ci95_high"]


def test_a_duel_counts_for_both_sides(quick):
    class Highest(LastLegal):
        def act_batch(self, observation, action_mask):
            return (action_mask * np.arange(1, 205)).argmax(1)

    class Lowest(LastLegal):
        def act_batch(self, observation, action_mask):
            return action_mask.argmax(1)

    # Neither uses chance, so the reverse match is the same games.
    field = tournament([Highest(), Lowest()], num_players=2, games=40)["tables"]["field"]
    reverse = evaluate(Lowest(), Highest(), num_players=2, games=40)
    seats = {f"Seat {name[-1]}": figures for name, figures in reverse["by_seat"].items()}
    for name, figures in {"Overall": reverse, **reverse["by_personality"], **seats}.items():
        row = only(field, agent="Lowest", **{"as": name})
        assert (row["win_rate"], row["games"]) == (pytest.approx(figures["win_rate"]), figures["games"])


def test_self_play_accounts_for_every_seat_and_win(played):
    rows = {
        name: [row for row in table if (row["players"], row["agent"]) == (4, "random")]
        for name, table in played.tables.items()
    }
    *each, pooled = rows["personalities"]
    lords = [row for row in each if row["personality"] in ("Lord Selachii", "Lord Rust", "Lord de Worde")]

    def wins(group):
        return sum(row["win_rate"] * row["games"] for row in group)

    assert sum(row["games"] for row in each) == 4 * 96
    assert wins(each) == pytest.approx(96)
    assert wins(rows["seats"]) == pytest.approx(96)
    assert wins([pooled]) == pytest.approx(wins(lords))
    assert sum(row["share"] for row in rows["endings"]) == pytest.approx(1)
    # Random play seldom reaches a goal, so the deck runs out.
    assert max(each, key=lambda row: row["win_rate"])["personality"] == "Commander Vimes"


def test_names_stay_text_in_every_file(played):
    class Reader(HTMLParser):
        tags, text = (), ""

        def handle_starttag(self, tag, attributes):
            self.tags += ((tag, dict(attributes).get("src", "")[:22]),)

        def handle_data(self, data):
            self.text += data

    page = Reader()
    page.feed((played.folder / "report.html").read_text())
    assert HOSTILE in page.text
    assert "count as slow" in page.text
    assert "script" not in dict(page.tags)
    assert page.tags.count(("img", "data:image/png;base64,")) == len(played.tables) == 11
    for name, rows in played.tables.items():
        written = list(csv.DictReader((played.folder / f"{name}.csv").read_text().splitlines()))
        assert [row["agent"] for row in written] == [row["agent"].replace("=", "'=") for row in rows]
    assert "\n| =1+1\\|\\<script\\>\\$\\\\x\\$ | " in (played.folder / "summary.md").read_text()


def test_each_other_seat_guesses_once_a_turn_has_ended(monkeypatch):
    """Against a second loop, which counts turns by whose they are, and looks through `Game.observe`."""
    seen = []

    def noting(games, observers, seats):
        seen.extend(games.observe(observers))
        return [np.tile(((seats - observers) % 4 + 1)[:, None] / 10, 5)] * 2  # tells which place was read

    believing(monkeypatch, noting)
    monkeypatch.setattr(beliefs, "_SIGHTINGS_PER_CALL", 100)
    onlookers = beliefs.Onlookers()
    tables = self_play(agents.load("eager", seed=0), make_rules("ankh_morpork"), 1, range(8), onlookers.watch)
    guesses = onlookers.guesses()

    batch, agent = BatchEnv("ankh_morpork", 8, 4), agents.load("eager", seed=0)
    step = reset_to(batch, dealing_seed(1), np.arange(8))
    playing, taken, expected, changed = np.arange(8), np.zeros((8, 4), int), [], 0
    while len(playing):
        before = [batch._game(slot).view(0)["turn"] for slot in range(8)]
        step = batch.step(agent.act_batch(step.observation[playing], step.action_mask[playing]), playing)
        playing = playing[~step.done[playing]]
        for slot in playing:
            game = batch._game(slot)
            for passed in range((game.view(0)["turn"] - before[slot]) % 4):
                seat = (before[slot] + passed) % 4
                taken[slot, seat] += 1
                personality = batch.personality_names.index(game.view(seat)["personality"])
                changed += personality != tables.dealt[slot, seat]
                for places in (1, 2, 3):
                    observation = game.observe((seat - places) % 4).tobytes()
                    expected.append((slot, taken[slot, seat], GOAL_OF[personality], places, observation))
    assert changed, "Zorgo must come up"
    places = (guesses.belief[:, 0] * 10).round() - 1
    assert list(zip(*guesses[:3], places, map(bytes, seen), strict=True)) == [
        row for row in expected if row[1] <= 15
    ]


def test_a_guess_is_the_observers_belief_with_the_lords_pooled():
    batch = BatchEnv("ankh_morpork", 3, 4, seed=1)
    play_on(batch, "eager", 90)
    observers, seats = np.array([0, 3, 2]), np.array([1, 0, 3])
    for model, found in zip(
        ("champion", "counting"), beliefs.guess_goals(batch.games(), observers, seats), strict=True
    ):
        for row in range(3):
            vetinari, *lords, dragon, chrysoprase, vimes = agents.beliefs(
                batch.view(row, observers[row]), model
            )[seats[row]].values()
            assert found[row] == pytest.approx([vetinari, sum(lords), dragon, chrysoprase, vimes], abs=1e-5)


def test_the_belief_is_scored_after_the_fifth_turn():
    rng, games = np.random.default_rng(0), np.arange(400).repeat(3)
    goals = rng.choice(5, 400, p=[0.1, 0.6, 0.1, 0.1, 0.1])[games]  # three observers of one player
    chances = fixed_guesses(games)
    fifth = beliefs.Guesses(games, np.full(1200, 5), goals, *chances)
    sixth = fifth._replace(turns=fifth.turns + 1, goal=0 * goals)
    guesses = beliefs.Guesses(*map(np.concatenate, zip(fifth, sixth, strict=True)))

    (score,) = beliefs.belief_score(guesses)
    reductions = 1 + np.log(np.where(goals[::3] == 1, 0.6, 0.1)) / np.log(5)
    assert (score["samples"], score["games"]) == (1200, 400)
    assert score["counting_log_loss"] == pytest.approx(np.log(5))
    assert score["reduction"] == pytest.approx(reductions.mean())
    interval = stats.ttest_1samp(reductions, 0).confidence_interval()
    assert (score["ci95_low"], score["ci95_high"]) == pytest.approx(interval)

    likely = only(beliefs.calibration(guesses), model="belief", bin_from=0.6)
    assert (likely["forecast"], likely["observed"]) == pytest.approx((0.6, (goals == 1).mean()))
    lords = only(beliefs.giveaway(guesses), goal="The three Lords")
    assert (lords["turns"], lords["probability"], lords["counting_probability"]) == pytest.approx(
        (5, 0.6, 0.2)
    )


def test_no_chance_for_a_true_goal_is_an_error(monkeypatch):
    believing(monkeypatch, lambda games, *_: fixed_guesses(games, belief=[0.25, 0, 0.25, 0.25, 0.25]))
    with pytest.raises(MorporkError, match="no chance to a true goal, The three Lords"):
        tournament("random", num_players=4, games=4)


def test_the_command_takes_one_agent_and_the_shipped_belief():
    arguments = ["tournament", "--agent", "eager", "--players", "4", "--positions", "0", "--games", "60"]
    result = json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)
    assert [row["rating"] for row in result["tables"]["ladder"]] == [1000]
    # With six other cards, counting starts at a loss of about 1.4, and goals ruled out lower it a little.
    assert 1.1 < only(result["tables"]["belief"])["counting_log_loss"] < 1.5
    assert "Commander Vimes" in CliRunner().invoke(app, [*arguments[:-1], "4"]).stdout


def test_slow_agents_alone_play_every_match_and_one_deal_gives_a_report(quick, tmp_path):
    result = tournament([LastLegal(), LastLegal()], tmp_path, num_players=3, slow_games=1)
    assert sorted(result["agents"]) == ["LastLegal", "LastLegal 2"]
    assert [row["games"] for row in result["tables"]["cross_table"]] == [3] * 4
    assert (tmp_path / "report.html").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"agents": []}, "number of agents"),
        ({"agents": ["random"] * 17}, "number of agents"),
        ({"agents": ["random", " random"]}, "entered twice"),
        ({"agents": ["random", "eagre"]}, "did you mean 'eager'"),
        ({"agents": type("\x1b[2J", (LastLegal,), {})()}, "printable"),
        ({"num_players": [2, 5]}, "num_players must be"),
        ({"num_players": []}, "player counts"),
        ({"games": 0}, "games must be"),
        ({"slow_games": 10**9}, "slow_games must be"),
        ({}, "is not empty"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_lost(tmp_path, arguments, message):
    (tmp_path / "summary.md").write_text("mine")
    with pytest.raises(InputError, match=message):
        tournament(**{"agents": "random", "out": tmp_path} | arguments)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
