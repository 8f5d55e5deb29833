"""The study's tables against values worked out by hand, and its files."""

import csv
import errno
from dataclasses import replace
from html.parser import HTMLParser

import pytest

from morpork.agents._narrative.scripted import Hoarder
from morpork.agents.internal.narrative import Guide, Optimal, Player, Threshold
from morpork.common import InputError, claimed
from morpork.envs.internal.narrative import load_adventure
from morpork.evaluation._narrative.study.findings import point_worth, strategies, uses
from morpork.evaluation._narrative.study.game_master import QUESTIONS
from morpork.evaluation._narrative.study.objectives import objectives, on_purpose, price_of_failing
from morpork.evaluation._narrative.study.reference import searched
from morpork.evaluation._narrative.study.report import _summary
from morpork.evaluation._narrative.study.solving import solve
from morpork.evaluation._narrative.study.study import study
from morpork.evaluation._narrative.study.subject import Subject
from morpork.evaluation._reporting import pages
from morpork.evaluation._reporting.tables import Finding
from support.narrative_adventures import DETOUR
from support.narrative_play import WALL, scenario
from support.narrative_reference import heist

HOSTILE = '=cmd|<script>alert("$\\frac$")</script>'

# Two scenes and one point. A roll earns 0.8 or 0.2, as likely as each other, and a million to one 1.8.
TWO_WALLS = scenario(
    title=HOSTILE,
    scenes_per_session=2,
    starting_narrativium=1,
    track_length=0,
    scenes=[WALL | {"title": HOSTILE}, WALL | {"difficulty": 3}],
    auditor={"spells": [], "improbable": ["city"]},
)
BEST = ((0.8 + 1.8) + (1.8 + 0.5)) / 2


def cells(rows, value, *keys):
    return {tuple(row[key] for key in keys) if keys[1:] else row[keys[0]]: row[value] for row in rows}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("study")


@pytest.fixture(scope="module")
def exact(folder):
    return study(
        TWO_WALLS, folder, games=400, sweep=[("starting_narrativium", [0, 1, 2]), ("score.finale", [0])]
    )["tables"]


def test_scores_and_regrets(exact):
    scores = cells(exact["strategies"], "score", "strategy")
    expected = {
        "optimal": BEST,
        "threshold": BEST,
        "spendthrift": 2.3,
        "hoarder": 1,
        "random": 0.75 * 1.8 + 1.25 * 0.5,
    }
    assert scores == pytest.approx(expected)
    assert cells(exact["strategies"], "regret", "strategy")["hoarder"] == pytest.approx(BEST - 1)
    assert {row["method"] for rows in exact.values() for row in rows} == {"exact"}


def test_when_and_on_what_points_are_spent(exact):
    shares = cells(exact["spend_or_save"], "share_spending", "scenes_left", "points_held")
    assert shares == pytest.approx({(2, 1): 0.5, (1, 1): 1})
    ways = cells(exact["scenes"], "share", "scene", "way")
    assert (ways[0, "million to one"], ways[1, "million to one"]) == pytest.approx((0.25 / 0.75, 1))
    assert cells(exact["uses"], "points", "strategy", "use")["random", "million to one"] == pytest.approx(
        0.75
    )


def test_the_worth_of_a_point(exact):
    # Before the last scene, it helps only in the half of the games whose own point is gone.
    assert cells(exact["point_worth"], "worth", "scene") == pytest.approx({1: 3.6 - BEST, 2: 0.5 * 1.3})


def test_a_sweep(exact):
    scores = cells(exact["sweep"], "score", "strategy", "key", "value")
    assert [scores["optimal", "starting_narrativium", each] for each in range(3)] == pytest.approx(
        [1, BEST, 3.6]
    )
    assert scores["optimal", "score.finale", 0] == pytest.approx(1.8)


