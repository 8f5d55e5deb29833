"""Scenarios, recipes and records are read in one way: as people save them, or with an error that says why."""

import json
import unicodedata
from typing import Annotated

import pytest

from morpork.common import InputError, Model, sized, validated, whole
from morpork.envs import Record, new_game
from morpork.envs._ankh_morpork.ruleset import load_ruleset
from morpork.envs._narrative.loading import load_adventure
from morpork.training._setup import load_recipe
from support.records import SAMPLES

READERS = {
    "scenario-v1.toml": lambda path: load_adventure(path).scenario,
    "ruleset-v1.toml": load_ruleset,
    "recipe-v1-ppo.toml": load_recipe,
    "record-v1-narrative.json": lambda path: Record.load(path).to_json(),
}
each_format = pytest.mark.parametrize("name", READERS)


@each_format
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\n"), ("utf-8", "\r")]
)
def test_encodings_line_ends_and_paths(name, encoding, newline, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    text = unicodedata.normalize("NFD", (SAMPLES / name).read_text("utf-8"))
    (tmp_path / "Zoë's copy (2).TXT").write_text(text, encoding, newline=newline)
    assert READERS[name]("~/Zoë's copy (2).TXT") == READERS[name](SAMPLES / name)


@each_format
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda _: b'"Zo\xeb"', "not UTF-8 text; save it as UTF-8"),
        (lambda _: b'{"version": 1, "steps": ["pl', "not valid (JSON|TOML): .*line 1"),
        (lambda start: start + b"[" * 17 + b"]" * 17, "it may be nested at most 16 deep"),
        (lambda start: start + b"[" * 100_000, "it may be nested at most 16 deep"),
        (
            lambda start: b"a." * 100_000 + b"a = 1" if start else b'{"a":' * 100_000,
            "it may be nested at most 16",
        ),
        (lambda start: b"a = 1\na = 2" if start else b'{"a": 1, "a": 2}', ".*(twice|overwrite)"),
        (lambda _: b" " * 8_000_001, r"a \w+ may have at most [18],000,000 bytes"),
    ],
)
def test_a_file_that_cannot_be_read(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content(b"key = " if name.endswith("toml") else b""))
    with pytest.raises(InputError, match=f"{name}: {message}"):
        READERS[name](tmp_path / name)


@each_format
@pytest.mark.parametrize(
    ("path", "message"),
    [
        (SAMPLES, "samples: it is a folder"),
        *((path, "there is no file") for path in ("absent", "~$lock.toml", "x" * 300, "a\0b")),
        (7, "path"),
    ],
)
def test_a_path_that_is_no_file(name, path, message):
    with pytest.raises(InputError, match=message):
        READERS[name](path)


def test_a_name_matches_however_its_accents_are_typed(tmp_path):
    composed, decomposed = "caf\N{LATIN SMALL LETTER E WITH ACUTE}", "CAFE\N{COMBINING ACUTE ACCENT}"
    scenes = [{"title": title, "domain": decomposed, "attributes": ["wits"]} for title in (composed, "a pub")]
    sheets = [{"attributes": {}, "vices": ["curiosity"], "skills": {decomposed: 2}}]
    scenario = {"scenes_per_session": 2, "domains": [composed], "scenes": scenes, "sheets": sheets}
    data = Record("narrative", scenario=scenario).to_json() | {"steps": [f"scene 0: {decomposed}"]}
    (tmp_path / "game.json").write_text(json.dumps(data))
    view = Record.load(tmp_path / "game.json").game.view(0)
    assert (view["scenes"], view["party"][0]["skills"]) == ([0], {composed: 2})


def test_the_longest_name_that_a_file_can_have_can_be_saved(tmp_path):
    path = tmp_path / ("\N{MAGE}" * 62 + ".json")
    Record().save(path)
    assert list(tmp_path.iterdir()) == [path]


def test_a_wrong_item_does_not_also_make_its_list_too_short():
    class Layers(Model):
        widths: Annotated[tuple[Annotated[int, whole(1, 8)], ...], sized(1, 4)]

    with pytest.raises(InputError, match=r"^file: widths\[0\]: [^;]*, not 9$"):
        validated(Layers, {"widths": [9]}, "file")
    with pytest.raises(InputError, match="at least 1 item"):
        validated(Layers, {"widths": []}, "file")


@pytest.mark.parametrize("content", [b"", b"\r\n", b"\xef\xbb\xbf", b"# starting_money = 12\n"])
@pytest.mark.parametrize(("game", "option"), [("ankh_morpork", "rules"), ("narrative", "scenario")])
def test_a_file_that_says_nothing_is_refused(game, option, content, tmp_path):
    (file := tmp_path / "mine.toml").write_bytes(content)
    with pytest.raises(InputError, match=r"mine\.toml: the (ruleset|scenario) is empty"):
        new_game(game, **{option: file})
