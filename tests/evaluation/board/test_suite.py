import hashlib
import json
from collections import Counter
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest

from morpork import evaluation
from morpork.agents._torch.trained import frozen_file
from morpork.common import InputError
from morpork.envs import BatchEnv, Record
from morpork.envs.internal import reset_to
from morpork.evaluation._arguments import dealing_seed
from morpork.evaluation._board.suite import suite as running
from morpork.evaluation._board.suite.versions import SUITES
from morpork.evaluation._intervals import share_interval

V1 = SUITES["v1"]
DRAGON_KING = "Dragon King of Arms"


def test_v1_is_as_it_was_published():
    """If this fails, undo the change or make it v2: cited numbers would no longer compare."""
    played, digest = [], hashlib.sha256(frozen_file("champion-2").read_bytes())
    for match in V1.matches("random"):
        played.append((match.agents[1], match.rules.options(), match.games, match.personality))
        deals, seats = np.divmod(match.numbers(range(match.games)), match.rules.num_players)
        digest.update(json.dumps([deals.tolist(), seats.tolist()]).encode())
        batch = BatchEnv("ankh_morpork", len(set(deals)), threads=1, **match.rules.options())
        step = reset_to(batch, match.seed, np.unique(deals))
        digest.update(json.dumps(batch.dealt_personalities.tolist()).encode())
        for moment in range(300):  # through whole games, so that the decks, the dice and the rules count
            legal = step.action_mask.cumsum(axis=1)
            step = batch.step((legal > (moment % legal[:, -1:])).argmax(axis=1))
            digest.update(json.dumps([step.to_move.tolist(), step.ending.tolist()]).encode())
    assert played == [
        (opponent, {"num_players": players}, 360, None)
        for opponent in ("heuristic", "champion-2")
        for players in (2, 3, 4)
    ]
    assert digest.hexdigest()[:16] == "54a8716c68ce112c"


