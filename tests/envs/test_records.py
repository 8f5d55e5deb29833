"""A record plays again to the same end, and a damaged one says where."""

import json
import re
from collections import Counter

import numpy as np
import pytest

from morpork.common import InputError
from morpork.envs import Record
from morpork.envs._core.rules import GAMES
from support import narrative_play
from support.records import SAMPLES, decisions, finished, sample
from support.tables import BOARD_GAME, PARTY, both_games, every_table


def views(record):
    return [record.game.view(seat) for seat in range(record.game.num_players)]


@every_table
def test_a_saved_game_plays_again_to_the_same_end(table, tmp_path):
    record = finished(table)
    record.save(tmp_path / "a gamé.json")
    again = Record.load(tmp_path / "a gamé.json")
    assert again.game.is_terminal
    assert views(again) == views(record)
    assert again.to_json() == record.to_json()
    assert again.result["returns"] == record.game.returns()


@both_games
def test_an_unfinished_record_can_be_played_on(table):
    whole = finished(table)
    record = Record.from_json(whole.to_json() | {"steps": whole.to_json()["steps"][:40], "result": None})
    assert record.result is None
    for _, option in list(whole.positions())[40:]:
        record.apply(option)
    assert record.to_json() == whole.to_json()


@both_games
def test_positions_are_the_game_before_each_step(table):
    record, game = finished(table), table.new_game()
    for (position, option), name in zip(list(record.positions()), record.to_json()["steps"], strict=True):
        assert position._states.tobytes() == game._states.tobytes()
        assert game.action_name(option) == name
        game.apply(option)
    assert game.is_terminal


def test_names_and_fixed_personalities_are_kept():
    record = Record(num_players=2, personalities=[None, "lord  rust"], names=["Zoë <b>", None])
    record.resolve_chance(np.random.default_rng(0))
    again = Record.from_json(record.to_json())
    assert again.names == ["Zoë <b>", None]
    assert again.to_json()["personalities"] == [None, "Lord Rust"]
    assert again.game.view(1)["personality"] == "Lord Rust"


