"""The bodies of requests and replies. Their docstrings and descriptions go into /openapi.json."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, StrictInt, model_validator

from morpork.envs._core.contract import MAX_SEATS
from morpork.envs._core.inputs import InputError, Model, printable, shipped
from morpork.envs._core.rules import GAMES

MAX_NAME_LENGTH = 40
MAX_MILLISECONDS = 5_000
MAX_STEPS = 300


def _never_a_path(scenario: Any) -> Any:
    return (
        scenario if scenario is None or isinstance(scenario, dict) else shipped("scenario").spelled(scenario)
    )


GameName = Annotated[Literal["ankh_morpork", "narrative"], BeforeValidator(GAMES.spelled)]
AgentName = Annotated[str, Field(description="One of those in /v1/agents.", examples=["champion", "random"])]
PlayerName = Annotated[str, Field(max_length=MAX_NAME_LENGTH), AfterValidator(printable)]
View = Annotated[dict[str, Any], Field(description="All that one seat knows.")]
Scenario = Annotated[
    str | dict[str, Any] | None,
    BeforeValidator(_never_a_path),
    Field(description="For the narrative game: a shipped name, or a whole scenario."),
]
Point = Annotated[tuple[int, int], Field(description="From the left and from the top.")]
Beliefs = Annotated[
    list[dict[str, float]], Field(description="For each seat, the chance of each personality by name.")
]


class Problem(BaseModel):
    detail: str


class Health(BaseModel):
    warm: bool = Field(description="False while some agents are still being loaded or compiled.")


class Agents(BaseModel):
    ankh_morpork: list[str]
    narrative: list[str]


class Card(BaseModel):
    name: str
    deck: Literal["green", "brown"]
    symbols: list[str] = Field(description='In order. Each is a key of `symbols`, or a sum such as "$2".')
    effect: str = Field(description="What its scroll or interrupt does; empty if it has neither.")


class Area(BaseModel):
    name: str
    number: int = Field(description="On the die.")
    cost: int
    river: bool
    neighbours: list[int] = Field(description="By number.")
    power: str


class Goal(BaseModel):
    text: str
    measure: Literal["occupied", "controlled", "worth", "trouble", "deck"] = Field(
        description="What it counts, by the name that a view uses."
    )
    needed: int = Field(description="The figure at which it is met. Only the deck counts down.")


class Personality(BaseModel):
    name: str
    goals: dict[int, Goal] = Field(description="By the number of players, for those in which it is dealt.")


class Event(BaseModel):
    name: str
    effect: str


class AreaShape(BaseModel):
    name: str
    centre: Point
    outline: list[Point] = Field(description="Outlines meet on the river's centre line.")


class Branch(BaseModel):
    points: list[Point]


class Bridge(BaseModel):
    between: tuple[int, int] = Field(description="The areas at its ends, by number.")
    start: Point = Field(alias="from")
    to: Point


class CityMap(BaseModel):
    """For drawing the city."""

    size: Point
    areas: list[AreaShape]
    river: list[Branch]
    river_width: int
    bridges: list[Bridge]


class Facts(BaseModel):
    """Cards and areas are in the order of the action ids."""

    cards: list[Card]
    symbols: dict[str, str]
    areas: list[Area]
    personalities: list[Personality]
    events: list[Event]
    map: CityMap


class Budget(Model):
    milliseconds: Annotated[StrictInt, Field(ge=1, le=MAX_MILLISECONDS)]


class ActRequest(Model):
    agent: AgentName
    view: View
    budget: Annotated[Budget | None, Field(description="For `search` and `expert`.")] = None


class Action(BaseModel):
    id: int
    name: str


class Advice(BaseModel):
    """All but `action` are null unless the agent has them."""

    action: Action
    probabilities: dict[int, float] | None = Field(description="Of taking each legal action, by id.")
    win_estimate: float | None = Field(description="The seat's share of the win, from 0 to 1.")
    beliefs: Beliefs | None


class Opening(Model):
    """A game before the deal."""

    game: GameName = "ankh_morpork"
    num_players: Annotated[StrictInt, Field(ge=1, le=MAX_SEATS)]
    seat: Annotated[StrictInt, Field(ge=0, lt=MAX_SEATS)]
    scenario: Scenario = None


class TurnRequest(Model):
    """Has either `view` or `opening`."""

    view: View | None = None
    opening: Opening | None = None
    steps: list[str] = Field(
        default_factory=list, max_length=MAX_STEPS, description="One of each reply's `options`, in order."
    )

    @model_validator(mode="after")
    def _has_one_start(self) -> Self:
        if (self.view is None) == (self.opening is None):
            raise InputError("give either `view` or `opening`")
        return self


class TurnReply(BaseModel):
    next: Literal["decide", "rival", "chance", "turn_over", "game_over"]
    seat: int | None = Field(description="Who must choose, for `decide` and `rival`.")
    options: list[str] = Field(description="Add the one that happens to `steps`.")
    view: View


class SeatRequest(Model):
    """A person has a `name`. A bot has an `agent`, and may have a name too."""

    name: PlayerName | None = None
    agent: AgentName | None = None

    @model_validator(mode="after")
    def _is_taken(self) -> Self:
        if self.name is None and self.agent is None:
            raise InputError("a seat needs a person's `name` or a bot's `agent`")
        return self


class NewGame(Model):
    game: GameName = "ankh_morpork"
    scenario: Scenario = None
    seats: Annotated[list[SeatRequest], Field(min_length=1, max_length=MAX_SEATS)]


class CreatedGame(BaseModel):
    id: str
    tokens: list[str | None] = Field(description="For each person; with bots alone, for seat 0.")


class Seat(BaseModel):
    name: str
    agent: str | None = Field(description="Null for a person.")


class LogEntry(BaseModel):
    turn: int = Field(description="From 1, and 0 in the set-up. In the narrative game, the scene.")
    seat: int | None = Field(description="Whose doing it is.")
    text: str = Field(description='It calls the seats "Player 0" and up.')
    begins_turn: bool = Field(description="Whether this is the line that opens its turn.")


class SeatState(BaseModel):
    """The seat must decide when `view.legal` is not empty. The game is over when `view.result` is set."""

    id: str
    seat: int
    seats: list[Seat]
    view: View
    log: list[LogEntry]
    decision: int = Field(description="How many decisions this seat has made.")


class Submission(Model):
    action: StrictInt = Field(description="An id from `view.legal`.")
    decision: StrictInt = Field(description="As in the state that was answered.")


class Guesses(BaseModel):
    beliefs: Beliefs


class Thoughts(BaseModel):
    """What a bot thought at the first decision of its latest turn. Null where its agent has none."""

    beliefs: Beliefs | None
    win_estimate: float | None


class ReviewedTurn(BaseModel):
    turn: int = Field(description="From 1. In the narrative game, the scene.")
    seat: int = Field(description="Whose turn it is.")
    view: dict[str, Any] = Field(description="The public part of a view, at the turn's first open step.")
    personalities: list[str] | None = Field(description="The true ones at that time, in the board game.")
    bots: list[Thoughts | None] = Field(
        description="By seat. Null for a person, and before a bot's first turn."
    )


class Review(BaseModel):
    seats: list[Seat]
    turns: list[ReviewedTurn]
    result: dict[str, Any] = Field(description="As in the last view.")
