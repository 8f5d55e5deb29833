"""A scenario made ready for play: checked, and turned into the engine's records."""

import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from morpork.common import (
    Names,
)
from morpork.envs._core.contract import MAX_SEATS
from morpork.envs._core.viewing import as_bits
from morpork.envs._narrative import book
from morpork.envs._narrative.branches import branches_of, last_finales, longest_paths
from morpork.envs._narrative.checking import read_scenario
from morpork.envs._narrative.doubts import doubts_about
from morpork.envs._narrative.engine import actions, dice, layout
from morpork.envs._narrative.engine.agenda import move_on
from morpork.envs._narrative.engine.flow import take_forced_steps
from morpork.envs._narrative.engine.layout import NONE
from morpork.envs._narrative.engine.offers import offer
from morpork.envs._narrative.scenario import OBJECTIVES, STAKES, Consequence, Scene, Sheet, Task


def bits(names: Names, chosen: Iterable[str]) -> int:
    return as_bits(map(names.number, chosen))


def number_or_none(names: Names, name: str | None) -> int:
    return NONE if name is None else names.number(name)


def _consequence(given: Consequence) -> tuple[int, int, int, bool]:
    return given.ease, given.scenes, given.narrativium, given.injury


class Adventure:
    """Immutable, and shared by every game of one scenario."""

    def __init__(self, data: Mapping[str, Any], source: str) -> None:
        given, scenario = read_scenario(data, source)
        self.scenario = scenario
        self.doubts = list(doubts_about(given))
        self.branches = branches_of(scenario.scenes) if scenario.is_written else []
        self.last_finales = last_finales(scenario.scenes, self.branches)
        self.domains = Names("domain", scenario.domains)
        self.guilds = Names("guild", scenario.auditor.guilds)
        self.vices = Names("vice", scenario.vices)
        self.goals = Names("goal", scenario.goals)
        self._text = json.dumps(given.data())
        self._openings: dict[int, bytes] = {}
        self.setup = np.zeros(1, layout.SETUP)
        setup = self.setup[0]
        self._write_outline(setup)
        self._write_economy(setup)
        self._write_approvals(setup)
        self._write_consequences(setup)
        self._write_scenes(setup)
        self._write_shares(setup)
        self._write_objective(setup)

    def data(self) -> dict[str, Any]:
        """A fresh, JSON-ready copy of the scenario."""
        return json.loads(self._text)

    @cached_property
    def shared_data(self) -> Mapping[str, Any]:
        """One copy of `data`, for all who only read it."""
        return self.data()

    @cached_property
    def costs(self) -> np.ndarray:
        """The narrativium that each action spends."""
        costs, economy = np.zeros(actions.NUM_ACTIONS), self.scenario.narrativium
        costs[actions.BLOCKS["cast"]] = range(1, dice.MAX_STRENGTH + 1)
        costs[[actions.MILLION_TO_ONE, actions.CHEAT_DEATH]] = economy.million_to_one_cost, economy.death_cost
        return costs

    @property
    def objectives(self) -> list[str]:
        """Those that it can be played for. A written adventure may have no finale."""
        has_finale = self.last_finales or not self.scenario.is_written
        return [objective for objective in OBJECTIVES if objective != "finale" or has_finale]

    def who(self, seat: int) -> str:
        """The name on the seat's sheet, or else its agent's id."""
        sheets = self.scenario.sheets
        return (seat < len(sheets) and sheets[seat].name) or f"player_{seat}"

    def fixed_goal(self, seat: int) -> int:
        """The goal on the seat's sheet, which all can know, or NONE if its goal is dealt."""
        sheets = self.scenario.sheets
        return number_or_none(self.goals, sheets[seat].goal) if seat < len(sheets) else NONE

    def is_improbable(self, scene: Scene) -> bool:
        """Whether a million to one may be tried in it."""
        by_setting = scene.setting in self.scenario.auditor.improbable
        return by_setting if scene.million_to_one is None else scene.million_to_one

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
            states = self.beginning(num_players)
            take_forced_steps(states[0], self.setup[0])
            self._openings[num_players] = states.tobytes()
        return np.frombuffer(bytearray(self._openings[num_players]), layout.STATE)

    def blank(self, num_players: int) -> np.ndarray:
        """A game with its sheets filled in, in which nothing has happened and nothing is on offer."""
        states = np.zeros(1, layout.STATE)
        state = states[0]
        state.num_players = num_players
        state.plot.scenes[:] = NONE
        if self.scenario.is_written:
            state.plot.scenes[0] = 0
        state.plot.improving = NONE
        state.plot.care_left = self.scenario.care.chances
        for hero in state.party[:num_players]:
            hero.species = hero.guild = hero.goal = NONE
            hero.pool = layout.SKILL_POINTS
        state.party["narrativium"][:num_players] = self._starting_purses(num_players)
        for hero, sheet in zip(state.party[:num_players], self.scenario.sheets, strict=False):
            self._write_sheet(hero, sheet)
        return states

    def beginning(self, num_players: int) -> np.ndarray:
        """The opening, but before its forced steps, which may already win a scene."""
        states = self.blank(num_players)
        state, setup = states[0], self.setup[0]
        if self.scenario.sheets:
            move_on(state, setup)
        offer(state, setup)
        return states

    def _starting_purses(self, num_players: int) -> list[int]:
        scenario, gift = self.scenario, self.scenario.starting_narrativium
        purses = [gift] * num_players
        for seat, sheet in enumerate(scenario.sheets[:num_players]):
            unassigned = layout.ATTRIBUTE_POINTS - sum(sheet.attributes.values())
            purses[seat] = gift + unassigned if sheet.narrativium is None else sheet.narrativium
        economy = scenario.narrativium
        return [min(sum(purses) if economy.shared_pool else held, economy.cap) for held in purses]

    def _write_sheet(self, hero: Any, sheet: Sheet) -> None:
        hero.species = book.SPECIES.number(sheet.species)
        hero.guild = number_or_none(self.guilds, sheet.guild)
        hero.attributes[:] = [sheet.attributes.get(name, 0) for name in book.ATTRIBUTES]
        hero.injuries[:] = [sheet.injuries.get(name, 0) for name in book.ATTRIBUTES]
        hero.vices = bits(self.vices, sheet.vices)
        hero.entries[:] = self.entries(sheet.skills, sheet.spells)
        hero.pool -= hero.entries.sum()

    def _write_outline(self, setup: Any) -> None:
        scenario = self.scenario
        setup.until_finale[:] = (-1 - np.arange(layout.MAX_TOTAL_SCENES + 1)) % scenario.scenes_per_session
        setup.total_scenes = scenario.total_scenes
        setup.is_written = scenario.is_written
        setup.fixed_goals[:] = [self.fixed_goal(seat) for seat in range(MAX_SEATS)]
        setup.foresight = scenario.foresight
        setup.track_length = scenario.track_length
        setup.num_guilds, setup.num_vices, setup.num_goals = (
            len(self.guilds),
            len(self.vices),
            len(self.goals),
        )

    def _write_objective(self, setup: Any) -> None:
        score = self.scenario.score.in_force
        setup.scores[:] = 0, score.regular, score.proficient
        setup.million_score = score.million_to_one
        setup.finale_factor, setup.ghost_factor = score.finale, score.ghost
        setup.goal_score, setup.survival_score = score.goal, score.survival
        setup.leftover_score, setup.selfishness = score.leftover, score.selfishness
        if score.objective != "score":
            setup.typical_score = 1.0
        if score.objective == "finale" and self.scenario.is_written:
            setup.scenes["worth"] = np.isin(range(layout.MAX_SCENE_KINDS), self.last_finales)
        elif score.objective == "finale":
            setup.scenes["worth"], setup.unpaid_scenes = 1.0, self.scenario.total_scenes - 1

    def _write_economy(self, setup: Any) -> None:
        economy = self.scenario.narrativium
        setup.million_cost, setup.million_chance = economy.million_to_one_cost, economy.million_to_one_chance
        for key in ("death_cost", "refresh", "cap", "carry_over", "shared_pool"):
            setup[key] = getattr(economy, key)

    def _approved(self, domains: list[str] | None) -> int:
        return bits(self.domains, self.domains if domains is None else domains)

    def _write_approvals(self, setup: Any) -> None:
        scenario, auditor = self.scenario, self.scenario.auditor
        setup.allowed_species = bits(book.SPECIES, scenario.creation.species)
        setup.allowed_attributes = bits(book.ATTRIBUTES, scenario.creation.attributes)
        setup.allowed_kept = as_bits(scenario.creation.kept)
        setup.common_domains = self._approved(auditor.common)
        setup.species_domains[:] = [
            bits(self.domains, auditor.species.get(name, [])) for name in book.SPECIES
        ]
        for guild, domains in enumerate(auditor.guilds.values()):
            setup.guild_domains[guild] = bits(self.domains, domains)
        setup.ghost_domains = self._approved(auditor.ghosts)
        setup.spell_domains = self._approved(auditor.spells)
        setup.skill_floor, setup.skill_cap = auditor.skill_floor, auditor.skill_cap
        setup.picks_strength = scenario.magic.pick_strength
        setup.allows_ghosts = scenario.death.ghosts
        setup.ghost_bars = bits(book.ATTRIBUTES, scenario.death.ghost_bars)

    def _write_consequences(self, setup: Any) -> None:
        scenario, consequences = self.scenario, self.scenario.consequences
        setup.temptation_penalty = consequences.temptation
        setup.tasks_mark_tracks = consequences.mark_tracks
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
        scenes = self.scenario.scenes
        setup.num_scene_kinds = len(scenes)
        for record, scene in zip(setup.scenes, scenes, strict=False):
            self._write_task(record, scene, scene.difficulty)
            record.worth, record.stakes = scene.worth, STAKES.number(scene.stakes)
            record.temptation = number_or_none(self.vices, scene.temptation)
            record.goal = number_or_none(self.goals, scene.goal)
            record.improbable = self.is_improbable(scene)
        for place, length in enumerate(longest_paths(self.branches)):
            record = setup.scenes[place]
            record.on_success, record.on_failure = self.branches[place]
            record.finale, record.longest_path = scenes[place].finale, length
        weights = np.array([[scene.weight * (scene.finale == row) for scene in scenes] for row in (0, 1)])
        for row in (0, 1):
            drawn = weights[row] if weights[row].any() else weights[1 - row]
            setup.scene_chances[row, : len(scenes)] = drawn / drawn.sum()

    def _write_shares(self, setup: Any) -> None:
        scenario = self.scenario
        if scenario.is_written:  # how often a scene is reached depends on the play, so all count alike
            often = scenario.scenes_per_session / len(scenario.scenes)
            listed = np.arange(layout.MAX_SCENE_KINDS) < len(scenario.scenes)
            per_session = often * np.where(setup.scenes["finale"], scenario.score.finale, listed)
        else:
            per_session = (
                np.array([scenario.scenes_per_session - 1, scenario.score.finale]) @ setup.scene_chances
            )
        worths = per_session * setup.scenes["worth"]
        typical = worths.sum() / scenario.scenes_per_session * scenario.score.proficient
        setup.typical_score = typical if typical > 1e-6 else 1.0
        for record, share in zip(setup.scenes, worths / (worths.sum() or 1), strict=True):
            setup.attribute_shares[record.attributes[: record.num_attributes]] += share
            if record.domain != NONE:
                setup.domain_shares[record.domain] += share
            if record.temptation != NONE:
                setup.vice_shares[record.temptation] += share
