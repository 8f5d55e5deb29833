"""The scenario format. A value that is left out has no effect on the game, or is the book's."""

# Pydantic copies mutable defaults, but Ruff cannot see that `Model` is one of its classes.
# ruff: noqa: RUF012

from collections.abc import Iterable
from typing import Annotated, Any, Final, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, model_validator

from morpork.envs._core.contract import MAX_SEATS
from morpork.envs._core.inputs import (
    InputError,
    Model,
    Names,
    distinct,
    keyed_by,
    printable,
    sized,
    unknown,
    whole,
)
from morpork.envs._narrative import book
from morpork.envs._narrative.engine import dice, layout
from morpork.envs._narrative.engine.layout import MAX_TOTAL_SCENES

VERSION: Final = 1
MAX_TRACK_LENGTH = 10
MAX_CARE = 10
MAX_AMOUNT = 1000

SETTINGS = Names("setting", ["city", "road", "wilds", "improbable"])
STAKES = Names("stakes", ["setback", "injury", "death"])
BARRED = Names("severity", ["barred"])


def _difficulty(value: Any) -> Any:
    return book.DIFFICULTIES.number(value) + dice.REALLY_EASY if isinstance(value, str) else value


Distinct = AfterValidator(distinct)
Name = Annotated[str, Field(max_length=40), BeforeValidator(printable)]
Sentence = Annotated[str, Field(max_length=300), BeforeValidator(printable)]
ByName = keyed_by(printable)
Tags = Annotated[list[Name], sized(0, layout.MAX_TAGS), Distinct]
Amount = Annotated[float, Field(strict=True, ge=0, le=MAX_AMOUNT)]
Share = Annotated[float, Field(strict=True, ge=0, le=1)]
Attribute = Annotated[str, BeforeValidator(book.ATTRIBUTES.spelled)]
Attributes = Annotated[list[Attribute], sized(1, None), Distinct]
Species = Annotated[str, BeforeValidator(book.SPECIES.spelled)]
Setting = Annotated[str, BeforeValidator(SETTINGS.spelled)]
Difficulty = Annotated[int, whole(dice.REALLY_EASY, dice.EXTREMELY_HARD), BeforeValidator(_difficulty)]
SkillPoints = Annotated[int, whole(1, layout.SKILL_POINTS)]
AttributePoints = Annotated[int, whole(0, layout.ATTRIBUTE_POINTS)]
ByAttribute = keyed_by(book.ATTRIBUTES.spelled)
AttributeTable = Annotated[dict[str, AttributePoints], ByAttribute]
Entries = Annotated[dict[Name, SkillPoints], Field(max_length=layout.MAX_TAGS), Distinct, ByName]
Severity = Annotated[
    int,
    whole(0, layout.BARRED),
    BeforeValidator(lambda value: BARRED.number(value) + layout.BARRED if isinstance(value, str) else value),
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
    title: Sentence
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


class Score(Model):
    regular: Amount = 1.0
    proficient: Amount = 2.0
    million_to_one: Amount = 2.0
    finale: Amount = 1.0
    ghost: Share = 1.0
    goal: Amount = 0.0
    survival: Amount = 0.0
    leftover: Amount = 0.0
    selfishness: Share = 0.0


class Creation(Model):
    species: Annotated[list[Species], sized(1, None), Distinct] = list(book.SPECIES)
    attributes: Attributes = list(book.ATTRIBUTES)
    kept: Annotated[list[AttributePoints], sized(1, None), Distinct] = [0, 1, 2, 3, 4, 5]


class Auditor(Model):
    skill_floor: SkillPoints = 1
    skill_cap: SkillPoints = layout.SKILL_POINTS
    common: Tags = []
    species: Annotated[dict[str, Tags], keyed_by(book.SPECIES.spelled)] = {}
    guilds: Annotated[dict[Name, Tags], Field(max_length=layout.MAX_TAGS), Distinct, ByName] = {}
    ghosts: Tags = []
    spells: Tags | None = None
    improbable: Annotated[list[Setting], sized(0, None), Distinct] = ["improbable"]


class Consequences(Model):
    setback: Consequence = Consequence()
    spectacular: Consequence = Consequence()
    indulgence: Consequence = Consequence()
    temptation: Annotated[int, whole(0, layout.MAX_EASE)] = 0


Rows = Annotated[list[Consequence], sized(dice.STRENGTH_ROWS, dice.STRENGTH_ROWS)]


class Magic(Model):
    pick_strength: StrictBool = True
    strength: Annotated[list[Rows], sized(0, dice.MAX_STRENGTH)] = []
    residuals: Annotated[dict[str, Consequence], keyed_by(book.RESIDUALS.spelled)] = {}


class Injuries(Model):
    severity: Annotated[dict[str, Severity], keyed_by(book.SEVERITIES.spelled)] = {}
    place: Annotated[dict[str, Attribute], keyed_by(book.PLACES.spelled)] = {}

    @model_validator(mode="after")
    def _has_every_place(self) -> Self:
        if any(self.severity.values()) and len(self.place) < len(book.PLACES):
            missing = ", ".join(place for place in book.PLACES if place not in self.place)
            raise InputError(f"place must give an attribute for {missing}")
        return self


class Death(Model):
    deal: Task = Task()
    ghosts: StrictBool = True
    ghost_bars: Annotated[list[Attribute], sized(0, None), Distinct] = []


class Care(Model):
    chances: Annotated[int, whole(0, MAX_CARE)] = 0
    treatment: CareTask = CareTask()
    raising: CareTask = CareTask()


class Sheet(Model):
    species: Species = "human"
    guild: Name | None = None
    attributes: AttributeTable
    vices: Annotated[list[Name], sized(1, layout.MAX_HELD_VICES), Distinct]
    skills: Entries = {}
    spells: Entries = {}

    @model_validator(mode="after")
    def _is_affordable(self) -> Self:
        if sum(self.attributes.values()) > layout.ATTRIBUTE_POINTS:
            raise InputError(f"attributes add up to more than {layout.ATTRIBUTE_POINTS}")
        if sum(self.skills.values()) + sum(self.spells.values()) > layout.SKILL_POINTS:
            raise InputError(f"skills and spells add up to more than {layout.SKILL_POINTS}")
        return self


def _check_names(names: Names, uses: Iterable[tuple[str, Iterable[str | None]]]) -> None:
    for field, used in uses:
        for name in used:
            if name is not None and not names.knows(name):
                raise InputError(f"{field}: {unknown(names.what, name, names)}")


class Scenario(Model):
    version: Literal[1] = VERSION
    title: Sentence = "An adventure"
    num_players: Annotated[int, whole(1, MAX_SEATS)] = 1
    sessions: Annotated[int, whole(1, MAX_TOTAL_SCENES)] = 1
    scenes_per_session: Annotated[int, whole(1, MAX_TOTAL_SCENES)]
    foresight: Annotated[int, whole(0, layout.MAX_FORESIGHT)] = 0
    starting_narrativium: Annotated[int, whole(0, 20)] = 0
    track_length: Annotated[int, whole(0, MAX_TRACK_LENGTH)] = 3
    domains: Tags = []
    vices: Annotated[Tags, Field(min_length=1)] = ["curiosity"]
    goals: Tags = []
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
    def total_scenes(self) -> int:
        return self.sessions * self.scenes_per_session

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.total_scenes > MAX_TOTAL_SCENES:
            raise InputError(f"sessions x scenes_per_session: may be at most {MAX_TOTAL_SCENES}")
        if self.auditor.skill_floor > self.auditor.skill_cap:
            raise InputError("auditor.skill_floor: is above auditor.skill_cap")
        if self.sheets and len(self.sheets) < self.num_players:
            raise InputError(f"sheets: there are {len(self.sheets)}, for a party of {self.num_players}")
        drawn = [scene for scene in self.scenes if scene.weight > 0]
        if not drawn or (self.scenes_per_session > 1 and all(scene.finale for scene in drawn)):
            raise InputError("scenes: at least one must have a weight above 0 and not be a finale")
        for index, sheet in enumerate(self.sheets):
            if max([0, *sheet.skills.values(), *sheet.spells.values()]) > self.auditor.skill_cap:
                raise InputError(f"sheets[{index}]: a skill or spell is above auditor.skill_cap")
        return self

    @model_validator(mode="after")
    def _uses_listed_names(self) -> Self:
        auditor, scenes, sheets = self.auditor, list(enumerate(self.scenes)), list(enumerate(self.sheets))
        _check_names(
            Names("domain", self.domains),
            [
                ("auditor.common", auditor.common),
                ("auditor.ghosts", auditor.ghosts),
                ("auditor.spells", auditor.spells or []),
                *((f"auditor.species.{name}", domains) for name, domains in auditor.species.items()),
                *((f"auditor.guilds.{name}", domains) for name, domains in auditor.guilds.items()),
                ("death.deal.domain", [self.death.deal.domain]),
                ("care.treatment.domain", [self.care.treatment.domain]),
                ("care.raising.domain", [self.care.raising.domain]),
                *((f"scenes[{index}].domain", [scene.domain]) for index, scene in scenes),
                *((f"sheets[{index}].skills", sheet.skills) for index, sheet in sheets),
                *((f"sheets[{index}].spells", sheet.spells) for index, sheet in sheets),
            ],
        )
        _check_names(
            Names("vice", self.vices),
            [
                *((f"scenes[{index}].temptation", [scene.temptation]) for index, scene in scenes),
                *((f"sheets[{index}].vices", sheet.vices) for index, sheet in sheets),
            ],
        )
        goals = [(f"scenes[{index}].goal", [scene.goal]) for index, scene in scenes]
        _check_names(Names("goal", self.goals), goals)
        guilds = [(f"sheets[{index}].guild", [sheet.guild]) for index, sheet in sheets]
        _check_names(Names("guild", auditor.guilds), guilds)
        return self
