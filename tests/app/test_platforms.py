"""What Windows and macOS do otherwise than Linux, each acted out here."""

import ast
import io
import json
import mimetypes
import os
import resource
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
import typer.core

from morpork._cli import main, systems
from morpork._server import running, waiting
from morpork._server.database import Database
from morpork.common import write_atomically
from morpork.envs import Record
from support.service import service

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
PLAY = ("play", "--players", "2", "--seed", "1", "--record")


@pytest.fixture
def morpork(monkeypatch, tmp_path):
    """Runs the command with its streams redirected as on Windows. Gives its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("threading.excepthook", None)
    monkeypatch.setattr(typer.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))

    def run(*arguments, typed=b"", code_page="cp1252"):
        out, err = (
            io.TextIOWrapper(io.BytesIO(), code_page, errors, "\r\n", write_through=True)
            for errors in ("strict", "backslashreplace")
        )
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as stop:  # noqa: PT012
            patch.setattr(sys, "argv", ["morpork", *arguments])
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed), code_page))
            patch.setattr(sys, "stdout", out)
            patch.setattr(sys, "stderr", err)
            main()
        return stop.value.code, *(each.buffer.getvalue().decode(code_page) for each in (out, err))

    return run


def test_letters_that_a_code_page_lacks_are_escaped_and_the_others_kept(morpork):
    code, out, _ = morpork("new", "ruleset", "Łódź.toml")
    assert (code, out.split()[1], os.listdir()) == (0, r"\u0141ód\u017a.toml.", ["Łódź.toml"])
    code, _, err = morpork("new", "ruleset", "Łódź.toml")
    assert (code, r"\u0141ód\u017a.toml exists already" in err) == (2, True)


@pytest.mark.parametrize("code_page", ["cp1252", "cp437", "cp932"])
def test_names_tables_and_json_survive_any_code_page(code_page, morpork, monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")  # so that Rich shortens a cell, with an ellipsis
    names = ["Łucja", "Zoë \N{GAME DIE}"]
    Record(num_players=2, names=names).save("game.json")
    assert morpork("replay", "game.json", code_page=code_page)[1].startswith(r"Player 0: \u0141ucja")
    assert json.loads(morpork("replay", "game.json", "--json", code_page=code_page)[1])["names"] == names
    assert morpork("serve", "--help", code_page=code_page)[0] == 0
    assert morpork("serve", "--pört", code_page=code_page)[0] == 2


def test_a_line_that_is_not_in_the_code_page_takes_no_other_with_it(morpork):
    morpork(*PLAY, "plain.json", "--against", "random", typed=b"1\n2\nq\n")
    typed = "1\r\nŁ\r\n2\r\nq\r\n".encode()  # code page 1252 has no letter for the second byte of Ł
    code, out, _ = morpork(*PLAY, "mixed.json", "--against", "random", typed=typed)
    assert (code, out.count("is not a choice")) == (0, 1)
    assert Path("mixed.json").read_bytes() == Path("plain.json").read_bytes()


@pytest.mark.parametrize("name", ["[a].toml", "*.toml", "$GAME.toml"])
def test_an_argument_arrives_as_it_was_typed(name, morpork, monkeypatch):
    monkeypatch.setenv("GAME", "b")
    Path("a.toml").touch()
    assert morpork("new", "ruleset", name)[0] == 0
    assert set(os.listdir()) == {"a.toml", name}


def test_the_home_is_understood_where_no_shell_expands_it(morpork, monkeypatch):
    monkeypatch.setenv("HOME", "home")
    assert morpork("new", "ruleset", "~/rules.toml")[0] == 0
    assert morpork(*PLAY, "~/game.json", "--rules", "~/rules.toml", "--against", "random")[0] == 0
    assert morpork(*PLAY, "~/game.json", "--resume")[0] == morpork("replay", "~/game.json")[0] == 0
    assert (os.listdir(), set(os.listdir("home"))) == (["home"], {"rules.toml", "game.json"})


def test_a_suggested_command_is_quoted_for_the_systems_shell(morpork, monkeypatch):
    assert morpork("new", "scenario", "my own.toml")[1].endswith("advise 'my own.toml'\r\n")
    monkeypatch.setattr(systems, "sys", SimpleNamespace(**vars(sys) | {"platform": "win32"}))
    assert morpork("new", "scenario", r"runs\a.toml")[1].endswith('advise "runs\\a.toml"\r\n')
    assert '--record "a b.json" --resume' in morpork(*PLAY, "a b.json", "--against", "random")[1]


@pytest.mark.parametrize("opponent", ["Eager", "eager()"])
def test_the_command_that_play_suggests_goes_on_against_the_same_opponent(opponent, morpork):
    suggested = morpork(*PLAY, "my game.json", "--against", opponent)[1].rpartition(": morpork ")[2]
    assert f"Player 1: {opponent}." in morpork(*shlex.split(suggested))[1]


@pytest.mark.parametrize("opponent", ["mine", r"runs\first", "champion(temperature=9)"])
def test_no_other_opponent_stands_in_unasked(opponent, morpork):
    Record(num_players=2, names=["person", opponent]).save("game.json")
    code, _, err = morpork(*PLAY, "game.json", "--resume")
    assert (code, "--against" in err) == (2, True)
    assert morpork(*PLAY, "game.json", "--resume", "--against", "random")[0] == 0
    assert Record.load("game.json").names == ["person", "random"]


@pytest.mark.parametrize(("seconds_open", "content"), [(2, b"new"), (60, b"old")])
def test_a_file_that_is_open_elsewhere_is_waited_for_a_while(seconds_open, content, tmp_path, monkeypatch):
    def replace(source, target, usual=os.replace):
        if sum(waited) < seconds_open:
            raise PermissionError(13, "Access is denied")
        usual(source, target)

    path, waited, blamed = tmp_path / "weights", [], None
    path.write_bytes(b"old")
    monkeypatch.setattr("time.sleep", waited.append)
    monkeypatch.setattr(os, "replace", replace)
    try:
        write_atomically(path, b"new")
    except PermissionError as error:
        blamed = error.filename
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [content]
    assert blamed == (str(path) if content == b"old" else None)


def test_no_source_leaves_a_files_encoding_to_the_system():
    def takes_the_default(call):
        words = [each.value for each in call.args if isinstance(each, ast.Constant)]
        keywords = {each.arg for each in call.keywords}
        name = ast.unparse(call.func).rpartition(".")[2]
        is_text = name in ("open", "read_text", "write_text") or (
            "text" in keywords and name in ("run", "Popen")
        )
        return is_text and "encoding" not in keywords and not {"rb", "wb", "ab", "xb", "utf-8"} & {*words}

    assert not [
        f"{file}:{node.lineno}"
        for folder in PROJECT["tool"]["setuptools"]["package-dir"].values()
        for file in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Call) and takes_the_default(node)
    ]


def test_the_pages_types_do_not_come_from_the_registry(tmp_path, monkeypatch):
    types = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
    mimetypes.guess_type("")  # reads the system's
    files = {file.suffix: file.name for file in (ROOT / "app/_server/page").iterdir() if file.suffix}
    with service(tmp_path) as client:
        for suffix, name in files.items():
            monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
            assert client.get(f"/page/{name}").headers["Content-Type"].startswith(types[suffix])


def test_the_database_is_the_file_that_was_named_and_is_flushed_to_the_disk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(Database(Path("file:games"))) as database:
        assert database._writer.execute("PRAGMA fullfsync").fetchone() == (1,)
    assert [(each.name, each.read_bytes()[:6]) for each in tmp_path.iterdir()] == [("file:games", b"SQLite")]


@pytest.mark.parametrize(
    ("bound", "shown"), [("0.0.0.0", "127.0.0.1"), ("::", "[::1]"), ("192.0.2.7", "192.0.2.7")]
)
def test_the_printed_address_can_be_opened(bound, shown):
    assert running._own_url(bound, 8000) == f"http://{shown}:8000/"


def test_the_server_has_a_socket_for_each_client_that_may_wait(morpork, monkeypatch):
    usual, allowed = resource.getrlimit(resource.RLIMIT_NOFILE), []
    monkeypatch.setattr(
        running, "serve", lambda *_: allowed.extend(resource.getrlimit(resource.RLIMIT_NOFILE))
    )
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, usual[1]))
    try:
        morpork("serve")
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, usual)
    assert allowed[0] > waiting.MAX_WAITERS


def test_a_checkout_on_windows_has_the_same_bytes(tmp_path):
    files = {
        "envs/cards.csv": b"a\nb\n",
        "tests/samples/a.toml": b"a\r\nb\r\n",
        "tests/samples/b.sql": b"a\n",
    }
    shutil.copy(ROOT / ".gitattributes", tmp_path)
    for name, content in files.items():
        write_atomically(tmp_path / name, content)
    for command in ("init", "add .", "checkout-index --all --prefix=out/"):
        git = ["git", "--git-dir=.git", "--work-tree=.", "-c", "core.autocrlf=true", *command.split()]
        subprocess.run(git, cwd=tmp_path, env={"PATH": os.environ["PATH"]}, check=True, capture_output=True)
    assert {name: (tmp_path / "out" / name).read_bytes() for name in files} == files


def test_the_citation_is_of_this_version():
    lines = (ROOT / "CITATION.cff").read_text("utf-8").splitlines()
    assert f"version: {PROJECT['project']['version']}" in lines
