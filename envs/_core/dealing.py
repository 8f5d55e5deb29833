"""Chance for the environments. A deal is a seed; each kind of chance draws from its own stream of it."""

import secrets
from functools import lru_cache
from typing import Any

import numpy as np

from morpork.envs._core.contract import MAX_SEATS, MAX_STREAMS
from morpork.envs._core.jit import record, rule

# A place where games are played one after another.
SLOT = record(
    series=np.uint64,  # seeds the deals of this slot
    games=np.uint64,  # how many it has started
    deal=np.uint64,
    draws=(np.uint64, MAX_STREAMS),
    paid=(np.float64, MAX_SEATS),  # the part of the returns already given out as rewards
    opening=np.int32,  # which of the batch's opening states its games start from
    setup=np.int32,  # which of the batch's setups they are played under
    dealt=(np.int8, MAX_SEATS),  # the personalities with which the game began
)

# Spawn keys. They also keep chance independent of an agent's generator that was given an equal seed.
_DEALING, _SAMPLING = 0xDEA1, 0x5A3B

_INCREMENT = np.uint64(0x9E3779B97F4A7C15)
_FIRST_FACTOR = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_FACTOR = np.uint64(0x94D049BB133111EB)


@rule
def mix(seed: Any, index: Any) -> Any:
    """SplitMix64's `index`th number. With ufuncs, because uncompiled operators warn as they wrap."""
    bits = np.add(seed, np.multiply(np.add(np.uint64(index), np.uint64(1)), _INCREMENT))
    bits = np.multiply(bits ^ (bits >> np.uint64(30)), _FIRST_FACTOR)
    bits = np.multiply(bits ^ (bits >> np.uint64(27)), _SECOND_FACTOR)
    return bits ^ (bits >> np.uint64(31))


@rule
def next_deal(slot: Any) -> None:
    slot.deal = mix(slot.series, slot.games)
    slot.games += np.uint64(1)
    for stream in range(MAX_STREAMS):
        slot.draws[stream] = 0
    for seat in range(MAX_SEATS):
        slot.paid[seat] = 0.0


@rule
def uniform(slot: Any, stream: int) -> float:
    bits = mix(mix(slot.deal, stream), slot.draws[stream])
    slot.draws[stream] += np.uint64(1)
    return (bits >> np.uint64(11)) / 2.0**53


@lru_cache(maxsize=64)
def _root(seed: int, purpose: int) -> np.uint64:
    return np.random.SeedSequence(seed, spawn_key=(purpose,)).generate_state(1, np.uint64)[0]


def new_slots(seed: int | None, numbers: Any, purpose: int = _DEALING) -> np.ndarray:
    """A slot for each of `numbers`. Its deals depend on the seed and its number, and on nothing else."""
    root = _root(secrets.randbits(128) if seed is None else seed, purpose)
    slots = np.zeros(len(numbers), SLOT)
    slots["series"] = mix(root, np.asarray(numbers))
    return slots


def sampling_slots(seed: int | None, count: int) -> np.ndarray:
    """With a deal under way in each, which has nothing to do with an environment's deals of the same seed."""
    if seed is not None and count == 1:  # as in each call that takes one view
        return np.frombuffer(bytearray(_one_sampling_slot(seed)), SLOT)
    return _sampling_slots(seed, count)


def _sampling_slots(seed: int | None, count: int) -> np.ndarray:
    slots = new_slots(seed, np.arange(count), _SAMPLING)
    slots["deal"] = slots["series"]
    return slots


@lru_cache(maxsize=64)
def _one_sampling_slot(seed: int) -> bytes:
    return _sampling_slots(seed, 1).tobytes()
