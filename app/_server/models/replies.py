"""What the routes answer."""

from typing import Annotated, Literal, NotRequired

from morpork._server.models.fields import Beliefs, ByAction, TypedDict, note
from morpork._server.models.moves import Action, LogEntry, Option, PlannedAction
from morpork._server.models.views import BoardPosition, BoardView, Result, StoryPosition, View
from morpork.envs.internal.board_game import RulesetFile
from morpork.envs.internal.narrative import Scenario

Plan = Annotated[list[PlannedAction], note("The rest of the turn, as far as it can be foreseen.")]


class Problem(TypedDict):
    detail: str


class GameCounts(TypedDict):
    in_play: int
    put_aside: Annotated[int, note("Unfinished, and on the disk alone until somebody returns.")]
    finished: int


class Health(TypedDict):
    warm: Annotated[bool, note("False while some agents are still being loaded or compiled.")]
    games: GameCounts
    waiting: Annotated[int, note("How many clients wait for a game to change.")]
    database_megabytes: float


class Agents(TypedDict):
    ankh_morpork: list[str]
    narrative: list[str]


class Advice(TypedDict):
    """All but `action` are null unless the agent has them."""

    action: Action
    probabilities: Annotated[ByAction | None, note("Of taking each legal action, by id.")]
    win_estimate: Annotated[float | None, note("The seat's share of the win, from 0 to 1.")]
    beliefs: Beliefs | None
    values: Annotated[ByAction | None, note("The chance to win after each legal action, by id.")]
    value_errors: Annotated[ByAction | None, note("The standard error of each one's gap to the best.")]
    plan: Plan | None


class Resumption(TypedDict):
    view: View
    steps: list[str]


class TurnReply(TypedDict):
    next: Literal["decide", "rival", "chance", "turn_over", "game_over"]
    seat: Annotated[int | None, note("Who must choose, for `decide` and `rival`.")]
    options: Annotated[list[str], note("Add the one that happens to `steps`.")]
    legal: Annotated[list[Option], note("The same as data.")]
    view: View
    interrupts: NotRequired[
        Annotated[
            list[str],
            note("With `assume_declined`: those passed over since the last step. Add any to `steps`."),
        ]
    ]
    legal_interrupts: NotRequired[Annotated[list[Option], note("The same as data.")]]
    played: NotRequired[Annotated[list[Action], note("With `agent`: what it did after the steps.")]]
    resume: NotRequired[
        Annotated[
            Resumption, note("If it played, or the turn is over: go on from these in place of your own.")
        ]
    ]


class CreatedGame(TypedDict):
    id: str
    tokens: Annotated[list[str | None], note("For each named person; with bots alone, for seat 0.")]
    invitation: Annotated[str | None, note("If a seat is open: a token that can watch, and join.")]


class Joined(TypedDict):
    seat: int
    token: str


class Spectator(TypedDict):
    token: str


class Seat(TypedDict):
    name: str
    agent: Annotated[str | None, note("Null for a person.")]
    open: NotRequired[Annotated[bool, note("Nobody has joined it yet.")]]
    invited: NotRequired[Annotated[bool, note("Its person joined with the invitation.")]]
    replaced: NotRequired[
        Annotated[Literal["left", "silent"], note("Why a bot took it over. A silent person may return.")]
    ]


class SeatState(TypedDict):
    """The seat must decide when `view.legal` is not empty. The game is over when `view.result` is set."""

    id: str
    seat: Annotated[int | None, note("Null for a spectator.")]
    seats: list[Seat]
    host: Annotated[int | None, note("The seat that may give an open seat to a bot at any time.")]
    patience: Annotated[float, note("For how many seconds nothing must happen before others may.")]
    may_replace: Annotated[bool, note("That time has passed, so this seat may give another to a bot.")]
    set_up: Annotated[
        list[Literal["record", "seed", "personalities"]],
        note("What the game's creator gave. With any of these, they may know its secrets."),
    ]
    view: View
    decision: Annotated[int, note("How many decisions this seat has made.")]
    tag: Annotated[str, note("Changes when the rest does. Send it as `after` to wait for that.")]
    log_from: Annotated[int, note("How many of the log's first entries are left out.")]
    log: list[LogEntry]