def test_the_files_are_self_contained_and_keep_text_as_text(exact, folder):
    class Page(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append(tag)
            links.extend(value for key, value in attributes if key in ("src", "href"))

    tags, links = [], []
    Page().feed((folder / "report.html").read_text(encoding="utf-8"))
    assert "script" not in tags
    # Every point is spent, and on a million to one, so the report leaves out the rest.
    shown = {name: rows for name, rows in exact.items() if name != "unspent"}
    shown["uses"] = [row for row in exact["uses"] if row["use"] == "million to one"]
    shown["scenes"] = [row for row in exact["scenes"] if row["way"] in ("roll", "million to one")]
    assert len(links) == len(shown) == len(list(folder.glob("*.csv")))
    assert all(link.startswith("data:image/png;base64,") for link in links)
    for name, rows in shown.items():
        with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            written = list(csv.DictReader(file))
        assert [list(row) for row in written] == [list(row) for row in rows]
        assert not any(row.get("title", "").startswith("=") for row in written)


def test_estimates_are_marked_and_cover_the_exact_values(tmp_path):
    tables = study(TWO_WALLS, tmp_path, games=2000, search_games=0, max_states=1)["tables"]
    assert {(row["method"], row["games"]) for rows in tables.values() for row in rows} == {("estimate", 2000)}
    first_scene = next(row for row in tables["spend_or_save"] if row["scenes_left"] == 2)
    for row, expected in [
        (tables["strategies"][0], BEST),
        (first_scene, 0.5),
        (tables["point_worth"][0], 3.6 - BEST),
    ]:
        # One 95% interval in twenty misses, so this allows twice its width.
        low, high = row["ci95_low"], row["ci95_high"]
        assert abs((low + high) / 2 - expected) < high - low < 0.15


def test_the_split_at_creation(tmp_path):
    creation = {"species": ["human"], "attributes": ["wits"], "kept": [0, 1, 5]}
    settings = {
        "sheets": [],
        "creation": creation,
        "starting_narrativium": 0,
        "scenes": [WALL],
        "scenes_per_session": 1,
    }
    rows = study(TWO_WALLS, tmp_path, settings=settings, games=20)["tables"]["creation"]
    assert cells(rows, "score", "points_kept") == pytest.approx({0: 0.8, 1: 1.8, 5: 1.8})


def test_a_wholly_selfish_party_pays_only_for_its_own_goals(tmp_path):
    settings = {
        "num_players": 2,
        "scenes_per_session": 4,
        "goals": ["glory", "riches"],
        "scenes.0.goal": "glory",
        "score.goal": 2,
    }
    values = cells(
        study(TWO_WALLS, tmp_path, settings=settings, games=200, search_games=0)["tables"]["party"],
        "value",
        "selfishness",
        "measure",
    )
    on_others = ["points on a scene in own spotlight", "points on a scene passed on by others"]
    assert sum(values[0, measure] for measure in on_others) > 0.3
    assert sum(values[1, measure] for measure in on_others) == 0 < values[1, "points on own goal"]
    assert values[1, "party's score"] < values[0, "party's score"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"games": 1}, "games must be"),
        ({"sweep": ("foresigt", [1])}, "did you mean 'foresight'"),
        ({"sweep": ("foresight", [1, 9])}, "foresight: Input should be less"),
        ({"sweep": ("foresight", [])}, "number of values"),
        ({"sweep": {"sessions": [1, 2]}}, "a sweep is a key and a list"),
        ({"sweep": ("sessions", 3)}, "a sweep is a key and a list"),
        ({"sweep": [("sessions", [1]), ("Sessions", [2])]}, "given twice"),
        ({"agents": ["optimal(max_states=[1])"]}, "max_states must be"),
        ({"agents": ["hoarder"]}, "already has"),
        ({"agents": ["threshold(bar=1)"] * 2}, "entered twice"),
        ({"agents": "Hoarder"}, "already has"),
    ],
)
def test_a_wrong_request_is_refused_before_anything_is_written(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        study("drill", tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_a_study_overwrites_nothing(tmp_path):
    (tmp_path / "uses.csv").write_text("mine")
    with pytest.raises(InputError, match="not empty"):
        study("drill", tmp_path)


def test_two_reports_cannot_share_a_folder(tmp_path):
    with claimed(tmp_path), pytest.raises(InputError, match="another process is writing"):
        study("drill", tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_report_that_cannot_be_finished_leaves_nothing(tmp_path, monkeypatch):
    def fill_up(path, content):
        if path.suffix == ".html":
            raise OSError(errno.ENOSPC, "No space left on device", str(path))
        path.write_bytes(content)

    monkeypatch.setattr(pages, "write_atomically", fill_up)
    report = pages.Report(
        {"morpork_version": "1", "environment": "e"},
        "",
        "",
        [],
        [Finding("a", "A", "", [{"x": 1}])],
        lambda _: b"",
        files={"a.md": ""},
    )
    with pytest.raises(OSError, match=r"report\.html"), claimed(tmp_path) as folder:
        pages.write_report(folder, report)
    assert not list(tmp_path.iterdir())


# The thief rolls at the gate, which works 3 times in 4, and the clerk must take the next scene, since
# the thief's Force is barred. Nobody has a point, so a failure in the pit leads to a deal, which is hopeless.
FORK = heist(2) | {
    "sessions": 1,
    "score": {},
    "death": {"ghosts": False, "deal": {"attributes": ["speed"]}},
    "sheets": [
        {"name": "The thief", "attributes": {"wits": 5}, "vices": ["tea"], "injuries": {"force": "barred"}},
        {"name": "The clerk", "attributes": {"force": 5}, "vices": ["tea"], "narrativium": 0},
    ],
    "scenes": [
        {"name": "gate", "attributes": ["wits"], "difficulty": -1, "on_success": "throne"},
        {"name": "pit", "attributes": ["force"], "stakes": "death", "on_failure": "end"},
        {"name": "throne", "attributes": ["force"], "difficulty": -1, "finale": True},
    ],
}
REACHES = 0.75 + 0.25 * 0.64
ANSWERS = {
    ("finale", "chance", "measure"): {"reached": REACHES, "won": REACHES * 0.75},
    ("endings", "chance", "ending"): {
        "success at throne": REACHES * 0.75,
        "failure at throne": REACHES * 0.25,
        "failure at pit": 0.25 * 0.36,
    },
    ("branches", "chance", "name", "leads_to", "outcome"): {
        ("gate", "throne", "success"): 0.75,
        ("gate", "pit", "failure"): 0.25,
        ("pit", "throne", "success"): 0.64,
        ("pit", "end", "failure"): 0.36,
        ("throne", "end", "success"): 0.75,
        ("throne", "end", "failure"): 0.25,
    },
    ("deaths", "deaths", "name"): {"pit": 0.25 * 0.36},
    ("spotlight", "share", "character"): {
        "The thief": 1 / (1.25 + REACHES),
        "The clerk": (0.25 + REACHES) / (1.25 + REACHES),
    },
    ("unspent", "points", "character"): {"The thief": 0, "The clerk": 0},
}


@pytest.mark.parametrize(("max_states", "tolerance"), [(10_000, 1e-9), (1, 0.08)])
def test_the_game_masters_questions(tmp_path, max_states, tolerance):
    tables = study(FORK, tmp_path, games=600, max_states=max_states)["tables"]
    for (name, value, *keys), expected in ANSWERS.items():
        assert cells(tables[name], value, *keys) == pytest.approx(expected, abs=tolerance), name
    assert tables["strategies"][0]["strategy"] == ("tuned" if max_states == 1 else "optimal")
    assert "party" not in tables  # there is nothing to be selfish about
    for row in (row for name in ("finale", "endings", "branches") for row in tables[name] if row["games"]):
        assert 0 <= row["ci95_low"] < row["chance"] < row["ci95_high"] <= 1


@pytest.mark.parametrize(("max_states", "tolerance"), [(10_000, 1e-9), (1, 0.07)])
def test_a_report_shows_each_objective_and_the_price_of_failing_on_purpose(max_states, tolerance):
    subject = Subject(load_adventure(DETOUR), {}, frozenset(), 2000, 0, max_states)
    values = cells(objectives(subject).rows, "value", "played_for", "measure")
    through_cellar = 5 * 0.8 + 0.64 * 3 * 0.8
    expected = {
        ("score", "score"): 2 + through_cellar,
        ("score", "finale"): 0.64 * 0.64,
        ("finale", "score"): 2 + 0.8 + 0.64 * 3 * 0.8 + 0.36 * through_cellar,
        ("finale", "finale"): (0.64 + 0.36 * 0.64) * 0.64,
        ("survival", "survival"): 1,
    }
    assert {key: values[key] for key in expected} == pytest.approx(expected, rel=tolerance)
    assert cells(on_purpose(subject).rows, "times", "name") == pytest.approx({"door": 1})
    assert "fails on purpose at: door. Such play costs the finale" in price_of_failing(subject)


def test_failing_that_costs_nothing_is_called_farming():
    result = solve(DETOUR, settings={"scenes.cellar.on_failure": "roof"})
    assert "only farms score" in result["fails_on_purpose"]
    assert result["earned"] == pytest.approx({"score": 2 + 4 + 2.4, "finale": 0.64, "survival": 1})
    assert solve(DETOUR, settings={"score.objective": "finale"})["fails_on_purpose"] is None


def test_the_summary_says_whose_points_it_counts():
    subject = Subject(load_adventure(TWO_WALLS), {}, frozenset(), 20, 0, 1)
    subject.plays.update({"search": subject.plays.pop("tuned")})
    subject.plays.update({"tuned": subject.plays["search"]})  # so that search is the reference
    tables = {each.name: each for each in (strategies(subject), uses(subject), point_worth(subject))}
    assert "The points of tuned go to: million to one 100%." in _summary(subject, tables)


def test_exact_and_sampled_stories_agree_on_an_adventure_that_loops():
    exact = Subject(load_adventure(heist(2, shared_pool=True)), {}, frozenset(), 400, 0, 100_000)
    played = replace(exact, max_states=1)
    vars(played)["player"] = Player("optimal", Optimal(), None)
    for question in QUESTIONS:
        figures, estimates = (
            {
                str(list(row.values())[:-5][:2]): list(row.values())[-5:-2]
                for row in question(each).rows
                if row.get("outcome") != "failure"
            }
            for each in (exact, played)
        )
        assert estimates
        for key, (_, low, high) in estimates.items():
            assert abs((low + high) / 2 - figures[key][0]) <= high - low + 0.01, key


def test_the_lead_of_search_over_its_guide():
    play = searched(load_adventure(TWO_WALLS), Guide(Hoarder()), 2000, 100, 0)
    # A hoarder earns 1 on the two walls. Spending at once gains 1.8, less the 0.5 of the mean roll.
    assert play.lead.value == pytest.approx(1.8 - 0.5, abs=0.15)
    assert play.score.value == pytest.approx(1 + 1.8 - 0.5, abs=0.2)


def test_a_gift_is_shared_out_among_the_seats():
    # A second point buys the thief a million to one, and a first buys the clerk nothing.
    settings = {
        "scenes": [FORK["scenes"][0] | {"on_success": "end"}],
        "sheets.1.injuries": {"wits": "barred"},
        "narrativium.million_to_one_cost": 2,
        "sheets.0.narrativium": 1,
    }
    exact = Subject(load_adventure(FORK, settings), {"threshold": Threshold()}, frozenset(), 2000, 0, 1000)
    for subject in (exact, replace(exact, max_states=1)):
        assert point_worth(subject).rows[0]["worth"] == pytest.approx((1.8 - 1) / 2, abs=0.05)


def test_solving_writes_the_policy(tmp_path):
    result = solve(TWO_WALLS, agents="spendthrift", policy=tmp_path / "policy.csv")
    with pytest.raises(InputError, match="exists already"):
        solve("drill", policy=tmp_path / "policy.csv")
    assert (result["value"], result["agents"][0]["regret"]) == pytest.approx((BEST, BEST - 2.3))
    with (tmp_path / "policy.csv").open(encoding="utf-8", newline="") as file:
        actions = cells(csv.DictReader(file), "action", "scenes_played", "scenes_in_sight")
    assert actions["0", f"'{HOSTILE}"] == "roll with wits"
    assert actions["0", "a wall"] == actions["1", "a wall"] == "try a million to one"
