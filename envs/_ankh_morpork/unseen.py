"""Dealing what a seat cannot see: its rivals' cards and personalities."""

from collections.abc import Iterator
from functools import cache
from itertools import permutations

import numpy as np

from morpork.envs._ankh_morpork.engine.data import NUM_GREEN, NUM_PERSONALITIES, PERSONALITIES_IN_USE
from morpork.envs._ankh_morpork.engine.flow import complete
from morpork.envs._ankh_morpork.engine.state import DECK, LEFT_OUT, has
from morpork.envs._ankh_morpork.fields import fields_of
from morpork.envs._ankh_morpork.schema import BoardGameView
from morpork.envs._ankh_morpork.vocabulary import PERSONALITIES
from morpork.envs._core.contract import State
from morpork.envs._core.inputs import InputError
from morpork.envs._core.viewing import require


@cache
def all_deals(rivals: int) -> np.ndarray:
    """Every way to give so many players a personality each."""
    return np.array(list(permutations(range(NUM_PERSONALITIES), rivals)))


def possible_deals(state: State, seat: int, own: int) -> tuple[np.ndarray, np.ndarray]:
    """The seat's rivals, and each way to give them personalities that it cannot rule out."""
    players = state.num_players
    rivals, deals = np.delete(np.arange(players), seat), all_deals(players - 1)
    excluded = (state.ruled_out | state.seen_unused[seat])[rivals] | 1 << own | ~PERSONALITIES_IN_USE[players]
    return rivals, deals[~(excluded >> deals & 1).any(1)]


def worlds(
    known: np.ndarray, view: BoardGameView, places: list[int], rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """In `known` the unseen cards all lie in the deck. Each copy has some of them dealt to `places`."""
    green, brown, browns_held = _unseen_cards(fields_of(known).where, view.deck, len(places))
    known_bytes, hands, deals = known.view(np.uint8), np.array(places, np.int64), None
    while True:
        states = np.frombuffer(bytearray(known_bytes), known.dtype)
        brown_held = rng.permutation(brown)[:browns_held]
        green_held = rng.permutation(green)[: len(places) - browns_held]
        states["where"][0, np.concatenate([green_held, brown_held])] = rng.permutation(hands)
        complete(states)
        if deals is None:  # only now, since opening a turn can rule out a goal
            deals = _personalities(fields_of(states), view)
        states["personality"][0, : deals.shape[1]] = deals[rng.integers(len(deals))]
        yield states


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


def _personalities(state: State, view: BoardGameView) -> np.ndarray:
    """A row for each way that the whole table could be."""
    own = view.personality
    is_in_use = has(PERSONALITIES_IN_USE[state.num_players], own)
    require(is_in_use, f"{PERSONALITIES[own]} is left out of a game of two")
    if has(state.ruled_out[view.seat], own):
        raise InputError(
            f"the game is already won: seat {view.seat} began its turn meeting {PERSONALITIES[own]}'s goal"
        )
    rivals, deals = possible_deals(state, view.seat, own)
    require(len(deals), "no personalities are left for the other players")
    tables = np.full((len(deals), state.num_players), own)
    tables[:, rivals] = deals
    return tables
