"""What needs a fresh interpreter: light imports, seeds across processes, and the compile cache."""

import ast
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numba
import pytest

from morpork.envs._core import jit
from morpork.envs._core.rules import GAMES, make_rules
from support.replay_digest import digests

TESTS = Path(__file__).parents[1]
needs_jit = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")


def python(*arguments, cwd=TESTS, **environment):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done


def test_importing_loads_no_torch_and_compiles_nothing(tmp_path):
    program = """
import sys, gymnasium, morpork
assert not {"torch", "numba"} & sys.modules.keys()
assert {"morpork/AnkhMorpork-v0", "morpork/Narrative-v0"} <= gymnasium.registry.keys()
import morpork.envs, morpork.agents
assert not {"torch", "pyspiel"} & sys.modules.keys()
"""
    assert "compiling" not in python("-c", program, MORPORK_CACHE_DIR=str(tmp_path)).stderr
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_threaded_batch_leaves_the_start_method_to_the_program():
    program = """
import multiprocessing
from morpork.envs import BatchEnv
batch = BatchEnv("ankh_morpork", 256, seed=0)
batch.step(batch.reset().action_mask.argmax(1))
print(multiprocessing.get_start_method(allow_none=True))
"""
    assert python("-c", program).stdout == "None\n"


@pytest.mark.parametrize(("hash_seed", "disable_jit"), [("1", "0"), ("2", "1")])
def test_trajectories_match_across_hash_seeds_and_with_the_jit_off(hash_seed, disable_jit):
    done = python("-m", "support.replay_digest", PYTHONHASHSEED=hash_seed, NUMBA_DISABLE_JIT=disable_jit)
    assert json.loads(done.stdout) == digests()


def source_files(sources):
    files = [file for source in sources for file in (source.rglob("*") if source.is_dir() else [source])]
    return [file for file in files if file.is_file() and "__pycache__" not in file.parts]


@needs_jit
@pytest.mark.parametrize("game", GAMES)
def test_the_cache_key_covers_all_that_the_rules_import(game):
    kernels = make_rules(game).kernels
    assert Path(kernels.step._cache.cache_path) == jit.cache_folder(*kernels.SOURCES)
    covered = {*source_files(kernels.SOURCES), *jit._ALWAYS_COMPILED_IN}
    modules = {
        node.module
        for file in covered
        if file.suffix == ".py"
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("morpork")
    }
    assert len(modules) > 5
    assert {Path(find_spec(module).origin) for module in modules - {"morpork.envs._core"}} <= covered


@pytest.mark.parametrize("game", GAMES)
def test_an_edit_to_any_rule_or_table_changes_the_cache_folder(game, tmp_path):
    sources = make_rules(game).kernels.SOURCES
    copies = [tmp_path / source.name for source in sources]
    for source, copy in zip(sources, copies, strict=True):
        (shutil.copytree if source.is_dir() else shutil.copy)(source, copy)
    folders, files = [jit.cache_folder.__wrapped__(*copies)], source_files(copies)
    assert folders == [jit.cache_folder.__wrapped__(*sources)]
    for file in files:
        file.write_bytes(file.read_bytes() + b" ")
        folders.append(jit.cache_folder.__wrapped__(*copies))
    assert len(set(folders)) == len(files) + 1 > 10


TOY_RULES = """
from pathlib import Path
from morpork.envs._core.jit import rule
PRICE = int((Path(__file__).parent / "price.csv").read_text())
@rule
def cost(count):
    return count * PRICE
"""
TOY_PROGRAM = """
from pathlib import Path
import numba
from morpork.envs._core.jit import kernel
from toy.rules import cost
@kernel("the toy", Path("toy"))
def ours(count):
    return cost(count)
@numba.njit(cache=True)
def theirs():
    return 0
print(ours(2) + theirs())
"""


@needs_jit
def test_stale_or_damaged_code_never_runs_and_the_users_own_cache_stays_where_it_was(tmp_path):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/rules.py").write_text(TOY_RULES)
    (tmp_path / "program.py").write_text(TOY_PROGRAM)

    def run(price):
        (tmp_path / "toy/price.csv").write_text(price)
        done = python(
            "program.py", cwd=tmp_path, MORPORK_CACHE_DIR="morpork_cache", NUMBA_CACHE_DIR="numba_cache"
        )
        return int(done.stdout), "compiling the toy" in done.stderr

    assert [run("3"), run("3"), run("5")] == [(6, True), (6, False), (10, True)]
    for suffix in ("nbc", "nbi"):  # the code, and its index
        for file in (tmp_path / "morpork_cache").rglob(f"*.{suffix}"):
            file.write_bytes(file.read_bytes()[:40])
        assert [run("5"), run("5")] == [(10, True), (10, False)]
    cached = {
        (file.relative_to(tmp_path).parts[0], file.name.split("-")[0]) for file in tmp_path.rglob("*.nbi")
    }
    assert cached == {("morpork_cache", "program.ours"), ("numba_cache", "program.theirs")}


@needs_jit
def test_a_program_compiles_only_what_it_uses_and_tells_of_each_part_once(tmp_path):
    program = """
from morpork.envs import Record
game = Record("narrative").game
game.observe(0), game.observe(0), game.apply(game.legal_actions()[0])
"""
    notice, *parts = python("-c", program, MORPORK_CACHE_DIR=str(tmp_path)).stderr.splitlines()
    assert str(tmp_path) in notice
    assert parts == [
        "morpork: part 1: compiling the narrative challenge (observe)",
        "morpork: part 2: compiling the narrative challenge (apply)",
        "morpork: part 3: compiling the narrative challenge (step)",
    ]
    assert python("-c", program, MORPORK_CACHE_DIR=str(tmp_path)).stderr == ""


RACING_PROGRAM = """
import sys, time
from pathlib import Path
from numba.core.caching import IndexDataCacheFile
from morpork.envs._core.jit import kernel
@kernel("the toy")
def doubled(value):
    return 2 * value
save_index = IndexDataCacheFile._save_index
def save_index_late(*arguments):
    time.sleep(1)  # so that the other process reads the index before this one has written it
    save_index(*arguments)
IndexDataCacheFile._save_index = save_index_late
Path(f"ready {sys.argv[1]}").touch()
while len(list(Path().glob("ready *"))) < 2:
    time.sleep(0.01)
print(*(doubled(eval(value)) for value in sys.argv[1:]))
"""


@needs_jit
def test_two_processes_that_compile_at_once_both_keep_their_code(tmp_path):
    (tmp_path / "program.py").write_text(RACING_PROGRAM)
    run = partial(python, "program.py", cwd=tmp_path, MORPORK_CACHE_DIR="cache")
    with ThreadPoolExecutor() as pool:
        assert [done.stdout for done in pool.map(run, ["2", "1.25"])] == ["4\n", "2.5\n"]
    later = run("2", "1.25")
    assert (later.stdout, later.stderr) == ("4 2.5\n", "")


@needs_jit
def test_a_cache_that_cannot_be_written_is_named_before_compiling(tmp_path):
    (tmp_path / "file").touch()
    done = subprocess.run(
        [sys.executable, "-m", "morpork", "solve", "drill"],
        env=os.environ | {"MORPORK_CACHE_DIR": str(tmp_path / "file")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert "set MORPORK_CACHE_DIR" in done.stderr
    assert "Traceback" not in done.stderr
