"""The tables of names, and what each option is called."""

import numpy as np

from morpork.envs._ankh_morpork import vocabulary
from morpork.envs._ankh_morpork.engine.actions import PAY, PIECE, POWER, SKIP, YES
from morpork.envs._ankh_morpork.engine.data import NUM_AREAS, NUM_CARDS, NUM_OWNERS, Event
from morpork.envs._ankh_morpork.engine.effects.placing import place
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.replies import arriving
from morpork.envs._ankh_morpork.engine.state import NONE, Step
from morpork.envs._ankh_morpork.engine.steps import DEFINITIONS, Stream
from morpork.envs._ankh_morpork.vocabulary import object_of, takes_back
from morpork.envs._core.contract import CHANCE, MAX_SEATS, Setup, State
from morpork.envs._core.jit import rule
from morpork.envs._core.json_writer import Text, put_byte, put_number, put_word, words

CARDS, AREAS, EVENTS = words(vocabulary.CARDS), words(vocabulary.AREAS), words(vocabulary.EVENTS)
PERSONALITIES, STEPS = words(vocabulary.PERSONALITIES), words(vocabulary.STEPS)
SEATS, OWNERS = words(range(MAX_SEATS)), words(map(vocabulary.owner_name, range(NUM_OWNERS)))
_OBJECTS, _PLAYERS = words(vocabulary.OBJECTS), words(map(vocabulary.player_name, range(MAX_SEATS)))
_HANDS = words(map(vocabulary.count_of_cards, range(NUM_CARDS + 1)))


def among(*kinds: Kind) -> np.ndarray:
    """A set of kinds of step, as a flag for each."""
    return np.array([kind in kinds for kind in Kind])


PLACING = among(*(kind for kind, definition in DEFINITIONS.items() if definition.resolve is place))
_STREAMS = np.array([NONE if (stream := DEFINITIONS[kind].stream) is None else stream for kind in Kind])

# The names of the options that are not called by their step's prompt.
_SPECIAL = (
    "skip",
    "skip: end the turn",
    "pay ${number}",
    "use {}",
    "take back {last_card} with {}",
    "draw up to {hand}",
    DEFINITIONS[Kind.SHIELD].prompt.format("the card of {}"),
    DEFINITIONS[Kind.SHIELD].prompt.format("the building in {}"),
    "pay $3 to Small Gods not to have {}",
    "lift {}",
)
_SKIP, _END, _PAY, _USE, _TAKE_BACK, _DRAW, _SHIELD_CARD, _SHIELD_BUILDING, _KEEP_OUT, _LIFT = range(
    len(Kind), len(Kind) + len(_SPECIAL)
)
# In a template, each blank is one byte from here on, which JSON that is all ASCII cannot hold.
_BLANKS = ("", "seat", "target", "area", "piece", "number", "rolled_area", "last_card", "hand")
_SUBJECT, _SEAT, _TARGET, _AREA, _PIECE, _NUMBER, _ROLLED_AREA, _LAST_CARD, _HAND = range(
    128, 128 + len(_BLANKS)
)


def _templates() -> np.ndarray:
    table = words([*(DEFINITIONS[kind].prompt for kind in Kind), *_SPECIAL])
    for row in table:
        text = row.tobytes()
        for byte, blank in enumerate(_BLANKS, _SUBJECT):
            text = text.replace(f"{{{blank}}}".encode(), bytes([byte]))
        assert b"{" not in text, f"an unknown blank in {text!r}"
        row[:] = list(text.ljust(len(row), b"\0"))
    return table


_TEMPLATES = _templates()


@rule
def _template(state: State, setup: Setup, kind: int, option: int) -> int:
    if state.to_move == CHANCE:
        return kind
    if option == SKIP:
        return _END if kind == Kind.PLAY else _SKIP
    if option == PAY or option >= POWER:
        return _PAY if option == PAY else _USE
    if kind == Kind.PLAY and takes_back(setup, option):
        return _TAKE_BACK
    if kind == Kind.RENEW_HAND and option == YES:
        return _DRAW
    if kind == Kind.SHIELD and option < PIECE:
        return _SHIELD_CARD if state.event == Event.JOHNSON else _SHIELD_BUILDING
    if kind == Kind.SHIELD and arriving(state) != NONE:
        return _KEEP_OUT
    return _LIFT if PLACING[kind] and option >= PIECE else kind


@rule
def _put_subject(out: Text, state: State, kind: int, option: int) -> None:
    if state.to_move != CHANCE:
        put_word(out, _OBJECTS, object_of(state, option), 1)
    elif _STREAMS[kind] == Stream.DICE:
        put_number(out, option + 1)
    elif _STREAMS[kind] == Stream.PERSONALITIES:
        put_word(out, PERSONALITIES, option, 1)
    else:
        put_word(out, EVENTS if _STREAMS[kind] == Stream.EVENTS else CARDS, option, 1)


@rule
def put_name(out: Text, state: State, setup: Setup, step: Step, option: int) -> None:
    """Of an option on offer, by what it does."""
    for byte in _TEMPLATES[_template(state, setup, step.kind, option)]:
        if byte == _SUBJECT:
            _put_subject(out, state, step.kind, option)
        elif byte in (_SEAT, _TARGET):
            put_word(out, _PLAYERS, step.seat if byte == _SEAT else step.target, 1)
        elif byte in (_AREA, _ROLLED_AREA):
            put_word(out, AREAS, step.area if byte == _AREA else option % NUM_AREAS, 1)
        elif byte == _PIECE:
            put_word(out, _OBJECTS, PIECE + step.area * NUM_OWNERS + step.owner, 1)
        elif byte == _NUMBER:
            put_number(out, step.number)
        elif byte == _LAST_CARD:
            put_word(out, CARDS, state.last_card, 1)
        elif byte == _HAND:
            put_word(out, _HANDS, setup.hand_size, 1)
        elif byte:
            put_byte(out, byte)
