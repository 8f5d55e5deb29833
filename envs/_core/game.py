"""One game, with chance left to the caller."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from morpork.common import InputError, Names, quoted, value_of, whole_number
from morpork.envs._core.arrays import joined
from morpork.envs._core.contract import CHANCE, OVER
from morpork.envs._core.rules import Personalities, Rules, View, make_rules, rules_class
from morpork.envs._core.viewing import game_of

_FLOAT32, _INT8 = np.dtype(np.float32), np.dtype(np.int8)
_LAYOUTS = Names("layout", ["observation", "history"])


def option_id(given: Any, count: int) -> int:
    """What compiled code may be handed. All but a whole number below `count` becomes `count`: never legal."""
    if type(given) is not int:
        try:
            return whole_number("an action", given, 0, count)
        except InputError:
            return count
    return given if 0 <= given < count else count


class Game:
    """A game in progress. It holds no deck order and no generator: each draw and roll is a chance step.

    Make one with `new_game` or `from_view`.
    """

    __slots__ = ("_kernels", "_rules", "_states")

    def __init__(self, rules: Rules, states: np.ndarray) -> None:
        self._rules = rules
        self._states = states
        self._kernels = rules.kernels

    @property
    def num_players(self) -> int:
        """How many seats the game has."""
        return self._rules.num_players

    @property
    def to_move(self) -> int:
        """The seat that must decide; -1 at a chance step, -2 once the game is over."""
        return self._states["to_move"].item()

    @property
    def is_terminal(self) -> bool:
        """Whether the game is over."""
        return self.to_move == OVER

    @property
    def is_chance(self) -> bool:
        """Whether a draw or a roll comes next, which the caller picks from `chance_outcomes`."""
        return self.to_move == CHANCE

    def legal_actions(self) -> list[int]:
        """The ids of the legal actions, in rising order. Empty unless a seat must decide."""
        return sorted(self._options()) if self.to_move >= 0 else []

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """Each outcome with its probability, in rising order. Empty unless this is a chance step."""
        if not self.is_chance:
            return []
        outcomes = self._options()
        probabilities = np.empty(len(outcomes))
        self._kernels.probabilities(self._states, self._rules.setup, probabilities)
        return sorted(zip(outcomes, probabilities.tolist(), strict=True))

    def apply(self, action: int) -> None:
        """Takes a legal action or a chance outcome, and every forced step after it.

        Anything else is an InputError, and changes nothing.
        """
        engine = self._rules.engine
        option = option_id(action, max(engine.NUM_ACTIONS, engine.NUM_OUTCOMES))
        if not self._kernels.apply(self._states, self._rules.setup, option):
            raise self._illegal(action)

    def action_name(self, action: int) -> str:
        """What an action, or at a chance step an outcome, means now. Seats in names are absolute."""
        engine = self._rules.engine
        count = engine.NUM_OUTCOMES if self.is_chance else engine.NUM_ACTIONS
        return self._rules.option_name(self._states, whole_number("an action", action, 0, count - 1))

    def returns(self) -> list[float]:
        """What each seat has been paid so far."""
        return self._states["returns"][0, : self.num_players].tolist()

    def view(self, seat: int) -> View:
        """All that the seat knows, ready for JSON."""
        return self._rules.view(self._states, self._checked(seat))

    def observe(self, seat: int) -> np.ndarray:
        """The seat's view as a float32 array."""
        return self._observe(self._checked(seat))[0]

    def render(self, seat: int | None = None) -> str:
        """The public facts as text, and with a seat also what that seat knows."""
        return self._rules.render(self._states, None if seat is None else self._checked(seat))

    def clone(self) -> "Game":
        """An independent copy. `copy`, `deepcopy` and `pickle` work too."""
        return Game(self._rules, joined([self._states]))

    __copy__ = clone

    def __deepcopy__(self, memo: Any) -> "Game":
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_bytes, (self._rules, self._states.tobytes())

    def _options(self) -> list[int]:
        return self._states["options"][0, : self._states["num_options"].item()].tolist()

    def _ending(self) -> str:
        return self._rules.endings[self._states["ending"].item()]

    def _personality(self, seat: int) -> int:
        return self._states["personality"][0, seat].item()

    def _checked(self, seat: Any) -> int:
        return whole_number("seat", seat, 0, self.num_players - 1)

    def _observe(self, seat: int) -> tuple[np.ndarray, np.ndarray]:
        engine = self._rules.engine
        observation = np.empty(engine.OBSERVATION_SIZE, _FLOAT32)
        mask = np.empty(engine.NUM_ACTIONS, _INT8)
        self._kernels.observe(self._states, self._rules.setup, seat, observation, mask)
        return observation, mask

    def _illegal(self, action: Any) -> InputError:
        if self.is_terminal:
            return InputError(f"illegal action {quoted(action)}: the game is over")
        try:
            attempt = f"{action} ({self.action_name(action)})"
        except InputError:
            attempt = quoted(action)
        who = "chance" if self.is_chance else f"player_{self.to_move}"
        legal = ", ".join(f"{option} ({self.action_name(option)})" for option in sorted(self._options()))
        return InputError(f"illegal action {attempt} for {who}; the legal ones are {legal}")


