"""`morpork play` and `morpork replay`."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from morpork._cli import app, replaying
from morpork.common import InputError
from morpork.envs import Record
from morpork.envs._ankh_morpork.vocabulary import CARDS
from support.records import SAMPLES, decisions, texts

BOARD = "play --players 3 --against random --seed 1 --record game.json"
PARTY = "play --game narrative --players 2 --seat 1 --seed 1 --record game.json"
ALWAYS_FIRST = "1\n" * 1000


@pytest.fixture(autouse=True)
def _scratch_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def run(line, typed=""):
    result = CliRunner().invoke(app, line.split(), input=typed, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def steps(path="game.json"):
    return json.loads(Path(path).read_text())["steps"]


def sample(game):
    return Record.load(SAMPLES / f"record-v1-{game}.json")


@pytest.mark.parametrize(("line", "seat"), [(BOARD, 0), (PARTY, 1)], ids=["board", "party"])
def test_a_whole_game_shows_the_seats_log_once_and_is_recorded(line, seat):
    output = run(line, ALWAYS_FIRST)
    record = Record.load("game.json")
    assert record.game.is_terminal
    assert record.names[seat] == "person"
    blocks = re.findall(r"^(?:So far|Since your last move):\n((?:  .*\n)+)", output, re.MULTILINE)
    assert [text[2:] for text in "".join(blocks).splitlines()] == [
        entry["text"] + (f" (There was no choice: {entry['why']}.)" if "why" in entry else "")
        for entry in record.log(seat)
    ]
    assert output.endswith("morpork replay game.json\n")


def test_the_first_screen_has_the_hand_the_goal_and_no_rivals_secret():
    output = run(BOARD, "q\n")
    game = Record.load("game.json").game
    own, *rivals = (game.view(seat) for seat in range(3))
    assert f"You are Player 0, {own['personality']}. " in output
    assert all(f"  {card}: " in output for card in own["hand"])
    assert re.findall(r"^ +\d+\. (.*)", output, re.MULTILINE) == [action["name"] for action in own["legal"]]
    assert not any(secret in output for view in rivals for secret in (view["personality"], *view["hand"]))


def test_bad_typing_asks_again_and_a_choice_may_be_typed_out():
    output = run(BOARD, "\n0\n99\n1.0\n²\n\x1b[2J\nt\nh\n".encode() + b" 2 \r\nq\n")
    assert output.count("is not a choice") == 6
    assert "\x1b" not in output
    assert "assassinate: Remove a minion" in output
    second = re.search(r"^  2\. (.*)", output, re.MULTILINE)[1]
    assert steps()[3 + 15] == second
    run(BOARD.replace("game.json", "typed.json"), f"{second.upper()}\n")
    assert steps("typed.json") == steps()


@pytest.mark.parametrize("leaving", [EOFError, KeyboardInterrupt])
def test_leaving_loses_nothing_and_the_game_goes_on(leaving, monkeypatch):
    run(BOARD.replace("game.json", "quit.json"), "1\n" * 9 + "q\n")
    answers = ["1"] * 9

    def answer(prompt):
        assert Record.load("game.json").game.to_move == 0  # saved before each question, in case of a kill
        if not answers:
            raise leaving
        return answers.pop()

    with monkeypatch.context() as patch:
        patch.setattr("builtins.input", answer)
        assert "morpork play --record game.json --resume" in CliRunner().invoke(app, BOARD.split()).stdout
    assert steps() == steps("quit.json")
    run(f"{BOARD} --resume", "q\n")
    assert steps() == steps("quit.json")
    assert "Player 1: random" in run("play --record game.json --resume --seed 0", ALWAYS_FIRST)
    assert Record.load("game.json").game.is_terminal
    assert steps()[: len(steps("quit.json"))] == steps("quit.json")


def test_a_records_names_never_choose_what_is_imported():
    Record("narrative", num_players=2, names=["absent.module:Bot", "person"]).save("game.json")
    with pytest.raises(InputError, match="name the opponents again"):
        run("play --record game.json --resume")


def test_a_game_resumed_in_another_seat_records_who_sits_where_now():
    run("play --players 2 --against eager --seed 0 --record game.json", "q\n")
    run("play --record game.json --resume --seat 1 --against eager", "q\n")
    assert Record.load("game.json").names == ["eager", "person"]


def test_a_record_is_written_without_being_asked_for():
    run("play --game narrative --scenario drill")
    (path,) = Path().glob("morpork-*.json")
    assert Record.load(path).names == ["person"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("play --record mine.json", "mine.json exists already"),
        ("play --seat 4", "seat must be a whole number from 0 to 3"),
        ("play --seed -1", "seed must be"),
        ("play --against randon", "did you mean 'random'"),
        ("play --game ankh_morpork --scenario drill", "unknown option of ankh_morpork 'scenario'"),
        ("play --record mine.json --resume", "the game is over"),
        ("play --resume", "needs the file"),
        ("replay absent.json", "there is no file"),
        ("replay mine.json --seat 2", "seat must be"),
        ("replay mine.json --gif mine.json", "mine.json exists already"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(line, message):
    sample("ankh_morpork").save("mine.json")
    before = Path("mine.json").read_bytes()
    with pytest.raises(InputError, match=message):
        run(line)
    assert [path.read_bytes() for path in Path().iterdir()] == [before]


def test_flags_may_repeat_a_resumed_game_but_not_change_it():
    run(PARTY)
    run(f"{PARTY} --scenario default --resume")
    for flag in ("--players 3", "--game ankh_morpork", "--scenario selfish"):
        with pytest.raises(InputError, match="differs from the record"):
            run(f"play --record game.json --resume {flag}")


def test_house_rules_are_played_told_and_resumed():
    Path("mine.toml").write_text('hand_size = 3\n[cards."Groat"]\nsymbols = "$2 minion"\n')
    assert "3 cards" in run(f"{BOARD} --rules mine.toml", "h\nq\n").replace("three", "3")
    run("play --record game.json --resume --rules mine.toml", "q\n")
    view = Record.load("game.json").game.view(0)
    assert (len(view["hand"]), view["rules"]["hand_size"]) == (3, 3)
    with pytest.raises(InputError, match="differs from the record"):
        run("play --record game.json --resume --rules standard")


@pytest.mark.parametrize("reason", ["personality", "deck"])
def test_replay_heads_each_turn_with_the_player_who_began_it(reason):
    def short_game(seed):
        record = Record(
            num_players=3, rules={"goals": {"trouble": 4, "worth": 15}, "leave_out": [*CARDS[40:]]}
        )
        for _ in decisions(record, np.random.default_rng(seed)):
            pass
        return record

    record = next(each for each in map(short_game, range(50)) if each.result["reason"] == reason)
    record.save("game.json")
    headings = re.findall(r"^Turn ([1-9]\d*): Player (\d)", run("replay game.json"), re.MULTILINE)
    assert headings == [
        (str(each["turn"]), str(each["seat"])) for each in record.log() if each["begins_turn"]
    ]


def test_a_record_that_cannot_be_written_is_found_before_the_game_begins(monkeypatch):
    Path("taken").touch()
    monkeypatch.setattr("builtins.input", pytest.fail)
    with pytest.raises(OSError, match="taken"):
        run("play --against random --record taken/game.json")


@pytest.mark.parametrize("game", ["ankh_morpork", "narrative"])
def test_replay_tells_the_whole_log_and_reports_the_result(game):
    record = sample(game)
    record.save("game.json")
    for seat, flag in ((None, ""), (0, "--seat 0")):
        output = run(f"replay game.json {flag}")
        lines = iter(output.splitlines())
        assert all(f"  {text}" in lines for text in texts(record, seat))
        assert ("You are" in output or "In private" in output) == (seat is not None)
    stated = json.loads((SAMPLES / f"record-v1-{game}.json").read_text())
    report = json.loads(run("replay game.json --json"))
    assert (report["steps"], report["result"]) == (len(stated["steps"]), stated["result"])


def test_a_person_steps_on_back_and_to_a_turn(monkeypatch, capsys):
    answers = iter(["", "", "B", "what", "5", "q"])
    monkeypatch.setattr("builtins.input", lambda prompt: next(answers))
    for stream in ("stdin", "stdout"):
        monkeypatch.setattr(f"sys.{stream}.isatty", lambda: True)
    replaying.replay(SAMPLES / "record-v1-ankh_morpork.json")
    turns = re.findall(r"^Turn (\d+): Player (\d)", capsys.readouterr().out, re.MULTILINE)
    assert turns == [("0", "0"), ("1", "0"), ("2", "1"), ("1", "0"), ("5", "0")]


@pytest.mark.parametrize("game", ["ankh_morpork", "narrative"])
def test_a_gif_has_a_frame_for_each_turn(game):
    data = sample(game).to_json()
    record = Record.from_json(data | {"steps": data["steps"][:26], "result": None})
    record.save("game.json")
    run("replay game.json --gif game.gif")
    with Image.open("game.gif") as gif:
        assert gif.n_frames == record.log()[-1]["turn"] + 1 > 2
        gif.seek(gif.n_frames - 1)
        last = np.array(gif.convert("RGB"), int)[:570]
    drawn = np.array(record.game._rules.picture(record.game._states, None), int)[:570]
    assert abs(last - drawn).mean() < 4
