"""Actions, decisions and the log, as data."""

from typing import TYPE_CHECKING, Annotated, Literal, NotRequired, get_args

from pydantic import ConfigDict, with_config

from morpork._server.models.fields import AreaName, CardName, TypedDict, note
from morpork.envs.internal import board_game, narrative

_OUTCOME_KINDS = (
    *("personality", "draw", "show", "see", "discard", "event", "roll"),
    *("goal", "scene", "strength", "residual", "injury"),
)
_SEAT_ENTRY_KINDS = ("set_up", "joined", "seated", "left", "replaced", "returned", "host")

if TYPE_CHECKING:
    ActionKind = str
    OptionKind = str
    EntryKind = str
    DecidedBy = str
    Reason = str
    StepKind = str
else:
    ActionKind = Literal[(*board_game.ACTION_KINDS, *narrative.actions.BLOCKS)]
    OptionKind = Literal[(*get_args(ActionKind), *_OUTCOME_KINDS)]
    EntryKind = Literal[(*board_game.ENTRY_KINDS, *narrative.ENTRY_KINDS, *_SEAT_ENTRY_KINDS)]
    DecidedBy = Literal[board_game.DECIDED_BY]
    Reason = Literal[tuple(board_game.REASONS)]
    StepKind = Literal[tuple(board_game.STEPS)]

Owner = Annotated[int | Literal["troll", "demon"], note("Whose piece it is: a seat, or no player's.")]
Why = Annotated[str, note("The `reason` in words.")]


class Details(TypedDict, total=False):
    card: CardName
    area: AreaName
    to: Annotated[str, note("The area that a piece goes to.")]
    owner: Owner
    other_owner: Annotated[Owner, note("Of the other piece in an exchange, which is in `to`.")]
    player: Annotated[int, note("The other seat concerned.")]
    amount: int
    step: Annotated[StepKind, note("The step of the rules that is skipped, or told of.")]
    choice: Annotated[str, note("In the narrative game: the name of what is picked.")]


class UnusableSymbol(TypedDict):
    symbol: str
    place: Annotated[int, note("Among the card's symbols, from 0.")]
    reason: Reason
    why: Why


class Action(Details):
    """A field that does not apply is absent."""

    id: int
    name: str
    kind: ActionKind
    unusable: NotRequired[
        Annotated[list[UnusableSymbol], note("What this card would waste, as things stand.")]
    ]


class PlannedAction(Details):
    """An `Action` of a later decision. A user's agent may give only its id and name."""

    id: int
    name: str
    kind: NotRequired[ActionKind]


class OptionDetails(Details, total=False):
    seat: Annotated[int, note("Who plays an interrupt.")]
    personality: str
    event: str
    scene: Annotated[int, note("Its place in the scenario. This and the next three are narrative.")]
    successes: Annotated[int, note("0 for a failure.")]
    row: int
    severity: str
    unusable: list[UnusableSymbol]


class Option(OptionDetails):
    """An `Action`, or a chance outcome. A field that does not apply is absent."""

    id: int
    name: str
    kind: OptionKind


@with_config(ConfigDict(extra="forbid", strict=True))
class Step(OptionDetails, total=False):
    """An `Option`, or enough of its fields to tell it from the others."""

    id: int
    name: str
    kind: OptionKind


class Prompt(TypedDict):
    """What a decision of the board game is about. A field that does not apply is absent."""

    kind: StepKind
    cause: Literal["turn", "card", "power", "event"]
    card: NotRequired[Annotated[str, note("The card in play, which the seat in `turn` played.")]]
    symbol: NotRequired[Annotated[str, note("That card's symbol under way.")]]
    event: NotRequired[str]
    power: NotRequired[Annotated[str, note("The area whose power is being used.")]]
    player: NotRequired[Annotated[int, note("The other seat concerned.")]]
    area: NotRequired[AreaName]
    owner: NotRequired[Owner]
    amount: NotRequired[int]
    reason: NotRequired[
        Annotated[Reason, note("Why the symbol cannot be used, unless a power changes that.")]
    ]
    why: NotRequired[Why]


class PieceChange(TypedDict):
    kind: Literal["piece", "building"]
    area: AreaName
    owner: Owner
    amount: int


class MarkerChange(TypedDict):
    kind: Literal["trouble", "retired"]
    area: AreaName
    amount: int


class HoldingChange(TypedDict):
    kind: Literal["money", "hand"]
    player: int
    amount: int


class LogEntry(Details):
    """A field that does not apply, or that the reader did not see, is absent."""

    turn: Annotated[int, note("From 1, and 0 in the set-up. In the narrative game, the scene.")]
    seat: Annotated[int | None, note("Whose doing it is.")]
    text: Annotated[str, note('It calls the seats "Player 0" and up.')]
    begins_turn: Annotated[bool, note("Whether this is the line that opens its turn.")]
    kind: EntryKind
    cards: NotRequired[Annotated[list[str], note("Every card that the text names.")]]
    payer: NotRequired[Annotated[int, note("Who pays, where that is not `seat`.")]]
    by: NotRequired[DecidedBy]
    winners: NotRequired[list[int]]
    event: NotRequired[str]
    during: NotRequired[Annotated[str, note("The random event that it is part of.")]]
    symbol: NotRequired[str]
    personality: NotRequired[str]
    personalities: NotRequired[list[str]]
    reason: NotRequired[Reason]
    why: NotRequired[Why]
    scene: NotRequired[
        Annotated[int, note("Its place in the scenario. This and the next five are narrative.")]
    ]
    successes: NotRequired[Annotated[int, note("0 for a failure.")]]
    row: NotRequired[int]
    severity: NotRequired[str]
    lowered: NotRequired[str]
    scores: NotRequired[list[float]]
    changes: NotRequired[
        Annotated[
            list[PieceChange | MarkerChange | HoldingChange],
            note("Added up from an empty table, a log's changes give the table of the view."),
        ]
    ]
