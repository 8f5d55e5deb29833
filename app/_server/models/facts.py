"""What is printed on the board game's components."""

from typing import Annotated, Literal

from morpork._server.models.fields import TypedDict, note
from morpork.envs.internal.board_game import RulesetFile

Point = Annotated[tuple[int, int], note("From the left and from the top.")]


class Card(TypedDict):
    name: str
    deck: Literal["green", "brown"]
    symbols: Annotated[list[str], note('In order. Each is a key of `symbols`, or a sum such as "$2".')]
    effect: Annotated[str, note("What its scroll or interrupt does; empty if it has neither.")]
    against_you: Annotated[
        str | None, note("The same for a rival whom it reaches. {who} stands for its player.")
    ]
    scroll: Annotated[str | None, note("That effect's name, as in a ruleset.")]
    amount: Annotated[int | None, note("Its number, if it has one.")]


class Area(TypedDict):
    name: str
    number: Annotated[int, note("On the die.")]
    cost: int
    river: bool
    neighbours: Annotated[list[int], note("By number.")]
    power: str


class Goal(TypedDict):
    text: str
    measure: Annotated[
        Literal["occupied", "controlled", "worth", "trouble", "deck"],
        note("What it counts, by the name that a view uses."),
    ]
    needed: Annotated[int, note("The figure at which it is met. Only the deck counts down.")]


class Personality(TypedDict):
    name: str
    goals: Annotated[dict[str, Goal], note("By the number of players, for those in which it is dealt.")]


class Event(TypedDict):
    name: str
    effect: str


class AreaShape(TypedDict):
    name: str
    centre: Point
    outline: Annotated[list[Point], note("Outlines meet on the river's centre line.")]


class Branch(TypedDict):
    points: list[Point]


Bridge = TypedDict(
    "Bridge",
    {
        "between": Annotated[tuple[int, int], note("The areas at its ends, by number.")],
        "from": Point,
        "to": Point,
    },
)


class CityMap(TypedDict):
    """For drawing the city."""

    size: Point
    room: Annotated[tuple[int, int], note("The width and height that are clear around each area's centre.")]
    areas: list[AreaShape]
    river: list[Branch]
    river_width: int
    bridges: list[Bridge]


class Facts(TypedDict):
    """Every card and area is there, in the order of the action ids. `rules` says which are left out."""

    rules: Annotated[RulesetFile, note("With every key filled in.")]
    house_rules: Annotated[list[str], note("A sentence for each difference from the standard rules.")]
    cards: list[Card]
    symbols: dict[str, str]
    areas: list[Area]
    personalities: list[Personality]
    events: list[Event]
    map: CityMap
