"""The names of things, as users may spell them, and the names of actions."""

import numpy as np

from morpork.common import Names
from morpork.envs._ankh_morpork.engine import data
from morpork.envs._ankh_morpork.engine.actions import (
    AREA,
    CARD,
    PAY,
    PIECE,
    PLAYER,
    POWER,
    SKIP,
    YES,
    chosen_player,
    piece_area,
    piece_owner,
)
from morpork.envs._ankh_morpork.engine.data import (
    DEMON,
    NUM_AREAS,
    NUM_OWNERS,
    TROLL,
    Ending,
    Event,
    Interrupt,
)
from morpork.envs._ankh_morpork.engine.effects.placing import place
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.replies import arriving
from morpork.envs._ankh_morpork.engine.state import NONE, Measure, Step
from morpork.envs._ankh_morpork.engine.steps import DEFINITIONS, Stream
from morpork.envs._ankh_morpork.fields import fields_of, plain_step
from morpork.envs._core.contract import CHANCE, Setup, State

CARDS = Names("card", data.CARD_NAMES)
AREAS = Names("area", data.AREA_NAMES)
PERSONALITIES = Names("personality", data.PERSONALITY_NAMES)
EVENTS = Names("event", data.EVENT_NAMES)
ENDINGS = Names("ending", [ending.name.lower() for ending in Ending])
STEPS = Names("step", [kind.name.lower() for kind in Kind])
MEASURES = Names("measure", [each.name.lower() for each in Measure])
KINDS = tuple(Kind)  # quicker than calling it

_NUMBER_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def player_name(seat: int) -> str:
    return f"player_{seat}"


def full_hand(setup: Setup) -> str:
    size = setup.hand_size
    return f"{_NUMBER_WORDS[size] if size < len(_NUMBER_WORDS) else size} card{'' if size == 1 else 's'}"


def takes_back(setup: Setup, action: int) -> bool:
    return CARD <= action < AREA and setup.interrupt[action - CARD] == Interrupt.TAKE_BACK


def piece_name(area: int, owner: int) -> str:
    piece = {TROLL: "a troll", DEMON: "a demon"}.get(owner, f"{player_name(owner)}'s minion")
    return f"{piece} in {AREAS[area]}"


def option_name(states: np.ndarray, setup: Setup, option: int) -> str:
    """An option on offer is named by what it does; any other, by what it points at."""
    state = fields_of(states)
    is_offered = option in state.options[: state.num_options].tolist()
    if not is_offered:
        return f"outcome {option}" if state.to_move == CHANCE else object_name(state, option)
    step = plain_step(state, state.depth - 1)
    kind = KINDS[step.kind]
    if state.to_move == CHANCE:
        subject, prompt = _outcome(kind, option), DEFINITIONS[kind].prompt
    else:
        subject, prompt = object_name(state, option), _prompt(state, setup, step, kind, option)
    return prompt.format(
        subject,
        seat=player_name(step.seat),
        target=player_name(step.target),
        area=AREAS[step.area],
        piece=piece_name(step.area, step.owner),
        number=step.number,
        rolled_area=AREAS[option % NUM_AREAS],
    )


def _outcome(kind: Kind, outcome: int) -> str:
    stream = DEFINITIONS[kind].stream
    if stream == Stream.DICE:
        return str(outcome + 1)
    names: dict[Stream | None, Names] = {Stream.PERSONALITIES: PERSONALITIES, Stream.EVENTS: EVENTS}
    return names.get(stream, CARDS)[outcome]


def object_name(state: State, action: int) -> str:
    """The card, area, piece, player or power that an action points at."""
    seat = state.to_move if state.to_move >= 0 else state.turn
    if action < CARD:
        return ("skip", "yes", "pay", "refuse")[action]
    if action < AREA:
        return CARDS[action - CARD]
    if action < PIECE:
        return AREAS[action - AREA]
    if action >= POWER:
        return f"the power of {AREAS[action - POWER]}"
    if action >= PLAYER:
        is_seated = action - PLAYER + 1 < state.num_players
        return player_name(chosen_player(state, seat, action)) if is_seated else "an empty seat"
    if state.num_players <= (action - PIECE) % NUM_OWNERS < TROLL:
        return f"an empty seat's minion in {AREAS[piece_area(action)]}"
    return piece_name(piece_area(action), piece_owner(state, seat, action))


def _prompt(state: State, setup: Setup, step: Step, kind: Kind, action: int) -> str:
    prompt = DEFINITIONS[kind].prompt
    if action == SKIP:
        return "skip: end the turn" if kind == Kind.PLAY else "skip"
    if action == PAY:
        return "pay ${number}"
    if action >= POWER:
        return "use {}"
    if kind == Kind.PLAY and takes_back(setup, action):
        return f"take back {CARDS[state.last_card]} with {{}}"
    if kind == Kind.RENEW_HAND and action == YES:
        return f"draw up to {full_hand(setup)}"
    if kind == Kind.SHIELD and action < PIECE:
        return prompt.format("the card of {}" if state.event == Event.JOHNSON else "the building in {}")
    if kind == Kind.SHIELD and arriving(state) != NONE:
        return "pay $3 to Small Gods not to have {}"
    if DEFINITIONS[kind].resolve is place and action >= PIECE:
        return "lift {}"
    return prompt
