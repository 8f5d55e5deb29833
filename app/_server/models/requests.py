"""What the routes take."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    StrictBool,
    StrictInt,
    TypeAdapter,
    create_model,
    model_validator,
)

from morpork._server.models.fields import note
from morpork._server.models.moves import Step
from morpork._server.models.replies import GameRecord
from morpork._server.models.views import BoardView, NarrativeView, WrittenBoardView
from morpork.common import InputError, Model, printable, quoted, shipped, whole
from morpork.envs import Record
from morpork.envs.internal import GAMES, MAX_SEATS, rules_of
from morpork.envs.internal.board_game import RulesetFile
from morpork.envs.internal.narrative import Scenario

MAX_NAME_LENGTH = 40
MAX_MILLISECONDS = 5_000
MAX_STEPS = 300
MAX_PLAYOUTS = 2_000


def _an_object(shape: Any) -> PlainValidator:
    """Described as that shape, and left to its own reader to check."""

    def checked(given: Any) -> Any:
        if not isinstance(given, dict):
            raise InputError(f"must be a JSON object, not {quoted(given)}")
        return given

    return PlainValidator(checked, json_schema_input_type=shape)


def _never_a_path(kind: str, shape: Any) -> PlainValidator:
    return PlainValidator(
        lambda given: given if given is None or isinstance(given, dict) else shipped(kind).spelled(given),
        json_schema_input_type=str | shape | None,
    )


# With a `base`, any other key may be left out.
_ScenarioOnABase = create_model(  # type: ignore[call-overload]
    "ScenarioOnABase",
    base=(str, note("A shipped scenario's name.")),
    **{name: (field.rebuild_annotation(), None) for name, field in Scenario.model_fields.items()},
)

GameName = Annotated[Literal["ankh_morpork", "narrative"], BeforeValidator(GAMES.spelled)]
AgentName = Annotated[str, Field(description="One of those in /v1/agents.", examples=["champion", "random"])]
PlayerName = Annotated[str, Field(max_length=MAX_NAME_LENGTH), AfterValidator(printable)]
SeatNumber = Annotated[int, whole(0, MAX_SEATS - 1)]
View = Annotated[dict[str, Any], _an_object(BoardView | WrittenBoardView | NarrativeView)]
GivenRecord = Annotated[dict[str, Any], _an_object(GameRecord)]
GivenScenario = Annotated[
    str | dict[str, Any] | None,
    _never_a_path("scenario", Scenario | _ScenarioOnABase),
    note("For the narrative game: a shipped name, or a whole scenario."),
]
GivenRules = Annotated[
    str | dict[str, Any] | None,
    _never_a_path("ruleset", RulesetFile),
    note("For the board game: a shipped name, or house rules."),
]


_STEP = TypeAdapter(Step)
# A union's own refusal would list the faults of both forms.
_either_step = BeforeValidator(
    lambda given: given if isinstance(given, str) else _STEP.validate_python(given)
)


class FactsRequest(Model):
    rules: GivenRules = None
    num_players: Annotated[int, whole(2, MAX_SEATS), note("For the figures that differ with it.")] = MAX_SEATS


class Budget(Model):
    milliseconds: Annotated[StrictInt, Field(ge=1, le=MAX_MILLISECONDS)]


class ActRequest(Model):
    agent: AgentName
    view: View
    budget: Annotated[Budget | None, note("For `search` and `expert`.")] = None
    explain: Annotated[StrictBool, note("Also work out `values` and `plan`, if the agent can.")] = False


class Opening(Model):
    """A game before the deal."""

    game: GameName = "ankh_morpork"
    num_players: Annotated[int, whole(1, MAX_SEATS)]
    seat: SeatNumber
    scenario: GivenScenario = None
    rules: GivenRules = None


class TurnRequest(Model):
    """Has either `view` or `opening`."""

    view: View | None = None
    opening: Opening | None = None
    steps: list[Annotated[str | Step, _either_step]] = Field(
        default_factory=list,
        max_length=MAX_STEPS,
        description="One of each reply's `options` or `legal`, in order.",
    )
    agent: Annotated[AgentName | None, note("It makes the seat's decisions that follow the steps.")] = None
    assume_declined: Annotated[StrictBool, note("Rivals play no interrupt but those in `steps`.")] = False
    personalities: Annotated[
        Annotated[list[str], Field(max_length=MAX_SEATS)] | None,
        note("Each seat's, as they are after the steps. With them, the end of a game has its winners."),
    ] = None

    @model_validator(mode="after")
    def _has_one_start(self) -> Self:
        if (self.view is None) == (self.opening is None):
            raise InputError("give either `view` or `opening`")
        return self


class SeatRequest(Model):
    """A person has a `name`. A bot has an `agent`, and may have a name too. An `open` seat has neither."""

    name: PlayerName | None = None
    agent: AgentName | None = None
    open: Annotated[StrictBool, note("For whoever joins with the invitation.")] = False

    @model_validator(mode="after")
    def _is_taken(self) -> Self:
        if self.open != (self.name is None and self.agent is None):
            raise InputError("a seat needs a person's `name` or a bot's `agent`, or else is `open`")
        return self


class NewGame(Model):
    game: GameName = "ankh_morpork"
    scenario: GivenScenario = None
    rules: GivenRules = None
    seats: Annotated[list[SeatRequest], Field(min_length=1, max_length=MAX_SEATS)]
    stand_in: Annotated[
        AgentName | None, note("Plays for whoever goes. By default it is the agent of the game's first bot.")
    ] = None
    record: Annotated[
        GivenRecord | None, note("An unfinished game to go on from, with its rules. Up to 5,000 steps.")
    ] = None
    seed: Annotated[
        Annotated[int, whole(0, 2**63 - 1)] | None,
        note("The same moves then meet the same luck and replies."),
    ] = None
    personalities: Annotated[
        Annotated[list[str | None], Field(max_length=MAX_SEATS)] | None, note("By seat. A null is dealt.")
    ] = None

    @property
    def set_up(self) -> list[str]:
        given = {
            "record": self.record,
            "seed": self.seed,
            "personalities": any(self.personalities or ()) or None,
        }
        return [name for name, value in given.items() if value is not None]

    def check_record(self, record: Record) -> None:
        game = record.game
        if game.is_terminal:
            raise InputError("record: the game is over; leave out its `result` and some of its last `steps`")
        if game.num_players != len(self.seats):
            raise InputError(f"seats: the record has {game.num_players}, not {len(self.seats)}")
        if "game" in self.model_fields_set and self.game != rules_of(game).name:
            raise InputError(f"game: the record is of {rules_of(game).name}")
        for name in ("rules", "scenario", "personalities"):
            if getattr(self, name) is not None:
                raise InputError(f"{name}: leave it out, since a record has its own")

    @model_validator(mode="after")
    def _has_a_host(self) -> Self:
        if any(seat.open for seat in self.seats) and all(seat.open or seat.agent for seat in self.seats):
            raise InputError("a game with an open seat needs a named person too, as its host")
        return self


class Newcomer(Model):
    name: PlayerName


class Replacement(Model):
    seat: SeatNumber
    agent: Annotated[AgentName | None, note("By default, the game's `stand_in`.")] = None
    name: Annotated[PlayerName | None, note("For a bot in an open seat. A person's seat keeps its name.")] = (
        None
    )


class Submission(Model):
    action: Annotated[StrictInt, note("An id from `view.legal`.")]
    decision: Annotated[StrictInt, note("As in the state that was answered.")]


class Upload(Model):
    record: GivenRecord


class SeatUpload(Upload):
    seat: SeatNumber


class NarrativeAdviceRequest(Model):
    """Has one of `scenario`, `view` and `record`."""

    scenario: GivenScenario = None
    view: Annotated[dict[str, Any], _an_object(NarrativeView)] | None = None
    record: GivenRecord | None = None
    scene: Annotated[StrictInt | str | None, note("Its name, words of its title, or its place.")] = None
    narrativium: Annotated[
        StrictInt | Annotated[list[StrictInt], Field(max_length=MAX_SEATS)] | None,
        note("What the deciding character or the shared pool holds, or what each seat does."),
    ] = None
    character: Annotated[StrictInt | str | None, note("Who decides: a sheet's name, or a seat.")] = None
    scenes_played: StrictInt | None = None
    objective: Annotated[str | None, note("score, finale or survival. Default: the scenario's own.")] = None
    ease: Annotated[
        StrictInt | list[StrictInt] | None,
        note("Off this scene's difficulty, or a list with the next ones'."),
    ] = None
    tracks: Annotated[dict[str, StrictInt] | None, note("From NAME.ATTRIBUTE to its marks.")] = None
    injuries: Annotated[
        dict[str, StrictInt | str] | None, note("From NAME.ATTRIBUTE to steps harder, or 'barred'.")
    ] = None
    dead: Annotated[list[StrictInt | str] | None, Field(max_length=MAX_SEATS)] = None
    ghosts: Annotated[list[StrictInt | str] | None, Field(max_length=MAX_SEATS)] = None
    playouts: Annotated[
        int, whole(2, MAX_PLAYOUTS), note("For each option, where no exact answer is had.")
    ] = 1000
