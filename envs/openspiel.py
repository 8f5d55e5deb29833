"""Both games in OpenSpiel. Importing this module registers "morpork_ankh_morpork" and "morpork_narrative".

Parameters: `players`, and `rules` for the board game or `scenario` for the narrative one.

Action and outcome ids are those of `Game`, which a state holds as `position`. The board game is zero-sum and
pays at the end; the narrative game is general-sum and pays as it goes. "morpork_narrative_v1" has the longer
observation.

- A seat's observation string is its view. Its information state string adds `past`, a digest of its earlier
  decisions and of the views from which it made them, and so has perfect recall.
- Both tensors are the observation, which summarises the past.
- There is no observer of public facts alone: `make_py_observer` gives None for it.
- `resample_from_infostate` works for the seat that must decide, and gives a state with no `history()`.
- `max_game_length()` is a true bound, but for the board game a very loose one.
- `str(state)` shows every seat's secrets, and deserialising a state runs pickle.
"""

import hashlib
import json
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from morpork.common import InputError
from morpork.envs._core.contract import CHANCE, MAX_SEATS, OVER
from morpork.envs._core.game import Game, from_view
from morpork.envs._core.rules import Rules, make_rules

try:
    import pyspiel
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'OpenSpiel is an extra; in a clone, run: pip install ".[openspiel]"', name="pyspiel"
    ) from error

__all__: list[str] = []  # users reach the games through `pyspiel.load_game`

_PLAYER_IDS = {CHANCE: int(pyspiel.PlayerId.CHANCE), OVER: int(pyspiel.PlayerId.TERMINAL)}


class State(pyspiel.State):
    """Holds a `morpork.envs.Game` as `position`. Action and outcome ids are that game's own."""

    def __init__(self, game: pyspiel.Game, position: Game) -> None:
        super().__init__(game)
        self.position = position
        # OpenSpiel asks whose move it is several times in each of its calls.
        self._player = _PLAYER_IDS.get(position.to_move, position.to_move)
        self._paid = position.returns()  # as of the latest decision
        # Views are slow to write, so a second game follows the history, and only when a past is asked for.
        self._follower, self._followed = position.clone(), 0
        self._pasts = [""] * position.num_players

    def current_player(self) -> int:
        return self._player

    def is_terminal(self) -> bool:
        return self._player == _PLAYER_IDS[OVER]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return self.position.chance_outcomes()

    def returns(self) -> list[float]:
        return self.position.returns()

    def rewards(self) -> list[float]:
        return [now - before for now, before in zip(self.returns(), self._paid, strict=True)]

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "State":
        """A state that fits the view of `player`, who must be the one to decide. It alone has a past."""
        rng = np.random.default_rng(int(sampler() * 2**53))
        sample = State(self.get_game(), from_view(self.position.view(player), rng))
        sample._pasts[player] = self._past(player)
        return sample

    def _past(self, player: int) -> str:
        """It leaves out the steps between the seat's decisions, whose number could give away an interrupt."""
        for action in self.history()[self._followed :]:
            if (seat := self._follower.to_move) >= 0:
                decision = json.dumps([self._pasts[seat], self._follower.view(seat), action])
                self._pasts[seat] = hashlib.sha256(decision.encode()).hexdigest()
            self._follower.apply(action)
            self._followed += 1
        return self._pasts[player]

    def _legal_actions(self, player: int) -> list[int]:
        return self.position.legal_actions()

    def _apply_action(self, action: int) -> None:
        paid = self.position.returns() if self._player >= 0 else self._paid
        self.position.apply(action)
        to_move = self.position.to_move
        self._player, self._paid = _PLAYER_IDS.get(to_move, to_move), paid

    def _action_to_string(self, player: int, action: int) -> str:
        return self.position.action_name(action) if player == self._player else f"action {action}"

    def __str__(self) -> str:
        return "\n\n".join(self.position.render(seat) for seat in range(self.position.num_players))


