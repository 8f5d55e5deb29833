"""The two networks, compiled for play. `training/_td/network.py` has the same in PyTorch, to train them.

The value gives each seat's chance to win at the end of a turn. One tower reads each seat's standing, with
weights that all seats share and that the seat's role turns up or down. A trunk joins the towers with the
table. That the next player wins at once, with a goal that is met, is worked out and not learnt.
The reader says how well a seat's conduct fits each goal.
"""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from morpork.agents._champion.features import CERTAIN, CONDUCT, NUM_GOALS, ROLE, STANDING, TABLE, scales
from morpork.agents._champion.vectors import update
from morpork.envs.internal import MAX_SEATS
from morpork.envs.internal.compiled import inlined, record, rule

Network: TypeAlias = Any
Layers: TypeAlias = Any

TOWER, TRUNK, TOP, READER, READER_TOP = 96, 64, 32, 64, 32
_CACHE_LINE = 64

# By the names that they have in a file. A matrix has a row for each input.
SHAPES = {
    "tower": (STANDING.itemsize, TOWER),
    "role": (ROLE.itemsize, 2 * TOWER),  # shifts the tower's sums, and then scales its outputs
    "trunk": (MAX_SEATS * TOWER, TRUNK),
    "table": (TABLE.itemsize, TRUNK),
    "top": (TRUNK, TOP),
    "reader": (CONDUCT.itemsize, READER),
    "reader_top": (READER, READER_TOP),
    "tower_bias": (TOWER,),
    "trunk_bias": (TRUNK,),
    "top_bias": (TOP,),
    "reader_bias": (READER,),
    "reader_top_bias": (READER_TOP,),
    # These have a row for each output. A bonus is what a training reward will pay, as a share of a win.
    "win": (MAX_SEATS, TOP),
    "win_from_tower": (TOWER,),
    "bonus": (MAX_SEATS, TOP),
    "bonus_from_tower": (TOWER,),
    "fit": (NUM_GOALS, READER_TOP),
    "fit_bias": (NUM_GOALS,),
}
_OUTPUTS = 16  # the least width of a compiled layer
NETWORK = record(
    outputs=(np.float32, (TOP, _OUTPUTS)),  # `win`, and then `bonus`
    reader_outputs=(np.float32, (READER_TOP, _OUTPUTS)),
    **{name: (np.float32, shape) for name, shape in SHAPES.items()},
)
INPUTS = {"tower": STANDING, "role": ROLE, "table": TABLE, "reader": CONDUCT}


def _floats(size: int) -> Any:
    return np.float32, (size,)


_SEAT_LAYERS = record(
    tower=_floats(TOWER),
    role=_floats(2 * TOWER),
    last_standing=(np.int8, STANDING.itemsize),
    last_role=(np.int8, _CACHE_LINE + ROLE.itemsize - ROLE.itemsize % _CACHE_LINE),
)
# Each layer's sums, and the inputs that they are the sums of.
LAYERS = record(
    seats=(_SEAT_LAYERS, (MAX_SEATS,)),
    towers=_floats(MAX_SEATS * TOWER),
    last_towers=_floats(MAX_SEATS * TOWER),
    trunk=_floats(TRUNK),
    hidden=_floats(TRUNK),
    last_hidden=_floats(TRUNK),
    top=_floats(TOP),
    top_units=_floats(TOP),
    last_top_units=_floats(TOP),
    outputs=_floats(_OUTPUTS),
    reader_outputs=_floats(_OUTPUTS),
    last_table=(np.int8, TABLE.itemsize),
    reader=_floats(READER),
    reader_top=_floats(READER_TOP),
    last_reader=_floats(READER),
    last_reader_top=_floats(READER_TOP),
    last_conduct=(np.int8, CONDUCT.itemsize),
    # What the networks last gave.
    chances=(np.float64, MAX_SEATS),
    bonuses=(np.float64, MAX_SEATS),
    own_chance_later=np.float64,  # if nobody wins at once
    fits=(np.float64, 7),  # with spares, so that what follows stays aligned
)


def aligned(kind: np.dtype) -> np.ndarray:
    """One record of zeros, at the start of a cache line. A vector that lies across two loads twice."""
    room = np.zeros(kind.itemsize + _CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % _CACHE_LINE :][: kind.itemsize].view(kind)


def network_of(tensors: Mapping[str, np.ndarray]) -> np.ndarray:
    """An array of one record, whose first layers take the features unscaled."""
    networks = aligned(NETWORK)
    for name in SHAPES:
        networks[name] = tensors[name] * scales(INPUTS[name])[:, None] if name in INPUTS else tensors[name]
    networks["outputs"][0, :, : 2 * MAX_SEATS] = np.vstack([tensors["win"], tensors["bonus"]]).T
    networks["reader_outputs"][0, :, :NUM_GOALS] = tensors["fit"].T
    return networks


