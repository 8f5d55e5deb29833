"""What a view leaves open: its rivals' cards and personalities. `engine/unseen.py` samples them."""

from functools import cache
from itertools import permutations

import numpy as np

from morpork.common import InputError
from morpork.envs._ankh_morpork.engine.data import NUM_GREEN, NUM_PERSONALITIES
from morpork.envs._ankh_morpork.engine.flow import complete
from morpork.envs._ankh_morpork.engine.state import DECK, LEFT_OUT, has
from morpork.envs._ankh_morpork.engine.unseen import suspected
from morpork.envs._ankh_morpork.fields import fields_of
from morpork.envs._ankh_morpork.ruleset import Ruleset
from morpork.envs._ankh_morpork.schema import BoardGameView
from morpork.envs._ankh_morpork.vocabulary import PERSONALITIES
from morpork.envs._core.contract import Setup, State
from morpork.envs._core.viewing import require


@cache
def all_deals(rivals: int) -> np.ndarray:
    """Every way to give so many players a personality each."""
    return np.array(list(permutations(range(NUM_PERSONALITIES), rivals)))


def possible_deals(state: State, setup: Setup, seat: int) -> tuple[np.ndarray, np.ndarray]:
    """The seat's rivals, and each way to give them personalities that it cannot rule out."""
    rivals, deals = np.delete(np.arange(state.num_players), seat), all_deals(state.num_players - 1)
    suspects = np.array([suspected(state, setup, seat, rival) for rival in rivals])
    return rivals, deals[(suspects >> deals & 1).all(1)]


def fill_in_unseen(states: np.ndarray, ruleset: Ruleset, view: BoardGameView, places: list[int]) -> None:
    """Deals the first unseen cards that fit to `places`, and the first personalities that fit."""
    state, players = fields_of(states), len(view.players)
    green, brown, browns_held = _unseen_cards(state.where, view.deck, len(places))
    state.where[np.concatenate([green[: len(places) - browns_held], brown[:browns_held]])] = places
    complete(states, ruleset.setups(players))  # first, since opening a turn can rule out a goal
    own, setup = view.personality, ruleset.setup(players)
    require(has(setup.personalities, own), ruleset.why_absent(PERSONALITIES[own]))
    if has(state.ruled_out[view.seat], own):
        raise InputError(
            f"the game is already won: seat {view.seat} began its turn meeting {PERSONALITIES[own]}'s goal"
        )
    state.personality[view.seat] = own
    rivals, deals = possible_deals(state, setup, view.seat)
    require(len(deals), "no personalities are left for the other players")
    state.personality[rivals] = deals[0]


def _unseen_cards(where: np.ndarray, deck: int, held: int) -> tuple[np.ndarray, np.ndarray, int]:
    """The green ones, the brown ones, and how many of the brown ones must be in hands."""
    unseen = (where == DECK).nonzero()[0]
    expected = len(unseen) - held
    require(deck == expected, f"deck is {deck}, but the hands and the piles leave {expected} cards")
    green, brown = unseen[unseen < NUM_GREEN], unseen[unseen >= NUM_GREEN]
    all_brown = int(np.count_nonzero(where[NUM_GREEN:] != LEFT_OUT))
    brown_drawn, brown_seen = all_brown - min(deck, all_brown), all_brown - len(brown)
    require(
        brown_seen <= brown_drawn,
        f"{brown_seen} brown cards are in sight, but a deck of {deck} means {brown_drawn} were drawn",
    )
    return green, brown, brown_drawn - brown_seen
