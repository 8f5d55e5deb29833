"""The board game, as the shared code sees it."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from morpork.common import whole_number
from morpork.envs._ankh_morpork import engine
from morpork.envs._ankh_morpork.belief_weights import sampling_weights
from morpork.envs._ankh_morpork.engine.data import MAX_MINIONS, MAX_TURNS, NUM_CARDS
from morpork.envs._ankh_morpork.engine.flow import complete
from morpork.envs._ankh_morpork.engine.history import HISTORY_ROW
from morpork.envs._ankh_morpork.engine.observation import OBSERVATION
from morpork.envs._ankh_morpork.fields import fields_of
from morpork.envs._ankh_morpork.layout import layout, spans
from morpork.envs._ankh_morpork.narration import BoardNarrator
from morpork.envs._ankh_morpork.opening import opening_state
from morpork.envs._ankh_morpork.rendering import render_view
from morpork.envs._ankh_morpork.restoring import restore, restore_seen
from morpork.envs._ankh_morpork.ruleset import STANDARD, RulesetSource, load_ruleset
from morpork.envs._ankh_morpork.vocabulary import ENDINGS, PERSONALITIES, object_name
from morpork.envs._ankh_morpork.wording import reminder
from morpork.envs._ankh_morpork.writing import entry as written
from morpork.envs._core.contract import CHANCE, MAX_SEATS
from morpork.envs._core.dealing import sampling_slots
from morpork.envs._core.rules import Personalities, Rules, View, block_table

if TYPE_CHECKING:
    from PIL.Image import Image


class AnkhMorporkRules(Rules):
    name = "ankh_morpork"
    version = 0
    engine: ClassVar[Any] = engine
    endings = ENDINGS
    personalities = PERSONALITIES
    competitive = True
    progress_feature = spans(OBSERVATION)["progress"].start
    # History Monks and Doctor Mossy Lawn let cards come round again, but Mossy Lawn ends the turn and the
    # Monks cannot draw themselves. So no card is played twice before the Monks are, nor more than twice in a
    # turn, and none asks for more than a decision on each card in the game and on each minion.
    max_decisions = MAX_TURNS * 2 * NUM_CARDS * (NUM_CARDS + 3 * MAX_SEATS * MAX_MINIONS)
    return_bounds = (-1.0, 1.0)

    def __init__(self, num_players: int = 4, rules: RulesetSource = None) -> None:
        self.num_players = whole_number("num_players", num_players, 2, MAX_SEATS)
        self.ruleset = load_ruleset(rules)
        if self.ruleset is not STANDARD:
            source = os.fspath(rules) if isinstance(rules, str | os.PathLike) else "rules"
            self.ruleset.check_table(self.num_players, source)
        self.setup = self.ruleset.setups(self.num_players)
        self.plain_setup = self.ruleset.setup(self.num_players)

    @cached_property
    def for_agents(self) -> Mapping[str, Any]:  # type: ignore[override]
        return self.ruleset.data()

    @property
    def reminder(self) -> str:  # type: ignore[override]
        return reminder(self.ruleset, self.num_players)

    def options(self) -> dict[str, Any]:
        changes = self.ruleset.changes()
        return {"num_players": self.num_players} | ({"rules": changes} if changes else {})

    def opening(self, personalities: Personalities | None = None) -> np.ndarray:
        return opening_state(self.ruleset, self.num_players, personalities)

    def view(self, states: np.ndarray, seat: int) -> View:
        return written.view(states, self.setup, self.ruleset.changes_as_json, seat)

    @classmethod
    def restore(cls, view: Mapping[str, Any], rng: np.random.Generator | None) -> tuple[Self, np.ndarray]:
        ruleset, states, seat = restore(view)
        rules = cls(states["num_players"].item(), ruleset)
        if rng is None:
            return rules, states
        games = (states, rules.setup, sampling_slots(int(rng.integers(2**63)), 1))
        rules.kernels.resample(games, np.array([seat]), cls.even_weights())
        if states["to_move"].item() != seat:  # the options are from a rival's hand, which is new
            states["options"] = 0
            complete(states, rules.setup)
        return rules, states

    @classmethod
    def restore_seen(cls, view: Mapping[str, Any]) -> tuple[Self, np.ndarray]:
        ruleset, states = restore_seen(view)
        return cls(states["num_players"].item(), ruleset), states

    @classmethod
    def sampling_weights(cls, games: tuple[np.ndarray, ...], beliefs: Any, fixed: Any) -> np.ndarray:
        return sampling_weights(games, beliefs, fixed)

    @classmethod
    def layout(cls) -> dict[str, Any]:
        return layout()

    @classmethod
    def history_layout(cls) -> list[dict[str, Any]]:
        return block_table(spans(HISTORY_ROW))

    def option_name(self, states: np.ndarray, option: int) -> str:
        """An option on offer is named by what it does; any other, by what it points at."""
        state = fields_of(states)
        if option in state.options[: state.num_options].tolist():
            return written.offered_name(states, self.setup, option)
        return f"outcome {option}" if state.to_move == CHANCE else object_name(state, option)

    def legal(self, states: np.ndarray) -> list[dict[str, Any]]:
        return written.options(states, self.setup)

    def render(self, states: np.ndarray, seat: int | None) -> str:
        return render_view(self.view(states, seat or 0), with_private=seat is not None)

    def picture(self, states: np.ndarray, seat: int | None, caption: Sequence[str] | None = None) -> "Image":
        from morpork.envs._ankh_morpork.picture import draw_table  # loads Pillow

        return draw_table(self.view(states, seat or 0), seat is not None, caption)

    def narrator(self, states: np.ndarray) -> BoardNarrator:
        return BoardNarrator(states, self.ruleset, self.kernels)


RULES = AnkhMorporkRules
