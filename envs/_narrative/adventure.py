"""A scenario made ready for play: read, checked, and turned into the engine's records."""

import json
import os
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from morpork.envs._core.inputs import (
    MAX_FILE_BYTES,
    InputError,
    Names,
    parsed,
    quoted,
    read_config,
    refuse_newer,
    shipped,
    validated,
    value_of,
    with_settings,
)
from morpork.envs._core.viewing import as_bits
from morpork.envs._narrative import book
from morpork.envs._narrative.engine import dice, layout
from morpork.envs._narrative.engine.agenda import move_on
from morpork.envs._narrative.engine.flow import take_forced_steps
from morpork.envs._narrative.engine.layout import NONE
from morpork.envs._narrative.engine.offers import offer
from morpork.envs._narrative.scenario import STAKES, VERSION, Consequence, Scenario, Scene, Sheet, Task

ScenarioSource = str | os.PathLike[str] | Mapping[str, Any]


def bits(names: Names, chosen: Iterable[str]) -> int:
    return as_bits(map(names.number, chosen))


def number_or_none(names: Names, name: str | None) -> int:
    return NONE if name is None else names.number(name)


def _consequence(given: Consequence) -> tuple[int, int, int, bool]:
    return given.ease, given.scenes, given.narrativium, given.injury