class _Observer:
    """A seat's observation as the tensor, and its view as the string."""

    def __init__(self, size: int) -> None:
        self.tensor = np.zeros(size, np.float32)
        self.dict = {"observation": self.tensor}

    def set_from(self, state: State, player: int) -> None:
        self.tensor[:] = state.position.observe(player)

    def string_from(self, state: State, player: int) -> str:
        return json.dumps(state.position.view(player))


class _RecallingObserver(_Observer):
    """A seat's information state."""

    def string_from(self, state: State, player: int) -> str:
        return json.dumps(state.position.view(player) | {"past": state._past(player)})


class _Game(pyspiel.Game):
    game: ClassVar[str]
    game_type: ClassVar[pyspiel.GameType]

    def __init__(self, params: dict[str, Any] | None = None, rules: Rules | None = None) -> None:
        params = {**self.game_type.parameter_specification, **(params or {})}
        options = {key: params.get(key) for key in ("scenario", "rules")}
        rules = rules or make_rules(self.game, num_players=params["players"] or None, **options)
        info = pyspiel.GameInfo(
            num_distinct_actions=rules.engine.NUM_ACTIONS,
            max_chance_outcomes=rules.engine.NUM_OUTCOMES,
            num_players=rules.num_players,
            min_utility=rules.return_bounds[0],
            max_utility=rules.return_bounds[1],
            utility_sum=0.0 if rules.competitive else None,
            max_game_length=rules.max_decisions,
        )
        super().__init__(self.game_type, info, params)
        self._opening = Game(rules, rules.opening())

    def __reduce__(self) -> tuple[Any, ...]:
        """OpenSpiel's own skips `__init__`. The rules go along, since a file of them may change or go."""
        return type(self), (self.get_parameters(), self._opening._rules)

    def new_initial_state(self) -> State:
        return State(self, self._opening.clone())

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Any:
        """Every observer is a single seat's, with both public and private facts. Others give None."""
        if isinstance(iig_obs_type, dict):  # with no type, OpenSpiel's C++ passes the parameters first
            iig_obs_type, params = None, iig_obs_type
        if params:
            raise InputError(f"observations take no parameters, not {params}")
        if iig_obs_type is not None and not (
            iig_obs_type.public_info and iig_obs_type.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        ):
            return None
        recalls = iig_obs_type is not None and iig_obs_type.perfect_recall
        return (_RecallingObserver if recalls else _Observer)(self._opening._rules.engine.OBSERVATION_SIZE)


def _game_type(game: str, title: str, min_players: int, competitive: bool, **defaults: Any) -> Any:
    kinds = pyspiel.GameType
    return kinds(
        short_name=f"morpork_{game}",
        long_name=title,
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kinds.Information.IMPERFECT_INFORMATION,
        utility=kinds.Utility.ZERO_SUM if competitive else kinds.Utility.GENERAL_SUM,
        reward_model=kinds.RewardModel.TERMINAL if competitive else kinds.RewardModel.REWARDS,
        max_num_players=MAX_SEATS,
        min_num_players=min_players,
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=defaults,
    )


class AnkhMorporkGame(_Game):
    game = "ankh_morpork"
    game_type = _game_type(
        game, "Discworld: Ankh-Morpork", min_players=2, competitive=True, players=4, rules="standard"
    )


class NarrativeGame(_Game):
    """`players=0` stands for the scenario's own party size."""

    game = "narrative"
    game_type = _game_type(
        game, "Discworld narrative challenge", min_players=1, competitive=False, players=0, scenario="default"
    )


class NarrativeV1Game(_Game):
    game = "narrative_v1"
    game_type = _game_type(
        game, "Discworld narrative challenge", min_players=1, competitive=False, players=0, scenario="default"
    )


for _class in (AnkhMorporkGame, NarrativeGame, NarrativeV1Game):
    pyspiel.register_game(_class.game_type, _class)
