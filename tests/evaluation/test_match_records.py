import numpy as np
import pytest

from morpork.common import InputError
from morpork.envs import Record
from morpork.evaluation import evaluate


def saved(folder):
    return [Record.load(path) for path in sorted(folder.iterdir())]


class Diarist:
    """Notes the view of each of its decisions."""

    def __init__(self):
        self.views = []

    def act(self, view):
        self.views.append(view)
        return view["legal"][-1]["id"]


@pytest.mark.parametrize(
    "options",
    [{"game": "ankh_morpork", "personality": "Lord Rust"}, {"game": "narrative"}],
    ids=lambda options: options["game"],
)
def test_the_records_are_the_games_that_were_measured(options, tmp_path):
    diarist, match = Diarist(), {"against": "random", "num_players": 3, "games": 6, "seed": 5, **options}
    result = evaluate(diarist, **match, records=tmp_path / "new" / "folder")
    assert result == evaluate(Diarist(), **match)
    records = saved(tmp_path / "new" / "folder")
    seats = [record.names.index("Diarist") for record in records]
    assert seats == [0, 1, 2] * 2
    views = [
        game.view(seat)
        for record, seat in zip(records, seats, strict=True)
        for game, _ in record.positions()
        if game.to_move == seat
    ]
    assert sorted(map(str, views)) == sorted(map(str, diarist.views))
    results = [(record.result, seat) for record, seat in zip(records, seats, strict=True)]
    if "win_rate" in result:
        shares = [(seat in each["winners"]) / len(each["winners"]) for each, seat in results]
        assert result["win_rate"] == pytest.approx(np.mean(shares))
    else:
        assert result["mean_score"] == pytest.approx(
            np.mean([each["returns"][seat] for each, seat in results])
        )


def test_records_name_the_opponents_where_they_sat(tmp_path):
    evaluate("random", ["hoarder", "spendthrift"], "narrative", 3, 4, records=tmp_path)
    assert [record.names for record in saved(tmp_path)] == [
        ["random", "hoarder", "spendthrift"],
        ["spendthrift", "random", "hoarder"],
        ["hoarder", "spendthrift", "random"],
        ["random", "spendthrift", "hoarder"],
        ["hoarder", "random", "spendthrift"],
        ["spendthrift", "hoarder", "random"],
    ]


def test_old_records_and_too_many_new_ones_are_refused(tmp_path):
    (tmp_path / "game-00007.json").write_text("precious")
    with pytest.raises(InputError, match="is not empty"):
        evaluate("random", "random", games=1, records=tmp_path)
    with pytest.raises(InputError, match="at most 100,000 games"):
        evaluate("random", "random", games=100_001, records=tmp_path / "other")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


class Failing(Diarist):
    """At its decision of this number it gives `answer()`."""

    def __init__(self, at, answer):
        super().__init__()
        self.at, self.answer = at, answer

    def act(self, view):
        usual = super().act(view)
        return self.answer() if len(self.views) == self.at else usual


def test_an_illegal_action_costs_only_its_own_game(tmp_path):
    with pytest.raises(InputError, match="illegal action 9999"):
        evaluate(Failing(1, lambda: 9999), "random", games=4, records=tmp_path)
    assert [record.game.is_terminal for record in saved(tmp_path)] == [True] * 3


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_games_that_ended_before_an_error_are_kept(error, tmp_path):
    def fail():
        raise error

    whole = Failing(0, fail)
    evaluate(whole, "random", num_players=2, games=8, records=tmp_path / "whole")
    with pytest.raises(error):
        evaluate(Failing(len(whole.views), fail), "random", num_players=2, games=8, records=tmp_path / "cut")
    kept = {path.name: path.read_text() for path in (tmp_path / "cut").iterdir()}
    assert len(kept) >= 6
    assert kept.items() <= {path.name: path.read_text() for path in (tmp_path / "whole").iterdir()}.items()