class Adventure:
    """Immutable, and shared by every game of one scenario."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.domains = Names("domain", scenario.domains)
        self.guilds = Names("guild", scenario.auditor.guilds)
        self.vices = Names("vice", scenario.vices)
        self.goals = Names("goal", scenario.goals)
        self._text = json.dumps(scenario.model_dump(exclude_defaults=True) | {"version": scenario.version})
        self._openings: dict[int, bytes] = {}
        self.setup = np.zeros(1, layout.SETUP)
        setup = self.setup[0]
        self._write_outline(setup)
        self._write_approvals(setup)
        self._write_consequences(setup)
        self._write_scenes(setup)

    def data(self) -> dict[str, Any]:
        """A fresh, JSON-ready copy of the scenario."""
        return json.loads(self._text)

    def entry_name(self, entry: int) -> str:
        domain, kind = entry % layout.SPELL, "spell" if entry >= layout.SPELL else "skill"
        return f"{self.domains[domain] if domain < len(self.domains) else f'#{domain}'} {kind}"

    def entries(self, skills: Mapping[str, int], spells: Mapping[str, int]) -> list[int]:
        entries = [0] * layout.NUM_ENTRIES
        for start, table in ((0, skills), (layout.SPELL, spells)):
            for domain, points in table.items():
                entries[start + self.domains.number(domain)] = points
        return entries

    def opening(self, num_players: int) -> np.ndarray:
        if num_players not in self._openings:
            self._openings[num_players] = self._open(num_players).tobytes()
        return np.frombuffer(bytearray(self._openings[num_players]), layout.STATE)

    def _open(self, num_players: int) -> np.ndarray:
        states = np.zeros(1, layout.STATE)
        state, setup = states[0], self.setup[0]
        state.num_players = num_players
        state.plot.scenes[:] = NONE
        state.plot.improving = NONE
        state.plot.care_left = self.scenario.care.chances
        for hero in state.party[:num_players]:
            hero.species = hero.guild = hero.goal = NONE
            hero.pool = layout.SKILL_POINTS
            hero.narrativium = self.scenario.starting_narrativium
        if self.scenario.sheets:
            for hero, sheet in zip(state.party[:num_players], self.scenario.sheets, strict=False):
                self._write_sheet(hero, sheet)
            move_on(state, setup)
        offer(state, setup)
        take_forced_steps(state, setup)
        return states

    def _write_sheet(self, hero: Any, sheet: Sheet) -> None:
        hero.species = book.SPECIES.number(sheet.species)
        hero.guild = number_or_none(self.guilds, sheet.guild)
        hero.attributes[:] = [sheet.attributes.get(name, 0) for name in book.ATTRIBUTES]
        hero.narrativium += layout.ATTRIBUTE_POINTS - sum(sheet.attributes.values())
        hero.vices = bits(self.vices, sheet.vices)
        hero.entries[:] = self.entries(sheet.skills, sheet.spells)
        hero.pool -= hero.entries.sum()

    def _write_outline(self, setup: Any) -> None:
        scenario, score = self.scenario, self.scenario.score
        setup.until_finale[:] = (-1 - np.arange(layout.MAX_TOTAL_SCENES + 1)) % scenario.scenes_per_session
        setup.total_scenes = scenario.total_scenes
        setup.foresight = scenario.foresight
        setup.track_length = scenario.track_length
        setup.num_guilds, setup.num_vices, setup.num_goals = (
            len(self.guilds),
            len(self.vices),
            len(self.goals),
        )
        setup.scores[:] = 0, score.regular, score.proficient
        setup.million_score = score.million_to_one
        setup.finale_factor, setup.ghost_factor = score.finale, score.ghost
        setup.goal_score, setup.survival_score = score.goal, score.survival
        setup.leftover_score, setup.selfishness = score.leftover, score.selfishness

    def _write_approvals(self, setup: Any) -> None:
        scenario, auditor = self.scenario, self.scenario.auditor
        setup.allowed_species = bits(book.SPECIES, scenario.creation.species)
        setup.allowed_attributes = bits(book.ATTRIBUTES, scenario.creation.attributes)
        setup.allowed_kept = as_bits(scenario.creation.kept)
        setup.common_domains = bits(self.domains, auditor.common)
        setup.species_domains[:] = [
            bits(self.domains, auditor.species.get(name, [])) for name in book.SPECIES
        ]
        for guild, domains in enumerate(auditor.guilds.values()):
            setup.guild_domains[guild] = bits(self.domains, domains)
        setup.ghost_domains = bits(self.domains, auditor.ghosts)
        setup.spell_domains = bits(self.domains, self.domains if auditor.spells is None else auditor.spells)
        setup.skill_floor, setup.skill_cap = auditor.skill_floor, auditor.skill_cap
        setup.picks_strength = scenario.magic.pick_strength
        setup.allows_ghosts = scenario.death.ghosts
        setup.ghost_bars = bits(book.ATTRIBUTES, scenario.death.ghost_bars)

    def _write_consequences(self, setup: Any) -> None:
        scenario, consequences = self.scenario, self.scenario.consequences
        setup.temptation_penalty = consequences.temptation
        for name in ("setback", "spectacular", "indulgence"):
            setup[name] = _consequence(getattr(consequences, name))
        for index, row in enumerate(row for rows in scenario.magic.strength for row in rows):
            setup.strengths[index] = _consequence(row)
        for name, effect in scenario.magic.residuals.items():
            setup.residuals[book.RESIDUALS.number(name)] = _consequence(effect)
        setup.residual_chances[:] = list(book.RESIDUAL_CHANCES.values())
        setup.severities[:] = [scenario.injuries.severity.get(name, 0) for name in book.SEVERITIES]
        for place, attribute in scenario.injuries.place.items():
            setup.places[book.PLACES.number(place)] = book.ATTRIBUTES.number(attribute)
        setup.care_chances = scenario.care.chances
        self._write_task(setup.deal, scenario.death.deal, dice.EXTREMELY_HARD)
        self._write_task(setup.treatment, scenario.care.treatment, scenario.care.treatment.difficulty)
        self._write_task(setup.raising, scenario.care.raising, scenario.care.raising.difficulty)

    def _write_task(self, record: Any, task: Task | Scene, difficulty: int) -> None:
        record.num_attributes = len(task.attributes)
        record.attributes[: len(task.attributes)] = [book.ATTRIBUTES.number(name) for name in task.attributes]
        record.domain = number_or_none(self.domains, task.domain)
        record.difficulty = difficulty

    def _write_scenes(self, setup: Any) -> None:
        scenario, scenes = self.scenario, self.scenario.scenes
        setup.num_scene_kinds = len(scenes)
        for record, scene in zip(setup.scenes, scenes, strict=False):
            self._write_task(record, scene, scene.difficulty)
            record.worth, record.stakes = scene.worth, STAKES.number(scene.stakes)
            record.temptation = number_or_none(self.vices, scene.temptation)
            record.goal = number_or_none(self.goals, scene.goal)
            record.improbable = scene.setting in scenario.auditor.improbable
        weights = np.array([[scene.weight * (scene.finale == row) for scene in scenes] for row in (0, 1)])
        for row in (0, 1):
            drawn = weights[row] if weights[row].any() else weights[1 - row]
            setup.scene_chances[row, : len(scenes)] = drawn / drawn.sum()
        per_session = np.array([scenario.scenes_per_session - 1, scenario.score.finale]) @ setup.scene_chances
        worths = per_session * setup.scenes["worth"]
        typical = worths.sum() / scenario.scenes_per_session * scenario.score.proficient
        setup.typical_score = typical if typical > 1e-6 else 1.0
        for record, share in zip(setup.scenes, worths / (worths.sum() or 1), strict=True):
            setup.attribute_shares[record.attributes[: record.num_attributes]] += share
            if record.domain != NONE:
                setup.domain_shares[record.domain] += share
            if record.temptation != NONE:
                setup.vice_shares[record.temptation] += share


def _merged(base: Any, changes: Any) -> Any:
    if not isinstance(base, dict) or not isinstance(changes, dict):
        return changes
    merged, keys = {}, Names("key", base)
    for key, value in changes.items():
        name = keys.spelled(key) if keys.knows(key) else key
        if name in merged:
            raise InputError(f"the key {name!r} is given twice")
        merged[name] = _merged(base.get(name), value)
    return base | merged


def _with_base(data: dict[str, Any], source: str) -> dict[str, Any]:
    """`base` names a shipped scenario, never a file, so that no view can make us read one."""
    refuse_newer(source, value_of(data, "version"), VERSION)
    if (base := value_of(data, "base")) is None:
        return data
    try:
        name = shipped("scenario").spelled(base)
    except InputError as error:
        raise InputError(f"{source}: base: {error}") from None
    try:
        merged = _merged(_with_base(*read_config("scenario", name)) | {"base": name}, data)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    return {key: value for key, value in merged.items() if key != "base"}


@lru_cache(maxsize=64)
def _from_json(text: str, source: str) -> Adventure:
    return Adventure(validated(Scenario, _with_base(parsed(text, "JSON", source), source), source))


@lru_cache(maxsize=16)
def _from_shipped(name: str) -> Adventure:
    return _from_data(*read_config("scenario", name))


def _from_data(data: dict[str, Any], source: str) -> Adventure:
    try:
        text = json.dumps(data)
    except (TypeError, ValueError, RecursionError):
        # TOML has dates, and Python anything: the model says which field holds one.
        return Adventure(validated(Scenario, _with_base(data, source), source))
    if len(text) > MAX_FILE_BYTES:
        raise InputError(f"{source}: a scenario may have at most {MAX_FILE_BYTES:,} bytes")
    return _from_json(text, source)


def load_adventure(scenario: ScenarioSource, settings: Mapping[str, Any] | None = None) -> Adventure:
    """From a shipped name, a path or a mapping. `settings` replaces values by their dotted keys."""
    if isinstance(scenario, Mapping):
        data, source = dict(scenario), "scenario"
    elif not isinstance(scenario, str | os.PathLike):
        raise InputError(f"a scenario is a shipped name, a path or a mapping, not {quoted(scenario)}")
    elif not settings and shipped("scenario").knows(scenario):
        return _from_shipped(str(scenario))
    else:
        data, source = read_config("scenario", scenario)
    if settings:
        data = with_settings(_with_base(data, source), settings)
        source += f" with {', '.join(settings)} set"
    return _from_data(data, source)