def test_nothing_else_is_dealt_its_games():
    assert V1.seed > dealing_seed(2**64 - 1)
    with pytest.raises(InputError, match="seed"):
        evaluation.evaluate("random", seed=V1.seed - dealing_seed(0))
    with pytest.raises(InputError, match="seed"):
        BatchEnv("ankh_morpork", 1, seed=V1.seed)
    deals = [
        {each // m.rules.num_players for each in m.numbers(range(m.games))} for m in V1.matches("random")
    ]
    assert len(set().union(*deals)) == sum(map(len, deals))


def test_what_sets_the_matches_apart_does_not_widen_the_interval():
    """Two matches of 5,000 deals, won 90% and 10% of the time: the variance is 0.09 / 10,000."""
    scores = np.concatenate([np.arange(5000) % 10 > 0, np.arange(5000) % 10 == 0]).astype(float)
    noise = scores - np.repeat([0.9, 0.1], 5000)
    expected = [0.5 - 1.96 * 0.003, 0.5 + 1.96 * 0.003]
    assert share_interval(scores, np.arange(10_000), noise) == pytest.approx(expected, abs=1e-5)


@pytest.fixture(scope="module")
def small():
    """With quick players in the place of the champions."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(SUITES, "v1", V1._replace(opponents=("eager",), players=(2, 4), games=28))
        patch.setattr(running, "_CHAMPION", "eager")
        yield


@pytest.fixture(scope="module")
def result(small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    return evaluation.suite("heuristic", folder, records=folder / "games")


def goal_of(personality):
    is_pooled = personality in ("Lord Rust", "Lord Selachii", "Lord de Worde")
    return "The three Lords" if is_pooled else personality


@pytest.fixture(scope="module")
def games(result):
    """From the records alone: the dealt goal, the result, and the seat's view after each turn of its own."""
    found = []
    for path in sorted(Path(result["report"]).parent.glob("games/*/*.json")):
        record = Record.load(path)
        seat, players = record.names.index("heuristic"), len(record.names)
        moments = [game for game, _ in record.positions() if not game.is_chance]
        views, after_turns = [game.view(seat) for game in [*moments, record.game]], {}
        last_turn = views[-1]["this_turn"]["number"]
        for view in views:
            ended = view["this_turn"]["number"] - 1
            ended += bool(view["result"] and view["result"]["reason"] == "personality")
            for turn in range(seat + 1, ended + 1, players):
                after_turns.setdefault(turn, view)
        ends = [(turn + players <= last_turn, view) for turn, view in after_turns.items()]
        found.append({"goal": goal_of(views[0]["personality"]), "seat": seat, "ends": ends} | record.result)
    return found


def share_won(game):
    return (game["seat"] in game["winners"]) / len(game["winners"])


def rows_of(result, table, **wanted):
    return [row for row in result["tables"][table] if wanted.items() <= row.items()]


def test_the_headline_is_the_mean_of_the_matches_and_repeats(result, games):
    assert result["games"] == len(games) == 56
    assert result["win_rate"] == pytest.approx(fmean(map(share_won, games)))
    assert result["win_rate"] == pytest.approx(fmean(row["win_rate"] for row in result["matches"]))
    assert result["par"] == (1 / 2 + 1 / 4) / 2
    again = evaluation.suite("heuristic")
    assert again == {key: result[key] for key in again} | {"report": None}
    assert result["champion"]["win_rate"] == evaluation.suite("eager")["win_rate"]
    gap = result["win_rate"] - result["champion"]["win_rate"]
    assert result["difference"]["win_rate"] == pytest.approx(gap)
    assert result["difference"]["ci95"][0] > 0
    assert json.loads(json.dumps(result)) == result


def test_wins_and_losses_are_those_of_the_records(result, games):
    for row in result["tables"]["personalities"]:
        assert row["agent"] == pytest.approx(fmean(share_won(g) for g in games if g["goal"] == row["goal"]))
    lost = Counter()
    for game in games:
        winner = goal_of(game["personalities"][game["winners"][0]])
        way = {
            "personality": f"{winner}, by the goal",
            "deck": f"{winner if winner == 'Commander Vimes' else 'On points'}, as the deck ran out",
            "riots": "On points, after riots",
        }[game["reason"]]
        lost[way] += (1 - share_won(game)) / len(games)
    told = {row["winner"]: row["agent"] for row in rows_of(result, "winners", goal="All") if row["agent"]}
    assert told == pytest.approx(dict(+lost))


def trouble(view):
    return sum(area["trouble"] for area in view["areas"])


def test_a_dragon_kings_progress_and_stops_are_those_of_the_records(result, games):
    """It needs eight trouble markers."""
    kings = [game["ends"] for game in games if game["goal"] == DRAGON_KING]
    assert all(view["personality"] == DRAGON_KING for ends in kings for _, view in ends)
    rows = [row for row in rows_of(result, "progress", goal=DRAGON_KING) if row["agent_games"]]
    assert len(rows) == max(map(len, kings))
    for row in rows:
        reached = [trouble(ends[row["turn"] - 1][1]) / 8 for ends in kings if len(ends) >= row["turn"]]
        assert (row["agent_games"], row["agent"]) == (len(reached), pytest.approx(fmean(reached)))
    met = fmean(any(trouble(view) >= 8 for _, view in ends) for ends in kings)
    stopped = fmean(any(trouble(view) >= 8 and goes_on for goes_on, view in ends) for ends in kings)
    assert 0 < stopped < met
    assert [row["agent"] for row in rows_of(result, "stops", goal=DRAGON_KING)] == pytest.approx(
        [met, stopped]
    )


def test_what_it_does_with_its_turns_is_what_the_views_say(result, games):
    for row in rows_of(result, "turns", change_in="trouble markers"):
        changes = [
            view["players"][game["seat"]]["last_turn"]["trouble"]
            for game in games
            if game["goal"] == row["goal"]
            for _, view in game["ends"]
        ]
        assert (row["agent_turns"], row["agent"]) == (len(changes), pytest.approx(fmean(changes)))


def test_the_report_has_each_table_and_says_where_an_agent_is_behind(result):
    from morpork.evaluation.internal import suite_headlines

    page = Path(result["report"])
    assert {path.stem for path in page.parent.glob("*.png")} == set(result["tables"])
    assert f"heuristic wins {result['win_rate']:.1%}" in page.read_text()
    assert "With no personality is it behind" in page.read_text()
    swapped = {
        name: [row | {"difference": -(row["difference"] or 0)} for row in rows]
        for name, rows in result["tables"].items()
    }
    lines = [*suite_headlines(result | {"tables": swapped})]
    assert any(line.startswith("As one of the three Lords") and "areas controlled" in line for line in lines)


def test_it_resumes_from_its_records(result):
    records = Path(result["report"]).with_name("games")
    next(records.glob("*/game-00003.json")).unlink()
    again = evaluation.suite("heuristic", records=records, resume=True)
    assert again["matches"] == result["matches"]
    with pytest.raises(InputError, match="is of a match with agents"):
        evaluation.suite("random", records=records, resume=True)