@inlined
def exp(power: float) -> float:
    """Within a part in 10,000 wherever it counts, and with no call into a C library."""
    small = min(max(power, -40.0), 40.0) / 256
    result = 1 + small * (1 + small * (1 / 2 + small / 6))
    for _ in range(8):
        result *= result
    return result


@inlined
def _softmax(logits: np.ndarray, count: int) -> None:
    """Of the first so many, in place."""
    highest, total = logits[0], 0.0
    for index in range(count):
        highest = max(highest, logits[index])
    for index in range(count):
        logits[index] = exp(logits[index] - highest)
        total += logits[index]
    for index in range(count):
        logits[index] /= total


@inlined
def _assign(target: np.ndarray, source: np.ndarray) -> None:
    for index in range(len(target)):
        target[index] = source[index]


@inlined
def _clear(numbers: np.ndarray) -> None:
    for index in range(len(numbers)):
        numbers[index] = 0


def _vectorised(function: Any) -> Any:
    """Sums may be taken in any order."""
    return rule(function, forceinline=True, fastmath=True)


@_vectorised
def _rectify(sums: np.ndarray, outputs: np.ndarray) -> None:
    for index in range(len(sums)):
        outputs[index] = max(sums[index], np.float32(0))


@_vectorised
def _finish_tower(layers: Layers, network: Network, place: int) -> None:
    seat, win, bonus = layers.seats[place], np.float32(0), np.float32(0)
    for unit in range(TOWER):
        shifted = max(seat.tower[unit] + seat.role[unit], np.float32(0))
        output = shifted * (np.float32(1) + seat.role[TOWER + unit])
        layers.towers[np.uint64(place * TOWER + unit)] = output
        win += output * network.win_from_tower[unit]
        bonus += output * network.bonus_from_tower[unit]
    layers.chances[place], layers.bonuses[place] = win, bonus


@rule
def reset(layers: Layers, network: Network) -> None:
    """To inputs of zero. Rounding errors then depend on nothing that was judged before."""
    for place in range(MAX_SEATS):
        seat = layers.seats[place]
        _assign(seat.tower, network.tower_bias)
        _clear(seat.role)
        _clear(seat.last_standing)
        _clear(seat.last_role)
    _assign(layers.trunk, network.trunk_bias)
    _assign(layers.top, network.top_bias)
    _clear(layers.towers)
    _clear(layers.last_towers)
    _clear(layers.last_hidden)
    _clear(layers.last_table)
    _clear(layers.last_top_units)
    _clear(layers.outputs)


@rule
def take_roles(layers: Layers, network: Network, position: Any, players: int) -> None:
    for place in range(players):
        seat = layers.seats[place]
        update(seat.role, network.role, seat.last_role, position.roles[place])


@rule
def judge(layers: Layers, network: Network, position: Any, players: int) -> None:
    """Sets `chances` and `bonuses`, by the roles that were last taken."""
    for place in range(players):
        seat = layers.seats[place]
        update(seat.tower, network.tower, seat.last_standing, position.seats[place])
        _finish_tower(layers, network, place)
    update(layers.trunk, network.trunk, layers.last_towers, layers.towers)
    update(layers.trunk, network.table, layers.last_table, position.table[0])
    _rectify(layers.trunk, layers.hidden)
    update(layers.top, network.top, layers.last_hidden, layers.hidden)
    _rectify(layers.top, layers.top_units)
    update(layers.outputs, network.outputs, layers.last_top_units, layers.top_units)
    for place in range(players):
        layers.chances[place] += layers.outputs[place]
        layers.bonuses[place] += layers.outputs[MAX_SEATS + place]
    _softmax(layers.chances, players)
    layers.own_chance_later = layers.chances[0]
    for place in range(players):
        if position.roles[place].turns_to_wait[0]:
            at_once = 0
            for goal in range(len(position.seats[place].has_met)):
                at_once += position.seats[place].has_met[goal] * position.roles[place].goal[goal]
            for other in range(players):
                layers.chances[other] += min(at_once / CERTAIN, 1.0) * (
                    (other == place) - layers.chances[other]
                )


@rule
def read(layers: Layers, network: Network, conduct: Any) -> None:
    """Sets `fits`, in proportion to the likelihood of that conduct under each goal."""
    _assign(layers.reader, network.reader_bias)
    _assign(layers.reader_top, network.reader_top_bias)
    _clear(layers.last_conduct)
    _clear(layers.last_reader)
    _clear(layers.last_reader_top)
    _clear(layers.reader_outputs)
    update(layers.reader, network.reader, layers.last_conduct, conduct)
    _rectify(layers.reader, layers.reader)
    update(layers.reader_top, network.reader_top, layers.last_reader, layers.reader)
    _rectify(layers.reader_top, layers.reader_top)
    update(layers.reader_outputs, network.reader_outputs, layers.last_reader_top, layers.reader_top)
    for goal in range(NUM_GOALS):
        layers.fits[goal] = network.fit_bias[goal] + layers.reader_outputs[goal]
    _softmax(layers.fits, NUM_GOALS)
