"""Scripted adventurers. They share one way of playing, and differ in when they spend narrativium."""

from collections.abc import Mapping
from dataclasses import InitVar, asdict, dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from morpork.agents._arrays import checked_arrays
from morpork.agents._base import ObservingAgent
from morpork.common import InputError, quoted
from morpork.envs.internal.narrative import (
    CAST_WAY,
    COUNT_SCALE,
    MILLION_WAY,
    ROLL_WAY,
    SKILL_WAY,
    Economy,
    dice,
    layout,
    load_adventure,
)
from morpork.envs.internal.narrative import actions as act
from morpork.envs.internal.narrative import observation as seen

_SPENDS = np.arange(seen.NUM_WAYS) >= MILLION_WAY  # of the ways of taking a scene
_NUDGE = 1e-3  # breaks a tie toward what costs nothing
_CHOSEN = 100.0
_NEVER = 1e6


@dataclass
class Threshold(ObservingAgent):
    """Spends narrativium where each point gains at least `bar`.

    Values are in typical scenes: 1 is what a proficient success pays in a scene of average worth. The
    defaults are the best found for the default scenario.
    """

    _game = "narrative"
    _economy = Economy()  # the book's, until `set_rules` gives another

    seed: InitVar[int | None] = None
    bar: float = 0.4  # what a point must gain to be spent
    taper: float = 4  # the bar sinks once fewer than so many scenes remain for each point held
    reserve: float = 0  # meetings with Death for which it keeps points back until the last scene
    linger: float = 0  # the value of easing one scene by one step
    risk: float = 0.4  # the cost of meeting Death with a point in hand
    peril: float = 2  # and with none, at the start of a long adventure
    vice_bar: float = 0.2  # gives in to a vice if the scene promises less than this
    keep: float = 2  # points kept as narrativium at creation
    spread: float = 0  # how much each point in an attribute puts it off adding another
    wits: float = 0.1  # added to the merit of Wits, which spells need whatever fits the scene
    vices: float = 3

    def __post_init__(self, seed: int | None) -> None:
        super().__init__(seed)
        for name, value in asdict(self).items():
            if (
                isinstance(value, bool)
                or not isinstance(value, Real)
                or not (value <= _NEVER and not value < 0)
            ):
                raise InputError(f"{name} must be a number from 0 to {_NEVER:,.0f}, not {quoted(value)}")

    def set_rules(self, scenario: Mapping[str, Any]) -> None:
        self._economy = load_adventure(scenario).scenario.narrativium

    def act_batch(self, observation: np.ndarray, action_mask: np.ndarray) -> np.ndarray:
        is_v1 = getattr(observation, "shape", ())[1:] == (seen.V1_OBSERVATION_SIZE,)
        size = seen.V1_OBSERVATION_SIZE if is_v1 else seen.OBSERVATION_SIZE
        observation, action_mask = checked_arrays(
            observation, action_mask, size, act.NUM_ACTIONS, "the narrative game"
        )
        features = {name: observation[:, block] for name, block in seen.V0_BLOCKS.items()}
        liking = np.zeros(action_mask.shape, np.float32)
        self._like_characters(features, liking)
        self._like_aftermath(features, liking)
        self._like_scene(features, action_mask, liking)
        return np.where(action_mask > 0, liking, -np.inf).argmax(axis=1)

    def _like_characters(self, features: dict[str, np.ndarray], liking: np.ndarray) -> None:
        merit = features["choice_merit"]
        liking[:, act.BLOCKS["species"]] = merit[:, : layout.NUM_SPECIES]
        liking[:, act.BLOCKS["guild"]] = liking[:, act.BLOCKS["vice"]] = merit
        liking[:, act.BLOCKS["keep"]] = -np.abs(np.arange(layout.ATTRIBUTE_POINTS + 1) - self.keep)
        taken = features["party_attributes"] + self.spread * COUNT_SCALE * features["attributes"]
        leaning = self.wits * (np.arange(layout.NUM_ATTRIBUTES) == layout.WITS)
        liking[:, act.BLOCKS["assign"]] = (merit[:, : layout.NUM_ATTRIBUTES] + leaning) / (1 + taken)
        has_enough = features["vices"].sum(axis=1) >= self.vices
        liking[:, act.SKIP] = _CHOSEN * (has_enough & (features["phase"][:, layout.CHOOSE_VICES] > 0))

    def _like_aftermath(self, features: dict[str, np.ndarray], liking: np.ndarray) -> None:
        liking[:, act.BLOCKS["pick_row"]] = features["choice_merit"][:, : dice.STRENGTH_ROWS]
        liking[:, [act.GAIN_POINT, act.FROM_POOL, act.CHEAT_DEATH]] = _CHOSEN
        liking[:, act.HAUNT] = 1
        liking[:, act.BLOCKS["treat"]] = features["hurt"]
        liking[:, act.BLOCKS["raise"]] = _CHOSEN

    def _like_scene(self, features: dict[str, np.ndarray], mask: np.ndarray, liking: np.ndarray) -> None:
        rows = np.arange(len(mask))
        held = features["narrativium"][:, :1] * COUNT_SCALE
        later = np.rint(features["scenes_left"] * seen.CLOCK_SCALE) - 1
        costs = np.array([0, 0, self._economy.million_to_one_cost, *range(1, dice.MAX_STRENGTH + 1)])
        # The later scenes in which the points in hand can still be spent.
        usable = later if self._economy.carry_over else np.rint(features["until_finale"] * seen.CLOCK_SCALE)
        bar = self._bar(features, held, usable)
        success = features["way_success"]
        worth = features["way_payoff"] - (1 - success) * self._stakes(features, held - costs, later)
        worth[:, CAST_WAY:] += success[:, CAST_WAY:] * features["lingering"] * COUNT_SCALE * self.linger
        worth -= costs * (bar + _NUDGE)
        worth[:, SKILL_WAY] -= _NUDGE
        spendable = self._spendable(held, usable)
        worth[_SPENDS & ((success == 0) | (spendable < costs))] = -np.inf
        way = worth.argmax(axis=1)
        best = worth[rows, way]

        liking[:, act.BLOCKS["roll"]] = 1 + features["roll_chance"] + _NUDGE * features["tracks"]
        liking[:, act.GIVE_UP] = 1
        sizes = 2 + np.arange(layout.SKILL_POINTS, dtype=np.float32)
        liking[:, act.BLOCKS["new_skill"]] = (way == SKILL_WAY)[:, None] * (sizes + 1)
        liking[:, act.BLOCKS["new_spell"]] = (way >= CAST_WAY)[:, None] * (sizes + 1)
        liking[:, act.MILLION_TO_ONE] = _CHOSEN * (way == MILLION_WAY)
        liking[:, act.BLOCKS["cast"]] = _CHOSEN * (way[:, None] == np.arange(CAST_WAY, seen.NUM_WAYS))
        indulgence = np.where(mask[:, act.GIVE_IN] > 0, self._vice(held, usable)[:, 0] - _NUDGE, -np.inf)
        liking[:, act.GIVE_IN] = 2 * _CHOSEN * (indulgence > best)
        # A seat that needs no new skill for the scene is preferred to an equal one that does.
        own = np.maximum(best + _NUDGE * (way == ROLL_WAY), indulgence)
        liking[:, act.PASS] = (
            3 * _CHOSEN * (self._best_of_others(features, bar, later, usable) > own + _NUDGE / 2)
        )

    def _spendable(self, held: np.ndarray, usable: np.ndarray) -> np.ndarray:
        return np.maximum(held - self.reserve * self._economy.death_cost * (usable > 0), 0)

    def _vice(self, held: np.ndarray, usable: np.ndarray) -> np.ndarray:
        """What the point from a vice is worth: nothing, if it cannot be kept or spent."""
        return self.vice_bar * ((usable > 0) & (held < self._economy.cap))

    def _bar(self, features: dict[str, np.ndarray], held: np.ndarray, later: np.ndarray) -> np.ndarray:
        patience = np.minimum(later / np.maximum(self.taper * held, _NUDGE), 1) if self.taper else 1
        return np.maximum(self.bar * patience, features["leftover"] if self.bar else 0)

    def _stakes(
        self, features: dict[str, np.ndarray], remaining: np.ndarray, later: np.ndarray
    ) -> np.ndarray:
        """What failing costs somebody with so many points left."""
        price, peril = self._economy.death_cost, self.peril * (0.25 + 0.75 * later / seen.CLOCK_SCALE)
        death = np.where(remaining >= price, self.risk * price, peril)
        return features["scene_kills"][:, :1] * death

    def _best_of_others(
        self, features: dict[str, np.ndarray], bar: np.ndarray, later: np.ndarray, usable: np.ndarray
    ) -> np.ndarray:
        """Roughly what this seat gets if the best placed of those after it takes the scene."""
        held, is_ghost = features["narrativium"][:, 1:] * COUNT_SCALE, features["ghost"][:, 1:]
        scene_worth = features["scene_worth"][:, :1] * (1 - 0.75 * is_ghost)

        def worth(share: np.ndarray, failure: np.ndarray | float, cost: int) -> np.ndarray:
            return share * scene_worth - failure * self._stakes(features, held - cost, later) - cost * bar

        present, skilled, casting = (features[f"{way}_chance"] for way in ("present", "skilled", "casting"))
        spendable, price = self._spendable(held, usable), self._economy.million_to_one_cost
        lucky = np.full_like(present, self._economy.million_to_one_chance)
        may_try = (spendable >= price) & (features["scene_improbable"][:, :1] > 0)
        best = np.maximum.reduce(
            [
                worth(present, (1 - present) ** 2, 0) + _NUDGE,
                worth(skilled, (1 - skilled) ** 2, 0) - _NUDGE,
                np.where((spendable >= 1) & (casting > 0), worth(casting, (1 - casting) ** 2, 1), -_NEVER),
                np.where(may_try, worth(lucky, 1 - lucky, price), -_NEVER),
                np.where(features["tempted"] > 0, self._vice(held, usable) - 2 * _NUDGE, -_NEVER),
            ]
        )
        return np.where(features["in_line"] > 0, best * (1 - features["selfishness"]), -np.inf).max(axis=1)


def _fixed(value: float) -> float:
    return field(default=value, init=False)


@dataclass
class Hoarder(Threshold):
    """Spends narrativium on nothing but Death."""

    bar: float = _fixed(_NEVER)
    taper: float = _fixed(0)
    reserve: float = _fixed(0)
    linger: float = _fixed(0)
    keep: float = 0


@dataclass
class Spendthrift(Threshold):
    """Spends as soon as that improves the scene at all, and as much as improves it most."""

    bar: float = _fixed(0)
    taper: float = _fixed(0)
    reserve: float = _fixed(0)
    risk: float = _fixed(0)
    peril: float = _fixed(0)
    vice_bar: float = 0.4
    keep: float = 0
