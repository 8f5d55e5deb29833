"""What one seat knows, in each game."""

from typing import TYPE_CHECKING, Annotated, Literal, NotRequired

from morpork._server.models.fields import AreaName, CardName, TypedDict, note
from morpork._server.models.moves import Action, DecidedBy, Prompt, StepKind
from morpork.envs.internal import narrative
from morpork.envs.internal.board_game import RulesetFile
from morpork.envs.internal.narrative import Scenario

if TYPE_CHECKING:
    Phase = str
    StoryEvent = str
else:
    Phase = Literal[tuple(narrative.view.PHASES)]
    StoryEvent = Literal[tuple(narrative.view.EVENTS)]


class Measures(TypedDict):
    occupied: int
    controlled: int
    worth: int
    trouble: int
    deck: int
    minions: int
    buildings: int
    rival_minions: int


class PlayerBasics(TypedDict):
    money: int
    hand_size: int
    loans: list[CardName]
    penalties: list[CardName]
    personality: NotRequired[Annotated[str | None, note("Where the ruleset has them open.")]]


class PublicPlayer(PlayerBasics):
    ruled_out: Annotated[list[str], note("The personalities whose goal they met without winning.")]
    turns_taken: int
    last_turn: Measures
    all_turns: Measures


class Player(PublicPlayer):
    known_cards: Annotated[list[CardName], note("Those of their hand that the viewer knows.")]
    seen_unused: Annotated[list[str], note("The personalities that the viewer has seen they do not hold.")]


class WrittenArea(TypedDict):
    name: AreaName
    minions: Annotated[list[int], note("By seat.")]
    trolls: int
    demons: int
    trouble: bool
    building: Annotated[int | None, note("Its owner's seat.")]


class AreaState(WrittenArea):
    retired: Annotated[bool, note("Its power is gone for good.")]


class TurnState(TypedDict):
    number: int
    start: Measures
    plays_owed: int
    plays_allowed: int
    spent_powers: list[AreaName]
    card: CardName | None
    symbols_begun: int
    last_card: CardName | None
    event: str | None


class PendingStep(TypedDict):
    """A number that is absent is 0."""

    kind: StepKind
    seat: int
    target: NotRequired[int]
    owner: NotRequired[int]
    area: NotRequired[int]
    other_owner: NotRequired[int]
    other_area: NotRequired[int]
    areas: NotRequired[int]
    card: NotRequired[int]
    other_card: NotRequired[int]
    number: NotRequired[int]
    quietly: NotRequired[int]
    named: NotRequired[int]
    opens_symbol: NotRequired[int]


class Mark(TypedDict):
    area: AreaName
    owner: int
    count: int


class Pending(TypedDict):
    """The engine's stack, for sending back. A front end reads `prompt`."""

    steps: list[PendingStep]
    immune: list[int]
    shield: int | None
    flooded: list[AreaName]
    marked_buildings: list[AreaName]
    marked: list[Mark]


class Result(TypedDict):
    """In the narrative game, and from /v1/turn without `personalities`, only the `reason`."""

    reason: str
    winners: NotRequired[list[int]]
    personalities: NotRequired[list[str]]


class FinalScore(TypedDict):
    points: Annotated[int, note("minions + buildings + money - debts + bonus")]
    minions: int
    buildings: int
    money: int
    debts: int
    bonus: int
    tie_break: Annotated[int, note("The cost of the dearest area whose card they hold.")]


class Ending(TypedDict):
    by: DecidedBy
    scores: Annotated[list[FinalScore], note("By seat. They decide only if `by` says so.")]


class Table(TypedDict):
    game: Literal["ankh_morpork"]
    rules: NotRequired[Annotated[RulesetFile, note("Absent for the standard rules.")]]
    turn: Annotated[int, note("Whose turn it is.")]
    deck: int
    discard: list[CardName]


class PublicTable(Table):
    version: int
    events: Annotated[list[str], note("Those that have happened.")]
    areas: list[AreaState]
    this_turn: TurnState
    result: Result | None
    ending: Ending | None


class BoardPosition(PublicTable):
    """The public part of a view."""

    players: list[PublicPlayer]


class BoardView(PublicTable):
    seat: Annotated[int | None, note("Null for a spectator.")]
    personality: str | None
    hand: list[CardName]
    players: list[Player]
    pending: Pending | None
    prompt: Annotated[Prompt | None, note("Null unless the seat must decide.")]
    legal: list[Action]


class WrittenBoardView(Table):
    """The least that describes the start of a turn, as a person would write it."""

    seat: int
    personality: str
    hand: list[CardName]
    players: list[PlayerBasics]
    areas: list[WrittenArea]


class Learning(TypedDict):
    skills: dict[str, int]
    spells: dict[str, int]
    pool: int


class Adventurer(Learning):
    status: str
    species: str | None
    guild: str | None
    narrativium: int
    attributes: dict[str, int]
    tracks: dict[str, int]
    injuries: dict[str, int]
    in_life: Annotated[Learning | None, note("For a ghost.")]
    vices: list[str]
    triumphs: list[str]


class Roll(TypedDict):
    purpose: str
    attribute: str
    points: int
    difficulty: int
    patient: int | None


class Aftermath(TypedDict):
    unassigned: int
    strength: int
    residuals: int
    injuries: int
    death: str
    improving: int | None
    session_ended: bool
    may_care: bool


class StoryPosition(TypedDict):
    """The public part of a view, without its scenario and its story."""

    game: Literal["narrative"]
    version: int
    phase: Phase
    actor: int
    spotlight: int
    scenes_played: int
    scenes: Annotated[list[int], note("Those in sight, by their place in the scenario.")]
    ease: list[int]
    care_left: int
    has_decided: bool
    has_created: bool
    roll: Roll | None
    party: list[Adventurer]
    returns: list[float]
    result: Result | None


class NarrativeView(StoryPosition):
    seat: Annotated[int | None, note("Null for a spectator.")]
    goal: str | None
    pending: Aftermath
    events: Annotated[list[tuple[StoryEvent, int, int, int]], note("Each with its seat and two details.")]
    scenario: Scenario
    legal: list[Action]


View = Annotated[BoardView | NarrativeView, note("All that one seat knows. `game` tells which it is.")]
