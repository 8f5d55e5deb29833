"""A small soak of both games, and proof that the soak can fail. Bounds checks need a process of their own."""

import json
import random
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from morpork.common import InputError
from morpork.envs import from_view
from morpork.envs._ankh_morpork.engine.state import DECK, DISCARDS, HAND, LEFT_OUT, LOAN
from morpork.envs._ankh_morpork.fields import fields_of
from morpork.envs._ankh_morpork.ruleset import STANDARD
from support.ankh_morpork_forgery import forged_view
from support.ankh_morpork_invariants import Invariant, broken_invariant
from support.ankh_morpork_position import CARDS, Position
from support.damage import real_views

TESTS = Path(__file__).parent
# Plays one game from each state in a file, and prints what went wrong in each.
SOAK_STATES = """
import json, sys, soak, numpy
problems = []
for state in numpy.load(sys.argv[1]):
    rules = soak.make_rules("ankh_morpork", num_players=state["num_players"])
    try:
        soak.soak_table(rules, numpy.frombuffer(bytearray(state.tobytes()), rules.engine.STATE), 1, 0, 1)
        problems.append(None)
    except soak.SoakFailure as failure:
        problems.append(str(failure).split(": ")[1])
print(json.dumps(problems))
"""


def run(*arguments):
    return subprocess.run(
        [sys.executable, *arguments], cwd=TESTS, capture_output=True, text=True, check=False
    )


def output(*arguments):
    finished = run(*arguments)
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)


def problems_from(states, folder):
    np.save(folder / "states.npy", np.concatenate(states))
    return output("-c", SOAK_STATES, folder / "states.npy")


@pytest.mark.parametrize(("game", "exercised"), [("ankh_morpork", 101 + 12), ("narrative", 0)])
def test_a_small_soak(game, exercised):
    report = output("soak.py", game, "--games", "1200", "--closer-look-every", "10")
    assert (report["games"], sum(report["endings"].values()), report["exercised"]) == (1200, 1200, exercised)
    assert report["options_tried"] > report["steps"] / 10


def test_a_small_soak_under_random_house_rules():
    report = output("soak.py", "ankh_morpork", "--games=1200", "--closer-look-every=10", "--rulesets=150")
    assert (report["games"], report["exercised"]) == (1200, 101 + 12)


def test_a_soak_that_misses_a_card_fails():
    finished = run("soak.py", "ankh_morpork", "--games", "1")
    assert (finished.returncode, "never exercised in 1 games" in finished.stderr) == (1, True)


def planted(field, index, value):
    states = Position(hands={0: ["Groat", "Hex"]}, minions={"Dimwell": [1]}).game._states
    states[field][(0, *index)] = value
    return states


def test_the_soak_reports_planted_faults(tmp_path):
    sound = planted("money", [0], 10)
    faults = {
        None: sound,
        "invariant MONEY_NOT_NEGATIVE is broken": planted("money", [1], -1),
        "the mask is empty": planted("num_options", [], 0),
        "an option is offered twice": planted("options", [1], sound["options"][0, 0]),
        "an option is out of range": planted("options", [1], 300),
        "the seat to move is not at the table": planted("to_move", [], 3),
        "an index is out of bounds": planted("last_card", [], 101),
        "an observation or the hidden state is out of its bounds": planted("plays_owed", [], -9),
        "invariant CARDS_CONSERVED is broken": planted("card", [], CARDS.number("Modo")),
    }
    assert problems_from(list(faults.values()), tmp_path) == list(faults)


PLANTED = [
    (Invariant.PIECES_CONSERVED, "minions", [0, 0], 12),
    (Invariant.PIECES_CONSERVED, "minions", [0, 1], -1),
    (Invariant.PIECES_CONSERVED, "minions", [0, 3], 1),
    (Invariant.PIECES_CONSERVED, "minions", [0, 4], 4),
    (Invariant.BUILDINGS_CONSERVED, "building", [0], 3),
    (Invariant.BUILDINGS_CONSERVED, "building", [slice(7)], 0),
    (Invariant.TROUBLE_CONSERVED, "trouble", [], 1 << 12),
    (Invariant.ONE_CARD_RETIRED_AT_MOST, "retired", [], 3),
    (Invariant.BOARD_RECOUNTS, "presence", [0], 0),
    (Invariant.BOARD_RECOUNTS, "estates", [0], 1),
    (Invariant.CONTROL_RECOUNTS, "control", [0], 0),
    (Invariant.CONTROL_RECOUNTS, "lead", [0, 0], 1),
    (Invariant.CARDS_CONSERVED, "where", [0], LEFT_OUT),
    (Invariant.CARDS_CONSERVED, "where", [0], LOAN),
    (Invariant.CARDS_CONSERVED, "where", [0], HAND + 3),
    (Invariant.CARDS_RECOUNT, "where", [CARDS.number("Groat")], DECK),
    (Invariant.CARDS_RECOUNT, "loans", [2], 1),
    (Invariant.CARDS_RECOUNT, "deck", [], 7),
    (Invariant.MONEY_NOT_NEGATIVE, "money", [2], -1),
    (Invariant.PERSONALITIES_DIFFER, "personality", [slice(2)], 0),
    (Invariant.NO_MARKS_BETWEEN_SYMBOLS, "marked", [3, 1], 1),
    (Invariant.NO_MARKS_BETWEEN_SYMBOLS, "immune", [], 2),
    (Invariant.PAID_AT_THE_END_SUMMING_TO_ZERO, "returns", [0], 1),
    (Invariant.STACK_FITS_A_VIEW, "depth", [], 13),
]


@pytest.mark.parametrize(("invariant", "field", "index", "value"), PLANTED)
def test_an_invariant_notices_its_fault(invariant, field, index, value):
    assert broken_invariant(fields_of(planted(field, index, value)), STANDARD.setup(3)) == invariant


@pytest.mark.parametrize(
    ("invariant", "gone"),
    [(Invariant.GREEN_BEFORE_BROWN, slice(100, 101)), (Invariant.EMPTY_DECK_ENDS_THE_GAME, slice(101))],
)
def test_an_invariant_notices_a_wrong_deck(invariant, gone):
    state = fields_of(Position().game._states)
    state.where[gone] = DISCARDS
    state.deck = np.count_nonzero(state.where == DECK)
    assert broken_invariant(state, STANDARD.setup(3)) == invariant


def test_games_from_damaged_views_survive_the_soak(tmp_path):
    rng, states = random.Random(0), []
    while len(states) < 300:
        with suppress(InputError):
            view = rng.choice([real_views("ankh_morpork").damaged, forged_view])(rng)
            states.append(from_view(view, np.random.default_rng(0))._states)
    problems = problems_from(states, tmp_path)
    assert set(problems) <= {None, "invariant STACK_FITS_A_VIEW is broken"}
    assert problems.count(None) > 290
