"""The board game, as the shared code sees it."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from morpork.envs._ankh_morpork import engine
from morpork.envs._ankh_morpork.engine.data import MAX_MINIONS, MAX_TURNS, NUM_CARDS
from morpork.envs._ankh_morpork.engine.observation import OBSERVATION
from morpork.envs._ankh_morpork.layout import layout, spans
from morpork.envs._ankh_morpork.narration import BoardNarrator
from morpork.envs._ankh_morpork.opening import opening_state
from morpork.envs._ankh_morpork.rendering import render_view
from morpork.envs._ankh_morpork.restoring import sample_states
from morpork.envs._ankh_morpork.views import write_view
from morpork.envs._ankh_morpork.vocabulary import ENDINGS, PERSONALITIES, option_name
from morpork.envs._ankh_morpork.wording import REMINDER
from morpork.envs._core.contract import MAX_SEATS
from morpork.envs._core.inputs import whole_number
from morpork.envs._core.rules import Personalities, Rules, View

if TYPE_CHECKING:
    from PIL.Image import Image


class AnkhMorporkRules(Rules):
    name = "ankh_morpork"
    version = 0
    engine: ClassVar[Any] = engine
    endings = ENDINGS
    personalities = PERSONALITIES
    competitive = True
    reminder = REMINDER
    progress_feature = spans(OBSERVATION)["progress"].start
    # History Monks and Doctor Mossy Lawn let cards come round again, but Mossy Lawn ends the turn and the
    # Monks cannot draw themselves. So no card is played twice before the Monks are, nor more than twice in a
    # turn, and none asks for more than a decision on each card in the game and on each minion.
    max_decisions = MAX_TURNS * 2 * NUM_CARDS * (NUM_CARDS + 3 * MAX_SEATS * MAX_MINIONS)
    return_bounds = (-1.0, 1.0)

    def __init__(self, num_players: int = 4) -> None:
        self.num_players = whole_number("num_players", num_players, 2, MAX_SEATS)
        self.setup = np.zeros(1, engine.SETUP)

    def options(self) -> dict[str, Any]:
        return {"num_players": self.num_players}

    def opening(self, personalities: Personalities | None = None) -> np.ndarray:
        return opening_state(self.num_players, personalities)

    def view(self, states: np.ndarray, seat: int) -> View:
        return write_view(states, seat)

    @classmethod
    def restore(cls, view: Mapping[str, Any], rng: np.random.Generator) -> tuple[Self, np.ndarray]:
        states = next(sample_states(view, rng))
        return cls(states["num_players"].item()), states

    @classmethod
    def layout(cls) -> dict[str, Any]:
        return layout()

    def option_name(self, states: np.ndarray, option: int) -> str:
        return option_name(states, option)

    def render(self, states: np.ndarray, seat: int | None) -> str:
        return render_view(write_view(states, seat or 0), with_private=seat is not None)

    def picture(self, states: np.ndarray, seat: int | None, caption: Sequence[str] | None = None) -> "Image":
        from morpork.envs._ankh_morpork.picture import draw_table  # loads Pillow

        return draw_table(write_view(states, seat or 0), seat is not None, caption)

    def narrator(self, states: np.ndarray) -> BoardNarrator:
        return BoardNarrator(states)


RULES = AnkhMorporkRules
