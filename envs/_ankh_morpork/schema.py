"""The shape of a view and the range of each value. Names are read as indices."""

from typing import Annotated, Any, Literal

from pydantic import PlainValidator, StrictBool

from morpork.common import Model, sized, whole
from morpork.envs._ankh_morpork.engine.data import (
    ALL_AREAS,
    MAX_MINIONS,
    MAX_MONEY,
    MAX_TURNS,
    NUM_AREAS,
    NUM_CARDS,
    NUM_EVENTS,
    NUM_OWNERS,
    NUM_PERSONALITIES,
)
from morpork.envs._ankh_morpork.engine.hands import EVERYONE
from morpork.envs._ankh_morpork.engine.state import MAX_PENDING_IN_VIEW
from morpork.envs._ankh_morpork.ruleset_format import MAX_COST, RulesetFile
from morpork.envs._ankh_morpork.vocabulary import AREAS, CARDS, EVENTS, PERSONALITIES, STEPS
from morpork.envs._ankh_morpork.writing.views import VIEW_VERSION
from morpork.envs._core.contract import MAX_SEATS
from morpork.envs._core.viewing import Seat

MAX_CHANGE = 15_000  # the rest of a game's changes on top of this still fit an int16

Owner = Annotated[int, whole(0, NUM_OWNERS - 1)]
Small = Annotated[int, whole(0, MAX_MINIONS)]
Flag = Annotated[int, whole(0, 1)]
CardCount = Annotated[int, whole(0, NUM_CARDS)]
CardIndex = Annotated[int, whole(0, NUM_CARDS - 1)]
AreaIndex = Annotated[int, whole(0, NUM_AREAS - 1)]
Turns = Annotated[int, whole(0, MAX_TURNS)]

Card = Annotated[int, PlainValidator(CARDS.number)]
Area = Annotated[int, PlainValidator(AREAS.number)]
Personality = Annotated[int, PlainValidator(PERSONALITIES.number)]
PastEvent = Annotated[int, PlainValidator(EVENTS.number)]
Cards = Annotated[tuple[Card, ...], sized(0, NUM_CARDS)]
Areas = Annotated[tuple[Area, ...], sized(0, NUM_AREAS)]
PersonalitySet = Annotated[tuple[Personality, ...], sized(0, NUM_PERSONALITIES)]
Change = Annotated[int, whole(-MAX_CHANGE, MAX_CHANGE)]


class Measures(Model):
    """The engine's `Measure`s, in their order."""

    occupied: Change = 0
    controlled: Change = 0
    worth: Change = 0
    trouble: Change = 0
    deck: Change = 0
    minions: Change = 0
    buildings: Change = 0
    rival_minions: Change = 0


class PlayerView(Model):
    money: Annotated[int, whole(0, MAX_MONEY)]
    hand_size: CardCount
    loans: Cards
    penalties: Cards
    personality: Personality | None = None  # if the rules lay them open
    known_cards: Cards = ()
    ruled_out: PersonalitySet = ()
    seen_unused: PersonalitySet = ()
    turns_taken: Turns = 0
    last_turn: Measures = Measures()
    all_turns: Measures = Measures()


class AreaView(Model):
    name: Area
    minions: Annotated[list[Small], sized(0, MAX_SEATS)]
    trolls: Small
    demons: Small
    trouble: StrictBool
    building: Seat | None
    retired: StrictBool = False


class TurnView(Model):
    number: Turns
    start: Measures
    plays_owed: CardCount
    plays_allowed: CardCount
    spent_powers: Areas
    card: Card | None
    symbols_begun: Small
    last_card: Card | None
    event: PastEvent | None


class StepView(Model):
    """The fields of the engine's STEP, in its order."""

    kind: Annotated[int, PlainValidator(STEPS.number)]
    seat: Seat
    target: Seat = 0
    owner: Owner = 0
    area: AreaIndex = 0
    other_owner: Owner = 0
    other_area: AreaIndex = 0
    areas: Annotated[int, whole(0, ALL_AREAS)] = 0
    card: CardIndex = 0
    other_card: CardIndex = 0
    number: Annotated[int, whole(0, MAX_COST)] = 0
    quietly: Flag = 0
    named: Annotated[int, whole(0, EVERYONE)] = 0
    opens_symbol: Flag = 0


class MarkView(Model):
    area: Area
    owner: Owner
    count: Small


class PendingView(Model):
    steps: Annotated[list[StepView], sized(2, MAX_PENDING_IN_VIEW)]
    immune: Annotated[tuple[Seat, ...], sized(0, MAX_SEATS)]
    shield: Seat | None
    flooded: Areas
    marked_buildings: Areas
    marked: Annotated[list[MarkView], sized(0, NUM_AREAS * NUM_OWNERS)]


class ResultView(Model):
    winners: Annotated[tuple[Seat, ...], sized(0, MAX_SEATS)]
    reason: str
    personalities: Annotated[tuple[Personality, ...], sized(2, MAX_SEATS)]


class BoardGameView(Model):
    game: str
    version: Literal[1] = VIEW_VERSION
    rules: RulesetFile | None = None  # never a name or a path, so a view cannot make us read a file
    seat: Seat
    turn: Seat
    personality: Personality
    hand: Cards
    deck: CardCount
    discard: Cards
    events: Annotated[tuple[PastEvent, ...], sized(0, NUM_EVENTS)] | None = None
    players: Annotated[list[PlayerView], sized(2, MAX_SEATS)]
    areas: Annotated[list[AreaView], sized(NUM_AREAS, NUM_AREAS)]
    this_turn: TurnView | None = None
    pending: PendingView | None = None
    # These three follow from the rest, so they are not read.
    legal: Any = None
    prompt: Any = None
    ending: Any = None
    result: Any = None  # a `ResultView`, but that it is there is all that `from_view` needs to know
