"""The shape of a view and the range of each value. Names are read as indices."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StrictBool, StrictInt

from morpork.envs._ankh_morpork.engine.data import (
    ALL_AREAS,
    COST,
    MAX_MINIONS,
    MAX_TURNS,
    NUM_AREAS,
    NUM_CARDS,
    NUM_EVENTS,
    NUM_OWNERS,
    NUM_PERSONALITIES,
)
from morpork.envs._ankh_morpork.engine.hands import EVERYONE
from morpork.envs._ankh_morpork.engine.state import MAX_PENDING_IN_VIEW
from morpork.envs._ankh_morpork.vocabulary import AREAS, CARDS, EVENTS, MEASURES, PERSONALITIES, STEPS
from morpork.envs._core.contract import MAX_SEATS
from morpork.envs._core.inputs import Model

# A player who stalls can gain about $20 in each of 500 turns, and that on top of these still fits an int16.
MAX_MONEY = 15_000
MAX_CHANGE = 15_000


def _up_to(highest: int) -> Any:
    return Field(ge=0, le=highest)


Seat = Annotated[StrictInt, _up_to(MAX_SEATS - 1)]
Owner = Annotated[StrictInt, _up_to(NUM_OWNERS - 1)]
Small = Annotated[StrictInt, _up_to(MAX_MINIONS)]
Flag = Annotated[StrictInt, _up_to(1)]
CardCount = Annotated[StrictInt, _up_to(NUM_CARDS)]
CardIndex = Annotated[StrictInt, _up_to(NUM_CARDS - 1)]
AreaIndex = Annotated[StrictInt, _up_to(NUM_AREAS - 1)]
Turns = Annotated[StrictInt, _up_to(MAX_TURNS)]

Card = Annotated[int, BeforeValidator(CARDS.number)]
Area = Annotated[int, BeforeValidator(AREAS.number)]
Personality = Annotated[int, BeforeValidator(PERSONALITIES.number)]
PastEvent = Annotated[int, BeforeValidator(EVENTS.number)]
Cards = Annotated[tuple[Card, ...], Field(max_length=NUM_CARDS)]
Areas = Annotated[tuple[Area, ...], Field(max_length=NUM_AREAS)]
PersonalitySet = Annotated[tuple[Personality, ...], Field(max_length=NUM_PERSONALITIES)]
Measures = dict[
    Annotated[int, BeforeValidator(MEASURES.number)],
    Annotated[StrictInt, Field(ge=-MAX_CHANGE, le=MAX_CHANGE)],
]


class PlayerView(Model):
    money: Annotated[StrictInt, _up_to(MAX_MONEY)]
    hand_size: CardCount
    loans: Cards
    penalties: Cards
    known_cards: Cards = ()
    ruled_out: PersonalitySet = ()
    seen_unused: PersonalitySet = ()
    turns_taken: Turns = 0
    last_turn: Measures = Field(default_factory=dict)
    all_turns: Measures = Field(default_factory=dict)


class AreaView(Model):
    name: Area
    minions: Annotated[list[Small], Field(max_length=MAX_SEATS)]
    trolls: Small
    demons: Small
    trouble: StrictBool
    building: Seat | None
    retired: StrictBool = False


class TurnView(Model):
    number: Turns
    start: Measures
    plays_owed: Small
    plays_allowed: CardCount
    spent_powers: Areas
    card: Card | None
    symbols_begun: Small
    last_card: Card | None
    event: PastEvent | None


class StepView(Model):
    """The fields of the engine's STEP, in its order."""

    kind: Annotated[int, BeforeValidator(STEPS.number)]
    seat: Seat
    target: Seat = 0
    owner: Owner = 0
    area: AreaIndex = 0
    other_owner: Owner = 0
    other_area: AreaIndex = 0
    areas: Annotated[StrictInt, _up_to(ALL_AREAS)] = 0
    card: CardIndex = 0
    other_card: CardIndex = 0
    number: Annotated[StrictInt, _up_to(int(COST.max()))] = 0
    quietly: Flag = 0
    named: Annotated[StrictInt, _up_to(EVERYONE)] = 0
    opens_symbol: Flag = 0


class MarkView(Model):
    area: Area
    owner: Owner
    count: Small


class PendingView(Model):
    steps: Annotated[list[StepView], Field(min_length=2, max_length=MAX_PENDING_IN_VIEW)]
    immune: Annotated[tuple[Seat, ...], Field(max_length=MAX_SEATS)]
    shield: Seat | None
    flooded: Areas
    marked_buildings: Areas
    marked: Annotated[list[MarkView], Field(max_length=NUM_AREAS * NUM_OWNERS)]


class ResultView(Model):
    winners: Annotated[tuple[Seat, ...], Field(max_length=MAX_SEATS)]
    reason: str
    personalities: Annotated[tuple[Personality, ...], Field(min_length=2, max_length=MAX_SEATS)]


class BoardGameView(Model):
    game: str
    version: Literal[1] = 1
    seat: Seat
    turn: Seat
    personality: Personality
    hand: Cards
    deck: CardCount
    discard: Cards
    events: Annotated[tuple[PastEvent, ...], Field(max_length=NUM_EVENTS)] | None = None
    players: Annotated[list[PlayerView], Field(min_length=2, max_length=MAX_SEATS)]
    areas: Annotated[list[AreaView], Field(min_length=NUM_AREAS, max_length=NUM_AREAS)]
    this_turn: TurnView | None = None
    pending: PendingView | None = None
    legal: Any = None  # follows from the rest, so it is not read
    result: Any = None
