"""From beliefs to the weights with which `resample` follows them.

Beliefs are chances for each seat alone, but no two seats share a personality. Used as weights, they would
count that twice, so iterative proportional fitting finds the weights whose deals have those chances.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from morpork.common import InputError, distinct, quoted, whole_number
from morpork.envs._ankh_morpork.engine.data import NUM_PERSONALITIES
from morpork.envs._ankh_morpork.vocabulary import PERSONALITIES
from morpork.envs._core.contract import MAX_SEATS

_MAX_ROUNDS = 200
_TOLERANCE = 1e-3
_FLOOR = 1e-30  # keeps a product of three weights from rounding to nothing
_RIVALS = MAX_SEATS - 1
# An empty seat holds a made-up personality of its own, so that every table has three rivals.
_KINDS = NUM_PERSONALITIES + _RIVALS
_EMPTY_SEATS = np.eye(_KINDS)[NUM_PERSONALITIES:]
_FIRST, _SECOND, _THIRD = np.indices((_KINDS,) * _RIVALS)
_ALL_DIFFER = ((_FIRST != _SECOND) & (_FIRST != _THIRD) & (_SECOND != _THIRD)).reshape(-1, _KINDS) * 1.0


def _as_numbers(beliefs: Any) -> Any:
    if isinstance(beliefs, list | tuple):
        return [_as_numbers(each) for each in beliefs]
    if not isinstance(beliefs, Mapping):
        return beliefs
    chances = {PERSONALITIES.number(name): beliefs[name] for name in distinct(beliefs)}
    return [chances.get(personality, 0) for personality in range(NUM_PERSONALITIES)]


def _table(beliefs: Any, games: int, players: int) -> np.ndarray:
    """As (game, seat, personality)."""
    try:
        table = np.asarray(_as_numbers(beliefs), float)
    except InputError as error:
        raise InputError(f"beliefs: {error}") from None
    except (ValueError, TypeError, OverflowError, RecursionError):
        table = np.zeros(0)
    table = table[None] if table.ndim == 2 else table
    fits = table.ndim == 3 and len(table) in (1, games) and table.shape[2] == NUM_PERSONALITIES
    if not (fits and players <= table.shape[1] <= MAX_SEATS and (np.isfinite(table) & (table >= 0)).all()):
        raise InputError(
            f"beliefs must give each of {players} seats the chance of each personality, as agents.beliefs "
            f"does, or be such beliefs for each game; not {quoted(beliefs)}"
        )
    return np.broadcast_to(table, (games, *table.shape[1:]))


def _chances(weights: np.ndarray, rival: int) -> np.ndarray:
    """Of each personality for one rival, up to a factor."""
    pairs = weights[:, rival - 1, :, None] * weights[:, rival - 2, None, :]
    return weights[:, rival] * (pairs.reshape(-1, len(_ALL_DIFFER)) @ _ALL_DIFFER)


def _normalised(chances: np.ndarray) -> np.ndarray:
    return chances / chances.sum(-1, keepdims=True)


def _near_one(weights: np.ndarray) -> np.ndarray:
    """The same odds, whatever their scale was. A power of two scales them without rounding."""
    scaled = np.ldexp(weights, -np.frexp(weights.max(-1, keepdims=True))[1])
    return np.maximum(scaled, _FLOOR * (weights > 0))


def _allowed(fixed: Any, players: int) -> np.ndarray:
    """As (seat, personality): whether the seat may be given it."""
    if isinstance(fixed, list | tuple):
        fixed = dict(enumerate(fixed))
    if not isinstance(fixed, Mapping):
        raise InputError(f'personalities must map seats to names, as {{1: "Lord Rust"}}, not {quoted(fixed)}')
    allowed = np.ones((MAX_SEATS, NUM_PERSONALITIES), bool)
    for seat, name in fixed.items():
        if name is not None:
            seat = whole_number("a seat in personalities", seat, 0, players - 1)
            allowed[seat] = np.arange(NUM_PERSONALITIES) == PERSONALITIES.number(name)
    return allowed


def _own(
    games: tuple[np.ndarray, ...], rows: np.ndarray, seat: np.ndarray, allowed: np.ndarray
) -> np.ndarray:
    """For a column of seats: the personality that each is to have."""
    states, setups, slots = games
    own = np.where(allowed[seat].all(-1), states["personality"][rows, seat], allowed[seat].argmax(-1))
    possible = setups["personalities"][slots["setup"][rows]] & ~states["ruled_out"][rows, seat]
    for place in np.flatnonzero(~possible >> own & 1):
        raise InputError(
            f"game {rows[place, 0]}: the table knows that seat {seat[place, 0]} is not "
            f"{PERSONALITIES[own[place, 0]]}"
        )
    return own


def _rivals(
    games: tuple[np.ndarray, ...], rows: np.ndarray, seat: np.ndarray, own: np.ndarray
) -> tuple[np.ndarray, ...]:
    """For a column of seats: their rivals clockwise, which are seated, and what is not ruled out for each."""
    states, setups, slots = games
    players, places = states["num_players"][rows], np.arange(1, MAX_SEATS)
    rivals = (seat + places) % players
    excluded = states["ruled_out"][rows, rivals] | states["seen_unused"][rows, seat, rivals]
    excluded |= 1 << own
    suspects = setups["personalities"][slots["setup"][rows]] & ~excluded
    return rivals, places < players, suspects[..., None] >> np.arange(NUM_PERSONALITIES) & 1


def _with_empty_seats(weights: np.ndarray, is_seated: np.ndarray) -> np.ndarray:
    padded = np.zeros((len(weights), _RIVALS, _KINDS))
    padded[..., :NUM_PERSONALITIES] = weights
    return np.where(is_seated[..., None], padded, _EMPTY_SEATS)


def sampling_weights(games: tuple[np.ndarray, ...], beliefs: Any, fixed: Any) -> np.ndarray:
    """As `Rules.sampling_weights`. Beliefs are fitted first, and then conditioned on what is fixed."""
    states, counts = games[0], games[0]["num_players"]
    table = None if beliefs is None else _table(beliefs, len(states), counts.max(initial=0))
    allowed = _allowed({} if fixed is None else fixed, counts.min(initial=MAX_SEATS))
    rows = np.flatnonzero(states["to_move"] >= 0)[:, None]
    seat = states["to_move"][rows]
    own = _own(games, rows, seat, allowed)
    rivals, is_seated, is_possible = _rivals(games, rows, seat, own)

    def checked(by_rival: np.ndarray, cause: str) -> np.ndarray:
        by_rival = _with_empty_seats(by_rival, is_seated)
        for row in rows[~_chances(by_rival, 0).any(1), 0]:
            raise InputError(
                f"game {row}: {cause} leave no deal of personalities that its seat has not ruled out"
            )
        return by_rival

    odds = is_possible
    if table is not None:
        wanted = checked(_near_one(table[rows, rivals] * is_possible), "the beliefs")
        odds = _fitted(_normalised(wanted))[..., :NUM_PERSONALITIES]
    if fixed is not None:
        is_free = allowed[rivals].all(-1, keepdims=True)
        odds = checked(np.where(is_free, odds, allowed[rivals] * is_possible), "the fixed ones")
        states["personality"][rows, seat] = own
    weights = np.ones((len(states), MAX_SEATS, NUM_PERSONALITIES))
    seats = np.broadcast_to(rows, rivals.shape)[is_seated], rivals[is_seated]
    weights[seats] = odds[is_seated][:, :NUM_PERSONALITIES]
    return weights


def _fitted(wanted: np.ndarray) -> np.ndarray:
    """Beliefs that no distribution of deals can have are followed as nearly as the rounds allow."""
    weights = wanted.copy()
    for _ in range(_MAX_ROUNDS):
        gap = 0.0
        for rival in range(_RIVALS):
            found = _normalised(_chances(weights, rival))
            gap = max(gap, np.abs(found - wanted[:, rival]).max(initial=0))
            scaled = _normalised(weights[:, rival] * wanted[:, rival] / np.maximum(found, 1e-100))
            weights[:, rival] = np.maximum(scaled, _FLOOR * (wanted[:, rival] > 0))
        if gap < _TOLERANCE:
            break
    return weights
