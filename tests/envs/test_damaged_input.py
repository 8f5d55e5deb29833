"""Whatever is done to a view or a record, it gets a clear error or is a possible game."""

import json
from itertools import islice

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from morpork.common import InputError
from morpork.envs import GameBatch, Record, from_view
from morpork.envs._ankh_morpork.fields import fields_of
from morpork.envs._core.contract import FEATURE_LIMIT
from morpork.envs._core.rules import GAMES
from support import ankh_morpork_invariants, narrative_invariants
from support.ankh_morpork_forgery import forged_view
from support.ankh_morpork_playthrough import random_steps
from support.damage import real_records, real_views
from support.records import SAMPLES

each_game = pytest.mark.parametrize("game", GAMES)
generators = st.randoms(use_true_random=True)


def examples(count):
    return settings(
        max_examples=count, derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
    )


def attempt(read, *arguments):
    """None if it is refused, in lines that are safe to print."""
    try:
        return read(*arguments)
    except InputError as error:
        message = str(error)
    lines = message.split("\n")  # a scenario's problems have one each
    assert all(line.startswith("scenario: ") for line in lines[1:])
    assert all(line.isprintable() and len(line) < 2000 for line in lines)
    return None


def check_state(game, is_as_given=False):
    if game._rules.name == "narrative":
        broken = narrative_invariants.broken_invariant(game._states[0], game._rules.setup[0])
        # A view may stand at a step with a single option, since `from_view` never moves a game on.
        assert broken == 0 or (is_as_given and len(game.legal_actions()) == 1 and broken == 22)
    else:
        broken = ankh_morpork_invariants.broken_invariant(fields_of(game._states), game._rules.plain_setup)
        assert broken in (0, ankh_morpork_invariants.Invariant.STACK_FITS_A_VIEW)


def check_possible(game, rng):
    """test_soak.py also plays board games from damaged views with bounds checks on."""
    check_state(game, is_as_given=True)
    assert game.render(0)
    for option in islice(random_steps(game, rng), 6):
        check_state(game, is_as_given=True)
        assert game.action_name(option)
        assert np.abs(game.observe(max(game.to_move, 0))).max() <= FEATURE_LIMIT
    games = GameBatch.from_games([game], seed=rng.getrandbits(32))
    games.playout()
    game = games.game(0)
    assert game.is_terminal
    check_state(game)
    assert game.render(0)


def check_view(view, rng):
    if game := attempt(from_view, view, np.random.default_rng(0)):
        assert game.legal_actions()
        check_possible(game, rng)


def check_record(record, rng):
    assert record.log(0) or not record.game.is_terminal
    text = json.dumps(record.to_json(), ensure_ascii=False).encode()
    assert Record.from_json(json.loads(text)).game._states.tobytes() == record.game._states.tobytes()
    check_possible(record.game.clone(), rng)


@each_game
@examples(200)
@given(generators)
def test_a_damaged_view(game, rng):
    check_view(real_views(game).damaged(rng), rng)


@examples(150)
@given(generators)
def test_a_forged_stack_of_steps(rng):
    check_view(forged_view(rng), rng)


@each_game
@examples(80)
@given(generators)
def test_a_damaged_record(game, rng):
    if record := attempt(Record.from_json, real_records(game).damaged(rng)):
        check_record(record, rng)


@each_game
@examples(40)
@given(
    start=st.integers(0, 1400),
    lost=st.sampled_from([0, 1, 30, 10**6]),
    put=st.binary(max_size=3),
    rng=generators,
)
def test_damaged_bytes_of_a_record(game, tmp_path, start, lost, put, rng):
    content = (SAMPLES / f"record-v1-{game}.json").read_bytes()
    (tmp_path / "damaged.json").write_bytes(content[:start] + put + content[start + lost :])
    if record := attempt(Record.load, tmp_path / "damaged.json"):
        check_record(record, rng)
