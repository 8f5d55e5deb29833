"""Reading a scenario's data so that all its problems come at once, each with its place."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from itertools import islice
from typing import Annotated, Any, get_args

from pydantic import ConfigDict, TypeAdapter, ValidationError

from morpork.common import InputError, Model, Names, problems_in_words, quoted, unknown
from morpork.envs._core.contract import MAX_SEATS
from morpork.envs._narrative import book
from morpork.envs._narrative.branches import branches_of, distances, last_finales, longest_paths, targets
from morpork.envs._narrative.engine import layout
from morpork.envs._narrative.scenario import END_NAME, Scenario, Scene, Sheet

MAX_PROBLEMS = 100
_LONGEST_KEY = 40
_LISTS_OF_TABLES = {"scenes": layout.MAX_SCENE_KINDS, "sheets": MAX_SEATS}
_STAND_INS: dict[type[Model], dict[str, Any]] = {  # for required values that are missing or wrong
    Scenario: {"scenes": []},
    Scene: {"attributes": []},
    Sheet: {"attributes": {}, "vices": []},
}

Uses = list[tuple[str, Iterable[str | None]]]  # places, and the names used at each


@cache
def _field_reader(model: type[Model], key: str) -> TypeAdapter[Any]:
    field = model.model_fields[key]
    kind: Any = Annotated[field.annotation, None, *field.metadata]
    is_table = isinstance(field.default, Model)
    return TypeAdapter(kind, config=None if is_table else ConfigDict(allow_inf_nan=False))


class _Salvage:
    """Reads what it can of faulty data, so that the values which are sound can still be cross-checked."""

    def __init__(self) -> None:
        self.problems: list[str] = []
        self.faulty: set[str] = set()  # the keys that were misspelt, or whose values were passed over

    def table(self, model: type[Model], data: Mapping[Any, Any], place: tuple[str | int, ...]) -> Any:
        keys, given = Names("key", model.model_fields), {}
        for key, value in islice(data.items(), MAX_PROBLEMS):
            if len(self.problems) >= MAX_PROBLEMS:
                break
            if not keys.knows(key):
                self._note(place, str(unknown("key", key, keys)))
                self.faulty.update(get_close_matches(str(key)[:_LONGEST_KEY].casefold(), keys, n=1))
            elif keys.spelled(key) in given:
                self._note(place, f"{quoted(key)} is given twice")
            else:
                given[keys.spelled(key)] = value
        values = dict(_STAND_INS.get(model, {}))
        for key, field in model.model_fields.items():
            if key in given:
                values |= self._value(model, key, given[key], (*place, key))
            elif field.is_required():
                self._note((*place, key), "is missing")
                self.faulty.add(key)
        return model.model_construct(**values)

    def _value(
        self, model: type[Model], key: str, value: Any, place: tuple[str | int, ...]
    ) -> dict[str, Any]:
        field = model.model_fields[key]
        if isinstance(field.default, Model) and isinstance(value, Mapping):
            return {key: self.table(type(field.default), value, place)}
        fits = (
            model is Scenario and isinstance(value, list) and 0 < len(value) <= _LISTS_OF_TABLES.get(key, 0)
        )
        if fits and all(isinstance(each, Mapping) for each in value):
            (inner,) = get_args(field.annotation)
            return {key: [self.table(inner, each, (*place, index)) for index, each in enumerate(value)]}
        try:
            return {key: _field_reader(model, key).validate_python(value)}
        except ValidationError as error:
            for problem in error.errors()[:MAX_PROBLEMS]:
                self.problems.append(problems_in_words([{**problem, "loc": (*place, *problem["loc"])}]))
            self.faulty.add(key)
            return {}

    def _note(self, place: tuple[str | int, ...], problem: str) -> None:
        self.problems.append(
            problems_in_words([{"loc": place, "type": "value_error", "ctx": {"error": problem}}])
        )


def _names_used(scenario: Scenario) -> dict[str, Uses]:
    auditor, scenes, sheets = scenario.auditor, scenario.scenes, scenario.sheets

    def of_scenes(key: str) -> Uses:
        return [(f"scenes[{index}].{key}", [getattr(scene, key)]) for index, scene in enumerate(scenes)]

    def of_sheets(key: str) -> Uses:
        return [(f"sheets[{index}].{key}", getattr(sheet, key)) for index, sheet in enumerate(sheets)]

    return {
        "domains": [
            *of_scenes("domain"),
            *of_sheets("skills"),
            *of_sheets("spells"),
            ("auditor.common", auditor.common or []),
            ("auditor.ghosts", auditor.ghosts or []),
            ("auditor.spells", auditor.spells or []),
            *((f"auditor.species.{name}", domains) for name, domains in auditor.species.items()),
            *((f"auditor.guilds.{name}", domains) for name, domains in auditor.guilds.items()),
            ("death.deal.domain", [scenario.death.deal.domain]),
            ("care.treatment.domain", [scenario.care.treatment.domain]),
            ("care.raising.domain", [scenario.care.raising.domain]),
        ],
        "vices": [*of_scenes("temptation"), *of_sheets("vices")],
        "goals": [
            *of_scenes("goal"),
            *((f"sheets[{index}].goal", [sheet.goal]) for index, sheet in enumerate(sheets)),
        ],
    }


def _gathered(uses: Uses) -> list[str]:
    names = Names("name", [])
    for name in (name for _, used in uses for name in used):
        if name is not None and not names.knows(name):
            names = Names("name", [*names, name])
    return sorted(names, key=str.casefold)


def _filled_in(scenario: Scenario) -> Scenario:
    """With what was left out, and follows from the rest."""
    given = scenario.model_fields_set
    filled: dict[str, Any] = {
        key: _gathered(uses) or getattr(scenario, key)
        for key, uses in _names_used(scenario).items()
        if key not in given
    }
    if "num_players" not in given and scenario.has_named_sheets:
        filled["num_players"] = len(scenario.sheets)
    if "scenes_per_session" not in given and scenario.is_written and scenario.scenes:
        filled["scenes_per_session"] = longest_paths(branches_of(scenario.scenes))[0]
    return scenario.model_copy(update=filled)


def _unlisted(names: Names, uses: Uses) -> Iterator[str]:
    for place, used in uses:
        for name in used:
            if name is not None and not names.knows(name):
                yield f"{place}: {unknown(names.what, name, names)}"


def _name_problems(scenario: Scenario, faulty: set[str]) -> Iterator[str]:
    for key, uses in _names_used(scenario).items():
        names = Names(key.removesuffix("s"), getattr(scenario, key))
        if len(names) > layout.MAX_TAGS:
            yield f"{key}: the file uses {len(names)}, and may use {layout.MAX_TAGS}: {', '.join(names)}"
        yield from _unlisted(names, uses)
    if not faulty & {"auditor", "guilds"}:
        guilds: Uses = [
            (f"sheets[{index}].guild", [each.guild]) for index, each in enumerate(scenario.sheets)
        ]
        for problem in _unlisted(Names("guild", scenario.auditor.guilds), guilds):
            yield problem if scenario.auditor.guilds else f"{problem}; list it in auditor.guilds"
    for key in ("scenes", "sheets"):
        names = Names("name", [])
        for index, each in enumerate(getattr(scenario, key)):
            if names.knows(each.name):
                yield f"{key}[{index}].name: {quoted(each.name)} is given twice"
            elif each.name is not None:
                names = Names("name", [*names, each.name])


def _sheet_problems(scenario: Scenario) -> Iterator[str]:
    if scenario.sheets and len(scenario.sheets) < scenario.num_players:
        yield f"sheets: there are {len(scenario.sheets)}, for a party of {scenario.num_players}"
    for index, sheet in enumerate(scenario.sheets):
        entries = [*sheet.skills.values(), *sheet.spells.values()]
        if sum(sheet.attributes.values()) > layout.ATTRIBUTE_POINTS:
            yield f"sheets[{index}]: attributes add up to more than {layout.ATTRIBUTE_POINTS}"
        if sum(entries) > layout.SKILL_POINTS:
            yield f"sheets[{index}]: skills and spells add up to more than {layout.SKILL_POINTS}"
        if max(entries, default=0) > scenario.auditor.skill_cap:
            yield f"sheets[{index}]: a skill or spell is above auditor.skill_cap"


def _drawing_problems(scenario: Scenario) -> Iterator[str]:
    drawn = [scene for scene in scenario.scenes if scene.weight > 0]
    if not drawn or (scenario.scenes_per_session > 1 and all(scene.finale for scene in drawn)):
        yield "scenes: at least one must have a weight above 0 and not be a finale"
    for index, scene in enumerate(scenario.scenes):
        for key in ("on_success", "on_failure"):
            if getattr(scene, key) is not None:
                yield f'scenes[{index}].{key}: a branch needs order = "written"'


def _branch_problems(scenario: Scenario, faulty: set[str]) -> Iterator[str]:
    scenes, names = scenario.scenes, targets(scenario.scenes)
    if scenario.foresight:
        yield "foresight: must be 0 in written order, where what comes next depends on the dice"
    for index, scene in enumerate(scenes):
        if "weight" in scene.model_fields_set:
            yield f"scenes[{index}].weight: scenes are not drawn in written order, so remove it"
        if Names("name", [END_NAME]).knows(scene.label):
            yield f"scenes[{index}].name: {END_NAME!r} is where a branch ends the adventure; choose another"
        for key in ("on_success", "on_failure"):
            target = getattr(scene, key)
            if target is None or "name" in faulty:
                continue
            if not names.knows(target):
                yield f"scenes[{index}].{key}: {unknown('scene', target, filter(None, names))}"
            elif sum(Names("name", [each.label]).knows(target) for each in scenes if not each.name) > 1:
                yield f"scenes[{index}].{key}: several scenes have the title {quoted(target)}; name one"
    if not faulty & {"name", "on_success", "on_failure"}:
        branches = branches_of(scenes)
        for index in sorted(set(range(len(scenes))) - set(distances(branches))):
            yield f"scenes[{index}]: nothing leads to {quoted(scenes[index].label)}"
        if scenario.score.objective == "finale" and not last_finales(scenes, branches):
            yield 'score.objective: "finale" needs a finale = true whose success leads to no finale'


def _length_problems(given: Scenario, scenario: Scenario) -> Iterator[str]:
    if "scenes_per_session" in given.model_fields_set:
        if scenario.total_scenes > layout.MAX_TOTAL_SCENES:
            yield f"sessions x scenes_per_session: may be at most {layout.MAX_TOTAL_SCENES}"
    elif not scenario.is_written:
        yield "scenes_per_session: is missing"
    elif scenario.sessions > 1:
        yield "scenes_per_session: is missing, and several sessions need it"
    elif scenario.scenes_per_session == layout.MAX_TOTAL_SCENES:
        yield "scenes_per_session: is missing, and branches that loop need it"


def _misfits(given: Scenario, scenario: Scenario, faulty: set[str]) -> Iterator[str]:
    """A check that rests on a faulty value is passed over, since what it found might be untrue."""
    injuries = scenario.injuries
    if not faulty & {"scenes_per_session", "order", "name", "on_success", "on_failure"}:
        yield from _length_problems(given, scenario)
    if scenario.auditor.skill_floor > scenario.auditor.skill_cap:
        yield "auditor.skill_floor: is above auditor.skill_cap"
    if any(injuries.severity.values()) and len(injuries.place) < len(book.PLACES) and "place" not in faulty:
        missing = ", ".join(place for place in book.PLACES if place not in injuries.place)
        yield f"injuries: place must give an attribute for {missing}"
    yield from _sheet_problems(scenario)
    yield from _name_problems(scenario, faulty)
    for index, scene in enumerate(scenario.scenes):
        if not scene.label and not faulty & {"name", "title"}:
            yield f"scenes[{index}].title: is missing, and so is a name"
    if scenario.scenes and "order" not in faulty:
        yield from _branch_problems(scenario, faulty) if scenario.is_written else _drawing_problems(scenario)


def read_scenario(data: Mapping[str, Any], source: str) -> tuple[Scenario, Scenario]:
    """The scenario as it was given, and with what follows from that filled in."""
    salvage = _Salvage()
    try:
        given = Scenario.model_validate(data)
    except ValidationError as error:
        given = salvage.table(Scenario, data, ())
        salvage.problems = salvage.problems or [problems_in_words(error.errors())]
    scenario = _filled_in(given)
    problems = [*salvage.problems, *islice(_misfits(given, scenario, salvage.faulty), MAX_PROBLEMS)]
    if problems:
        raise InputError("\n".join(f"{source}: {problem}" for problem in problems[:MAX_PROBLEMS]))
    return given, scenario
