"""The scenario format. A value that is left out has no effect on the game, or is the book's.

These models check each value by itself. Whether the values fit together is for `checking.py`.
"""

# Pydantic copies mutable defaults, but Ruff cannot see that `Model` is one of its classes.
# ruff: noqa: RUF012

from collections.abc import Mapping
from typing import Annotated, Any, Final, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, StrictBool

from morpork.common import InputError, Model, Names, distinct, keyed_by, printable, quoted, sized, whole
from morpork.envs._core.contract import MAX_SEATS
from morpork.envs._narrative import book
from morpork.envs._narrative.engine import dice, layout
from morpork.envs._narrative.engine.layout import MAX_TOTAL_SCENES

VERSION: Final = 1
MAX_TRACK_LENGTH = 10
MAX_CARE = 10
MAX_AMOUNT = 1000
MAX_POINTS = 20  # of narrativium, as a price or a gift
END_NAME: Final = "end"  # what a branch that ends the adventure is called
ANY_DOMAIN: Final = "any"

SETTINGS = Names("setting", ["city", "road", "wilds", "improbable"])
STAKES = Names("stakes", ["setback", "injury", "death"])
ORDERS = Names("order", ["drawn", "written"])
OBJECTIVES = Names("objective", ["score", "finale", "survival"])
BARRED = Names("severity", ["barred"])


def _difficulty(value: Any) -> Any:
    return book.DIFFICULTIES.number(value) + dice.REALLY_EASY if isinstance(value, str) else value


def _severity(value: Any) -> Any:
    return BARRED.number(value) + layout.BARRED if isinstance(value, str) else value


def _each_once(species: list[str]) -> list[str]:
    """A list may have both a gnome and a goblin."""
    return list(dict.fromkeys(species))


def _by_species(table: Any) -> Any:
    if not isinstance(table, Mapping):
        return table
    named = {book.species_called(name): domains for name, domains in distinct(table).items()}
    if len(named) < len(table):
        raise InputError("a goblin plays as a gnome, so give their domains under one of the two")
    return named