class Guesses(TypedDict):
    beliefs: Beliefs


class Thoughts(TypedDict):
    """What a bot thought at the first decision of its latest turn. Null where its agent has none."""

    beliefs: Beliefs | None
    win_estimate: float | None


class ReviewedTurn(TypedDict):
    turn: Annotated[int, note("From 1. In the narrative game, the scene.")]
    seat: Annotated[int, note("Whose turn it is.")]
    view: Annotated[BoardPosition | StoryPosition, note("At the turn's first open step.")]
    personalities: Annotated[list[str] | None, note("The true ones at that time, in the board game.")]
    bots: Annotated[list[Thoughts | None], note("By seat. Null for a person, and before a bot's first turn.")]


class Review(TypedDict):
    seats: list[Seat]
    turns: list[ReviewedTurn]
    result: Result
    view: Annotated[View, note("A spectator's, at the end.")]
    log: Annotated[list[LogEntry], note("A spectator's.")]


class ReviewedDecision(TypedDict):
    number: Annotated[int, note("Among the seat's decisions, from 0.")]
    turn: int
    log_length: Annotated[int, note("How much of the log had been written.")]
    view: Annotated[BoardView, note("What the seat knew, which is all that it is judged on.")]
    chosen: Action
    best: Action
    chance: Annotated[float, note("To win, after the best action.")]
    chosen_chance: float
    loss: Annotated[float, note("`chance` less `chosen_chance`.")]
    error: Annotated[float, note("The standard error of `loss`.")]
    is_mistake: Annotated[bool, note("Whether the loss is beyond noise.")]
    values: Annotated[ByAction, note("The chance to win after each legal action, by id.")]
    plan: Plan


class SeatReview(TypedDict):
    morpork_version: str
    environment: str
    seat: int
    decisions: list[ReviewedDecision]
    log: Annotated[list[LogEntry], note("The seat's own.")]


class RecordOptions(TypedDict):
    num_players: int
    scenario: NotRequired[Scenario]
    rules: NotRequired[RulesetFile]


class RecordResult(Result):
    returns: list[float]


class GameRecord(TypedDict):
    """What `morpork replay` reads."""

    version: int
    game: Literal["ankh_morpork", "narrative"]
    options: RecordOptions
    names: list[str | None] | None
    personalities: Annotated[list[str | None] | None, note("Those that were fixed, and not dealt.")]
    steps: list[str]
    result: RecordResult | None


class NarrativeOption(TypedDict):
    id: int
    name: str
    then: Annotated[list[str], note("The later choices in the same scene.")]
    spends: Annotated[float, note("Narrativium.")]
    success: Annotated[float | None, note("Its chance. Null unless a scene is being faced.")]
    value: Annotated[float, note("What it comes to in the objective.")]
    score: Annotated[float | None, note("This and the next two are null unless they are in `best`.")]
    finale: float | None
    survival: float | None
    death: float
    value_ci95: Annotated[list[float] | None, note("Null where the method is exact.")]
    score_ci95: list[float] | None
    finale_ci95: list[float] | None
    survival_ci95: list[float] | None
    death_ci95: list[float] | None


class BestOption(TypedDict):
    option: str
    value: float
    value_ci95: list[float] | None


class NarrativeAdvice(TypedDict):
    morpork_version: str
    environment: str
    method: Literal["exact", "playouts"]
    player: str
    playouts: int | None
    objective: str
    scene: str | None
    character: str
    party: list[str]
    assumed: list[str]
    advice: str
    best: Annotated[dict[str, BestOption], note("By objective, if the party played for that.")]
    options: Annotated[list[NarrativeOption], note("Best first.")]
