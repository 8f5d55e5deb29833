"""What a view leaves open: its rivals' cards and personalities. `engine/unseen.py` samples them."""

from bisect import bisect_left
from functools import lru_cache
from itertools import permutations

import numpy as np

from morpork.common import InputError
from morpork.envs._ankh_morpork.engine.data import NUM_GREEN, NUM_PERSONALITIES
from morpork.envs._ankh_morpork.engine.flow import complete
from morpork.envs._ankh_morpork.engine.state import DECK, has
from morpork.envs._ankh_morpork.engine.unseen import suspected
from morpork.envs._ankh_morpork.fields import cells_of
from morpork.envs._ankh_morpork.ruleset import Ruleset
from morpork.envs._ankh_morpork.schema import BoardGameView
from morpork.envs._ankh_morpork.vocabulary import PERSONALITIES
from morpork.envs._core.contract import Setup
from morpork.envs._core.viewing import impossible, require


def fill_in_unseen(states: np.ndarray, ruleset: Ruleset, view: BoardGameView, places: list[int]) -> None:
    """Deals the first unseen cards that fit to `places`, and the first personalities that fit."""
    state, players, seat, own = cells_of(states), len(view.players), view.seat, view.personality
    setup, where = ruleset.setup(players), state.where
    unseen = (states["where"][0] == DECK).nonzero()[0].tolist()
    for card, place in zip(_first_cards(unseen, setup, view.deck, len(places)), places, strict=True):
        where[card] = place
    complete(states, setup.setups)  # first, since opening a turn can rule out a goal
    if not has(setup.personalities, own):
        raise impossible(ruleset.why_absent(PERSONALITIES[own]))
    if has(state.ruled_out[seat], own):
        raise InputError(
            f"the game is already won: seat {seat} began its turn meeting {PERSONALITIES[own]}'s goal"
        )
    held, rivals = state.personality, [rival for rival in range(players) if rival != seat]
    held[seat] = own
    deal = _first_deal(*[suspected(state, setup, seat, rival) for rival in rivals])
    require(deal, "no personalities are left for the other players")
    for rival, personality in zip(rivals, deal, strict=True):
        held[rival] = personality


@lru_cache(maxsize=4096)
def _first_deal(*suspects: int) -> tuple[int, ...]:
    """A personality from each of these sets of bits, with no two alike, if there is such a deal."""
    deals = permutations(range(NUM_PERSONALITIES), len(suspects))
    return next((deal for deal in deals if all(map(has, suspects, deal))), ())


def _first_cards(unseen: list[int], setup: Setup, deck: int, held: int) -> list[int]:
    """So many unseen ones, with as many brown ones as the size of the deck puts into hands."""
    if deck != len(unseen) - held:
        raise impossible(f"deck is {deck}, but the hands and the piles leave {len(unseen) - held} cards")
    greens = bisect_left(unseen, NUM_GREEN)
    brown_drawn, brown_seen = max(setup.brown_cards - deck, 0), setup.brown_cards - (len(unseen) - greens)
    if brown_seen > brown_drawn:
        raise impossible(
            f"{brown_seen} brown cards are in sight, but a deck of {deck} means {brown_drawn} were drawn"
        )
    browns_held = brown_drawn - brown_seen
    return unseen[: held - browns_held] + unseen[greens : greens + browns_held]