def _approved(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if not Names("word", [ANY_DOMAIN]).knows(value):
        raise InputError(f'must be a list of domains, or "{ANY_DOMAIN}", not {quoted(value)}')
    return None


Distinct = AfterValidator(distinct)
Name = Annotated[str, Field(max_length=40), BeforeValidator(printable)]
Sentence = Annotated[str, Field(max_length=300), BeforeValidator(printable)]
ByName = keyed_by(printable)
Tags = Annotated[list[Name], sized(0, layout.MAX_TAGS), Distinct]
Approved = Annotated[  # domains, or None for all of them
    Tags | None,
    BeforeValidator(_approved, json_schema_input_type=list[str] | str | None),
    PlainSerializer(lambda domains: ANY_DOMAIN if domains is None else domains),
]
Amount = Annotated[float, Field(strict=True, ge=0, le=MAX_AMOUNT)]
Share = Annotated[float, Field(strict=True, ge=0, le=1)]
Attribute = Annotated[str, BeforeValidator(book.ATTRIBUTES.spelled)]
Attributes = Annotated[list[Attribute], sized(1, None), Distinct]
Species = Annotated[str, BeforeValidator(book.species_called)]
Setting = Annotated[str, BeforeValidator(SETTINGS.spelled)]
Difficulty = Annotated[
    int,
    whole(dice.REALLY_EASY, dice.EXTREMELY_HARD),
    BeforeValidator(_difficulty, json_schema_input_type=int | str),
]
SkillPoints = Annotated[int, whole(1, layout.SKILL_POINTS)]
AttributePoints = Annotated[int, whole(0, layout.ATTRIBUTE_POINTS)]
Points = Annotated[int, whole(0, MAX_POINTS)]
Purse = Annotated[int, whole(0, layout.MAX_NARRATIVIUM)]
ByAttribute = keyed_by(book.ATTRIBUTES.spelled)
AttributeTable = Annotated[dict[str, AttributePoints], ByAttribute]
Entries = Annotated[dict[Name, SkillPoints], Field(max_length=layout.MAX_TAGS), Distinct, ByName]
Severity = Annotated[
    int,
    whole(0, layout.BARRED),
    BeforeValidator(_severity, json_schema_input_type=int | str),
]


class Consequence(Model):
    ease: Annotated[int, whole(-layout.MAX_EASE, layout.MAX_EASE)] = 0
    scenes: Annotated[int, whole(0, layout.MAX_LINGER)] = 1
    narrativium: Annotated[int, whole(-5, 5)] = 0
    injury: StrictBool = False


class Task(Model):
    attributes: Attributes = ["wits", "determination"]
    domain: Name | None = None


class CareTask(Task):
    difficulty: Difficulty = 0


class Scene(Model):
    name: Name | None = None
    title: Sentence | None = None
    setting: Setting = "city"
    domain: Name | None = None
    attributes: Attributes
    difficulty: Difficulty = 0
    worth: Amount = 1.0
    stakes: Annotated[str, BeforeValidator(STAKES.spelled)] = "setback"
    temptation: Name | None = None
    goal: Name | None = None
    finale: StrictBool = False
    weight: Amount = 1.0
    million_to_one: StrictBool | None = None
    on_success: Name | None = None
    on_failure: Name | None = None

    @property
    def label(self) -> str:
        """What branches and reports call it."""
        return self.name or self.title or ""

    @property
    def description(self) -> str:
        """What the story calls it."""
        return self.title or self.name or ""


class Economy(Model):
    million_to_one_cost: Points = 1
    million_to_one_fails_on: Annotated[int, whole(0, dice.FACES)] = dice.LOWEST_LUCKY_FACE - 1
    death_cost: Points = 1
    refresh: Points = 0
    cap: Purse = layout.MAX_NARRATIVIUM
    carry_over: StrictBool = True
    shared_pool: StrictBool = False

    @property
    def million_to_one_chance(self) -> float:
        return (dice.FACES - self.million_to_one_fails_on) / dice.FACES


class Score(Model):
    objective: Annotated[str, BeforeValidator(OBJECTIVES.spelled)] = "score"
    regular: Amount = 1.0
    proficient: Amount = 2.0
    million_to_one: Amount = 2.0
    finale: Amount = 1.0
    ghost: Share = 1.0
    goal: Amount = 0.0
    survival: Amount = 0.0
    leftover: Amount = 0.0
    selfishness: Share = 0.0

    @property
    def in_force(self) -> "Score":
        """The payments that the objective comes to. Only "score" reads the other keys."""
        if self.objective == "finale":
            return Score(objective="finale", regular=1, proficient=1, million_to_one=1)
        if self.objective == "survival":
            return Score(objective="survival", regular=0, proficient=0, million_to_one=0, survival=1)
        return self

    @property
    def has_personal_part(self) -> bool:
        return self.objective == "score" and bool(self.goal or self.survival or self.leftover)


class Creation(Model):
    species: Annotated[list[Species], sized(1, None), AfterValidator(_each_once)] = list(book.SPECIES)
    attributes: Attributes = list(book.ATTRIBUTES)
    kept: Annotated[list[AttributePoints], sized(1, None), Distinct] = [0, 1, 2, 3, 4, 5]


class Auditor(Model):
    skill_floor: SkillPoints = 1
    skill_cap: SkillPoints = layout.SKILL_POINTS
    common: Approved = []
    species: Annotated[dict[str, Tags], BeforeValidator(_by_species)] = {}
    guilds: Annotated[dict[Name, Tags], Field(max_length=layout.MAX_TAGS), Distinct, ByName] = {}
    ghosts: Approved = []
    spells: Approved = None
    improbable: Annotated[list[Setting], sized(0, None), Distinct] = ["improbable"]


class Consequences(Model):
    setback: Consequence = Consequence()
    spectacular: Consequence = Consequence()
    indulgence: Consequence = Consequence()
    temptation: Annotated[int, whole(0, layout.MAX_EASE)] = 0
    mark_tracks: StrictBool = True


Rows = Annotated[list[Consequence], sized(dice.STRENGTH_ROWS, dice.STRENGTH_ROWS)]


class Magic(Model):
    pick_strength: StrictBool = True
    strength: Annotated[list[Rows], sized(0, dice.MAX_STRENGTH)] = []
    residuals: Annotated[dict[str, Consequence], keyed_by(book.RESIDUALS.spelled)] = {}


class Injuries(Model):
    severity: Annotated[dict[str, Severity], keyed_by(book.SEVERITIES.spelled)] = {}
    place: Annotated[dict[str, Attribute], keyed_by(book.PLACES.spelled)] = {}


class Death(Model):
    deal: Task = Task()
    ghosts: StrictBool = True
    ghost_bars: Annotated[list[Attribute], sized(0, None), Distinct] = []


class Care(Model):
    chances: Annotated[int, whole(0, MAX_CARE)] = 0
    treatment: CareTask = CareTask()
    raising: CareTask = CareTask()


class Sheet(Model):
    name: Name | None = None
    species: Species = "human"
    guild: Name | None = None
    attributes: AttributeTable
    vices: Annotated[list[Name], sized(1, layout.MAX_HELD_VICES), Distinct]
    skills: Entries = {}
    spells: Entries = {}
    goal: Name | None = None
    narrativium: Purse | None = None
    injuries: Annotated[dict[str, Severity], ByAttribute] = {}


class Scenario(Model):
    version: Literal[1] = VERSION
    title: Sentence = "An adventure"
    order: Annotated[str, BeforeValidator(ORDERS.spelled)] = "drawn"
    num_players: Annotated[int, whole(1, MAX_SEATS)] = 1
    sessions: Annotated[int, whole(1, MAX_TOTAL_SCENES)] = 1
    scenes_per_session: Annotated[int, whole(1, MAX_TOTAL_SCENES)] = MAX_TOTAL_SCENES
    foresight: Annotated[int, whole(0, layout.MAX_FORESIGHT)] = 0
    starting_narrativium: Points = 0
    track_length: Annotated[int, whole(0, MAX_TRACK_LENGTH)] = 3
    domains: Tags = []
    vices: Annotated[Tags, Field(min_length=1)] = ["curiosity"]
    goals: Tags = []
    narrativium: Economy = Economy()
    score: Score = Score()
    creation: Creation = Creation()
    auditor: Auditor = Auditor()
    consequences: Consequences = Consequences()
    magic: Magic = Magic()
    injuries: Injuries = Injuries()
    death: Death = Death()
    care: Care = Care()
    sheets: Annotated[list[Sheet], sized(0, MAX_SEATS)] = []
    scenes: Annotated[list[Scene], sized(1, layout.MAX_SCENE_KINDS)]

    @property
    def is_written(self) -> bool:
        return self.order == "written"

    @property
    def has_named_sheets(self) -> bool:
        return any(sheet.name for sheet in self.sheets)

    @property
    def total_scenes(self) -> int:
        return self.sessions * self.scenes_per_session

    def data(self) -> dict[str, Any]:
        """Less the defaults, but for those that would be worked out otherwise if they were left out."""
        needed = {"scenes_per_session", "num_players"} if self.has_named_sheets else {"scenes_per_session"}
        kept = self.model_dump(include=needed & self.model_fields_set)
        return self.model_dump(exclude_defaults=True) | kept | {"version": self.version}