def test_a_scenario_file_is_embedded(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('base = "drill"\ntitle = "My own"\n')
    data = Record("narrative", scenario=path).to_json()
    path.unlink()
    assert "mine" not in json.dumps(data).replace("determine", "")
    assert Record.from_json(data).game.render().startswith("My own")


def test_chance_is_resolved_by_its_probabilities():
    """Five points and no difficulty: each of two dice succeeds 4 times in 10."""
    rng, rolls = np.random.default_rng(0), Counter()
    for _ in range(300):
        record = Record("narrative", num_players=1, scenario=narrative_play.scenario())
        while not record.game.is_chance:
            record.apply(record.game.legal_actions()[0])
        before = len(record.to_json()["steps"])
        record.resolve_chance(rng)
        rolls[record.to_json()["steps"][before]] += 1
    assert sorted(count / 300 for count in rolls.values()) == pytest.approx([0.16, 0.36, 0.48], abs=0.07)


@both_games
@pytest.mark.parametrize("option", [-1, 3, 10**6, "skip", None, 1.0])
def test_an_illegal_option_changes_nothing(table, option):
    record = Record(table.game, **table.options)
    record.resolve_chance(np.random.default_rng(0))
    option = (
        next(each for each in range(9) if each not in record.game.legal_actions()) if option == 3 else option
    )
    before = record.to_json(), views(record)
    with pytest.raises(InputError, match="illegal action"):
        record.apply(option)
    assert (record.to_json(), views(record)) == before


@both_games
def test_the_log_only_grows_however_often_it_is_read(table):
    record, earlier = Record(table.game, **table.options), []
    for _ in decisions(record, np.random.default_rng(0)):
        log = record.log(1)
        assert log[: len(earlier)] == earlier
        earlier = log
    assert earlier == finished(table).log(1)
    with pytest.raises(InputError, match="seat must be"):
        record.log(3)


def _empty(value):
    if isinstance(value, list | dict):
        for each in list(value.values() if isinstance(value, dict) else value):
            _empty(each)
        value.clear()


@every_table
def test_a_log_is_plain_json_and_its_reader_may_change_any_part(table):
    record = finished(table)
    for seat in (None, 0):
        log = record.log(seat)
        as_json = json.loads(json.dumps(log))
        assert repr(log) == repr(as_json)
        _empty(log)
        assert record.log(seat) == as_json


@pytest.mark.parametrize("game", GAMES)
def test_letter_case_and_spare_spaces_do_not_matter(game):
    clean = sample(f"record-v1-{game}")
    data = clean | {
        "game": game.upper(),
        "steps": [f" {step.upper().replace(' ', '  ')} " for step in clean["steps"]],
        "result": clean["result"] | {"reason": clean["result"]["reason"].title()},
    }
    assert Record.from_json({key.title(): value for key, value in data.items()}).to_json() == clean


@both_games
@pytest.mark.parametrize("damage", ["fly to the moon", "", 7, None, ["skip"], "\x1b[2J" * 10_000])
def test_a_damaged_step_is_named(table, damage):
    data = finished(table).to_json()
    data["steps"][29] = damage
    with pytest.raises(InputError, match="record: step 30: unknown option") as caught:
        Record.from_json(data)
    assert str(caught.value).isprintable()
    assert len(str(caught.value)) < 1000


@both_games
def test_the_end_must_be_where_and_what_the_record_says(table):
    data = finished(table).to_json()
    steps, result = data["steps"], data["result"]
    for change, message in [
        ({"steps": [*steps, "skip"]}, f"step {len(steps) + 1}, 'skip': the game is already over"),
        ({"steps": steps[:-1]}, f"after step {len(steps) - 1}, the last, the game is not over"),
        (
            {"result": result | {"returns": [-7, -7, -7]}},
            f"after step {len(steps)}, the last, result.returns",
        ),
        ({"result": result | {"reason": "forfeit"}}, "result.reason"),
        ({"result": result | {"winners": []}}, "result.winners"),
    ]:
        with pytest.raises(InputError, match=message):
            Record.from_json(data | change)


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"game": "chess"}, "unknown game 'chess'"),
        ({"stepz": []}, "did you mean 'steps'"),
        ({"steps": ["skip"] * 100_001}, "at most 100000 items"),
        ({"steps": nested(16)}, "nested at most 16 deep"),
        ({"names": ["Ann"]}, "each of 3 seats"),
        ({"names": ["Ann\x1b[2J", None, None]}, "printable"),
        ({"names": ["n" * 201, None, None]}, "at most 200 characters"),
        ({"personalities": ["Lord Rust"] * 3}, "only one seat can be Lord Rust"),
        ({"options": {"num_players": 9}}, "num_players must be"),
        ({"game": "narrative", "options": {"num_players": 1, "scenario": "drill"}}, "options.scenario"),
    ],
)
def test_other_damage_is_named(change, message):
    with pytest.raises(InputError, match=message):
        Record.from_json(finished(BOARD_GAME).to_json() | change)


def test_a_record_is_an_object():
    with pytest.raises(InputError, match="record: a record is a JSON object, not a list"):
        Record.from_json([])


def test_saving_overwrites_only_when_told_to(tmp_path):
    path = tmp_path / "mine.json"
    path.write_text("precious")
    with pytest.raises(InputError, match="exists already"):
        finished(PARTY).save(path)
    assert path.read_text() == "precious"
    finished(PARTY).save(path, overwrite=True)
    assert Record.load(path).game.is_terminal
    assert list(tmp_path.iterdir()) == [path]


def test_the_example_of_the_docs_is_a_record():
    page = (SAMPLES.parents[1] / "docs" / "moves.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```json\n(.*?)```", page, re.DOTALL)
    assert Record.from_json(json.loads(example)).game.view(0)["hand"] == ["Groat"]


@pytest.mark.parametrize(
    "use", [Record.to_json, lambda record: record.resolve_chance(np.random.default_rng(0))]
)
def test_a_record_that_missed_a_step_refuses_to_go_on_or_be_saved(use):
    record = Record()
    record.game.apply(record.game.chance_outcomes()[0][0])
    with pytest.raises(InputError, match="missed a step"):
        use(record)
