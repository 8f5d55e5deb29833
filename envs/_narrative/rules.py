"""The narrative challenge with its scenario and party size chosen."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from morpork.common import InputError, whole_number
from morpork.envs._core.contract import MAX_SEATS
from morpork.envs._core.rules import Personalities, Rules, View, block_table, load_kernels
from morpork.envs._narrative import engine, engine_v1, names, story, view
from morpork.envs._narrative.adventure import Adventure
from morpork.envs._narrative.engine import actions, layout, observation
from morpork.envs._narrative.loading import ScenarioSource, load_adventure
from morpork.envs._narrative.narration import StoryNarrator
from morpork.envs._narrative.restore import restore

if TYPE_CHECKING:
    from PIL.Image import Image

# Species, guild, the points kept, each point assigned, each vice and the end of them.
_CREATION_DECISIONS = 3 + layout.ATTRIBUTE_POINTS + layout.MAX_HELD_VICES + 1
# Passes, a new skill, the attempt, its strength, growing after it and after a deal, Death, and moving on.
_SCENE_DECISIONS = MAX_SEATS - 1 + 3 + 2 * 2 + 2
_CARE_DECISIONS = 3


class NarrativeRules(Rules):
    name = "narrative"
    version = 0
    engine: ClassVar[Any] = engine
    endings = view.ENDINGS
    competitive = False
    reminder = story.REMINDER
    _blocks: ClassVar[Mapping[str, slice]] = observation.V0_BLOCKS

    def __init__(
        self, scenario: ScenarioSource | Adventure = "default", num_players: int | None = None
    ) -> None:
        self.adventure = scenario if isinstance(scenario, Adventure) else load_adventure(scenario)
        given, score = self.adventure.scenario, self.adventure.scenario.score
        self.num_players = whole_number(
            "num_players", given.num_players if num_players is None else num_players, 1, MAX_SEATS
        )
        if given.sheets and self.num_players > len(given.sheets):
            raise InputError(
                f"num_players is {num_players}, but the scenario has sheets for {len(given.sheets)}"
            )
        self.setup, self.for_agents = self.adventure.setup, self.adventure.shared_data
        self.max_decisions = (
            self.num_players * _CREATION_DECISIONS
            + given.total_scenes * _SCENE_DECISIONS
            + given.sessions * given.care.chances * _CARE_DECISIONS
        )
        best_scene = max(scene.worth for scene in given.scenes) * max(
            score.regular, score.proficient, score.million_to_one
        )
        length = given.scenes_per_session  # in written order, any of these scenes may be a finale
        scenes = length * max(score.finale, 1) if given.is_written else length - 1 + score.finale
        per_session = best_scene * scenes + score.goal
        most = given.sessions * per_session + score.survival + score.leftover * layout.MAX_NARRATIVIUM
        self.return_bounds = (0.0, most if score.objective == "score" else 1.0)

    def options(self) -> dict[str, Any]:
        return {"scenario": self.adventure.data(), "num_players": self.num_players}

    def opening(self, personalities: Personalities | None = None) -> np.ndarray:
        if personalities is not None:
            raise InputError(
                "the narrative game has no personalities; a scenario's sheets fix the characters"
            )
        return self.adventure.opening(self.num_players)

    def view(self, states: np.ndarray, seat: int) -> View:
        legal = self.legal(states) if states["to_move"].item() == seat else []
        return {"game": self.name, **view.seat_view(self.adventure, states, seat), "legal": legal}

    @classmethod
    def restore(cls, view: Mapping[str, Any], rng: np.random.Generator | None) -> tuple[Self, np.ndarray]:
        adventure, states = restore(view, rng or np.random.default_rng(0))
        return cls(adventure, states["num_players"].item()), states

    @classmethod
    def layout(cls) -> dict[str, Any]:
        return {"observation": block_table(cls._blocks), "actions": block_table(actions.BLOCKS)}

    def seen_by(self, agent: Any) -> "NarrativeRules":
        wanted = getattr(agent, "environment", None)
        other = NarrativeRules if self.version else NarrativeV1Rules
        is_wanted = isinstance(wanted, str) and wanted == other.env_id()
        return other(self.adventure, self.num_players) if is_wanted else self

    @property
    def kernels(self) -> Any:
        return load_kernels(engine)

    def option_name(self, states: np.ndarray, option: int) -> str:
        return names.option_name(self.adventure, states, option)

    def legal(self, states: np.ndarray) -> list[dict[str, Any]]:
        actor, offered = states["plot"]["actor"].item(), states["options"][0, : states["num_options"].item()]
        return [
            {"id": action, "name": self.option_name(states, action)}
            | names.action_data(self.adventure, action, actor, self.num_players)
            for action in sorted(offered.tolist())
        ]

    def render(self, states: np.ndarray, seat: int | None) -> str:
        return story.tell(self.adventure, states, seat)

    def render_table(self, states: np.ndarray, seat: int | None) -> str:
        return story.tell(self.adventure, states, seat, with_story=False)

    def picture(self, states: np.ndarray, seat: int | None, caption: Sequence[str] | None = None) -> "Image":
        from morpork.envs._narrative.picture import draw_table  # loads Pillow

        return draw_table(self.adventure, states, seat, caption)

    def narrator(self, states: np.ndarray) -> StoryNarrator:
        return StoryNarrator(self.adventure, states)


class NarrativeV1Rules(NarrativeRules):
    """The observation goes on to say where the party is, and what the economy is."""

    version = 1
    engine: ClassVar[Any] = engine_v1
    _blocks = observation.BLOCKS


RULES, RULES_V1 = NarrativeRules, NarrativeV1Rules