def rules_of(game: Game) -> Rules:
    return game._rules


def described(game: Game, actions: list[int]) -> list[dict[str, Any]]:
    """Legal actions as a view lists them."""
    legal = {action["id"]: action for action in game._rules.legal(game._states)}
    return [legal[action] for action in actions]


def _from_bytes(rules: Rules, state: bytes) -> Game:
    return Game(rules, np.frombuffer(bytearray(state), rules.engine.STATE))


def new_game(
    game: str, num_players: int | None = None, *, personalities: Personalities | None = None, **options: Any
) -> Game:
    """A game of "ankh_morpork" or "narrative" before the deal. Options: `rules`, `scenario`.

    `personalities` has a name for each seat whose personality is fixed, and None for the others.
    """
    rules = make_rules(game, num_players=num_players, **options)
    return Game(rules, rules.opening(personalities))


def from_view(view: Mapping[str, Any], rng: np.random.Generator) -> Game:
    """Samples a whole game that fits the view of the seat that must decide. It never moves the game on.

    The sample depends on the view and the NumPy generator alone, and gives the same view again. It is uniform
    over the secrets that fit, and draws no conclusions from how rivals have played. An impossible or finished
    view is an InputError that says why. A `pending` that was edited plays on without harm, but need not
    follow the rules.
    """
    return Game(*rules_class(game_of(view)).restore(view, np.random.default_rng(rng)))


def deciding_game(view: Mapping[str, Any]) -> Game:
    """Any game that fits the view, whose seat must be the one to decide."""
    game, seat = Game(*rules_class(game_of(view)).restore(view, None)), value_of(view, "seat")
    if game.to_move != seat:
        raise InputError(f"seat {seat} has nothing to decide in this view; seat {game.to_move} has")
    return game


def seen_game(view: Mapping[str, Any]) -> Game:
    """A game that the view's seat would see as it does the real one. Its hidden part is not sampled."""
    return Game(*rules_class(game_of(view)).restore_seen(view))


def encode(view: Mapping[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """A view as an observation and an action mask. The mask is empty unless its seat must decide.

    In the board game any seat's view will do. The narrative game needs that of the seat that must decide.
    """
    return seen_game(view)._observe(value_of(view, "seat"))


def layout(game: str, part: str = "observation") -> dict[str, slice]:
    """Where each named block of floats lies in the game's "observation", or in a row of its "history".

    It maps names such as "areas.minions" and "players.1.money" to slices.
    """
    rules = rules_class(game)
    is_history = _LAYOUTS.spelled(part) == "history"
    blocks = rules.history_layout() if is_history else rules.layout()["observation"]
    return {block["name"]: slice(block["start"], block["start"] + block["size"]) for block in blocks}
