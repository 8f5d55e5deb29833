"""The wheel, installed outside the checkout, and what it says that it needs."""

import ast
import json
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path
from zipfile import ZipFile

import httpx2
import pytest

from support.server import server_process
from support.wasm import in_node

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
FOLDERS = PROJECT["tool"]["setuptools"]["package-dir"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def files_in(folder):
    return [file for file in folder.rglob("*") if file.is_file() and "__pycache__" not in file.parts]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a copy, since setuptools would take in whatever an earlier build left in the checkout."""
    copy = tmp_path_factory.mktemp("source")
    for folder in FOLDERS.values():
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, copy)
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", ".", cwd=copy)
    return next(copy.glob("*.whl"))


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """The `bin` of a new environment. It borrows our dependencies, but not the editable install."""
    home = tmp_path_factory.mktemp("installed") / "an environment \N{LATIN SMALL LETTER E WITH ACUTE}"
    run(sys.executable, "-m", "venv", "--without-pip", home)
    pip = [sys.executable, "-m", "pip", "--python", home / "bin/python"]
    run(*pip, "install", "--no-deps", "--no-index", wheel)
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    def contents():
        return {file: file.stat().st_mtime_ns for file in packages.rglob("*")}

    before = contents()
    yield home / "bin"
    assert contents() == before, "the install folder may be read-only"


@pytest.fixture
def morpork(installed, tmp_path):
    return lambda command, **options: run(installed / "morpork", *command.split(), cwd=tmp_path, **options)


def test_the_wheel_holds_every_source_file_under_one_name(wheel):
    packed = {name for name in ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == {
        f"{package.replace('.', '/')}/{file.relative_to(ROOT / folder).as_posix()}"
        for package, folder in FOLDERS.items()
        for file in files_in(ROOT / folder)
    }


def test_it_is_the_wheel_that_is_imported(installed, tmp_path):
    found = run(installed / "python", "-c", "import morpork.configs as it; print(it.__file__)", cwd=tmp_path)
    assert Path(found.strip()).is_relative_to(installed.parent)


def test_a_shipped_recipe_trains_and_its_scenario_is_solved_and_studied(morpork, tmp_path):
    morpork("train drill --out run --set decisions=1 --set threads=1")
    assert json.loads(morpork("solve drill --json"))["value"] == pytest.approx(9.014894592)
    morpork("study drill --set scenes_per_session=2 --games 10 --out study")
    assert (tmp_path / "run/weights.safetensors").is_file()
    assert list((tmp_path / "study").glob("*.png"))


def test_the_shipped_weights_play(morpork):
    assert json.loads(morpork("eval --agent champion --against random --games 20 --json"))["win_rate"] > 0.6


def test_the_champion_is_exported_and_plays_in_node(morpork, tmp_path):
    morpork("export champion --out morpork.wasm")
    assert (
        in_node(tmp_path, "const game = morpork.newGame(); game.apply(game.bot()); return game.players") == 4
    )


def test_a_game_is_played_in_the_terminal(morpork, tmp_path):
    morpork("play --players 2 --against eager --seed 0 --record game.json", input="1\n" * 5000)
    assert json.loads((tmp_path / "game.json").read_text())["result"]["winners"]


def test_the_page_is_served(installed, tmp_path):
    with server_process(tmp_path, "--agent", "eager", python=installed / "python") as (_, url):
        scripts = re.findall(r'(?:src|href)="/?(page/[^"]+)"', httpx2.get(url, timeout=120).text)
        assert scripts
        for path in (*scripts, "v1/ankh_morpork/facts"):
            assert httpx2.get(f"{url}/{path}", timeout=120).status_code == 200


def test_what_is_declared_is_what_is_imported():
    def normalised(names):
        return {re.match(r"[\w-]+", name)[0].lower().replace("_", "-") for name in names}

    imported = {
        name.partition(".")[0]
        for folder in FOLDERS.values()
        for file in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in (
            [node.module] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]
        )
    }
    providers = packages_distributions()
    needed = normalised(providers[name][0] for name in imported - sys.stdlib_module_names - {"morpork"})
    extras = PROJECT["project"]["optional-dependencies"]
    declared = normalised(PROJECT["project"]["dependencies"])
    declared |= normalised(name for extra in extras.keys() - {"dev", "docs"} for name in extras[extra])
    assert needed - declared == {"pydantic-core", "typing-extensions"}  # pydantic brings both
    # Loaded by the benchmark's texas_holdem, and run as the linker.
    assert declared - needed == {"rlcard", "pygame-ce", "ziglang"}
