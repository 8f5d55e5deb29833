"""One seat of every game of a `BatchEnv` as a Stable-Baselines3 `VecEnv`. Importing this loads PyTorch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices

from morpork.common import InputError, checked_seed
from morpork.envs._core.aec import observation_space
from morpork.envs._core.agent_protocol import keep_pasts
from morpork.envs._core.arrays import integers
from morpork.envs._core.asking import ask_each
from morpork.envs._core.batch import BatchEnv, BatchStep, history_of, kept_history
from morpork.envs._core.history import checked_turns
from morpork.envs._core.rules import make_rules
from morpork.envs._core.seat_assignment import LEARNER, PLACEHOLDER_ACTION, Opponent, SeatAssignment

Info = dict[str, Any]
Outcome = tuple[float, Info]  # a game's last reward and info
Places = tuple[int, list[int]]  # the learner's seat, and who plays each seat


class SingleSeatVecEnv(VecEnv):
    """Behaves as a `DummyVecEnv` of `SingleSeatEnv`s, but the games and the opponents move in batches."""

    render_mode = None

    def __init__(
        self,
        game: str,
        num_envs: int,
        opponents: Sequence[Opponent],
        *,
        seat: int | None = None,
        personality: str | None = None,
        seed: int | None = None,
        illegal: str = "raise",
        threads: int | None = None,
        history: int = 0,
        **options: Any,
    ) -> None:
        rules = make_rules(game, **options)
        self._assignment = SeatAssignment(rules, opponents, seat, personality)
        castings = [self._assignment.personalities(each) for each in range(rules.num_players)]
        self._fixes_personality = personality is not None
        self._turns_shown = turns = checked_turns(history)
        self._batch = BatchEnv(
            game,
            num_envs,
            personalities=castings if self._fixes_personality else None,
            illegal=illegal,
            final_observations=True,
            threads=threads,
            copy=False,  # only what the learner is shown is copied
            history=turns,
            **options,
        )
        keep_pasts(self._batch, self._assignment.agents)
        super().__init__(
            self._batch.num_envs, observation_space(rules, turns), spaces.Discrete(self._batch.num_actions)
        )
        self._all_slots = np.arange(self.num_envs)
        self._rng = np.random.default_rng()
        self._seats = np.zeros(self.num_envs, np.int64)
        self._tables = np.zeros((self.num_envs, rules.num_players), np.int64)
        self._drawn: list[Places] = []
        self._planned: dict[int, Places] = {}
        self._unpaid = np.zeros((self.num_envs, rules.num_players), np.float32)
        self._mask: np.ndarray | None = None
        # Games that ended before the learner's first decision. Their slots wait for the next step.
        self._unplayed: dict[int, Outcome] = {}
        if seed is not None:
            self.seed(checked_seed(seed))

    def reset(self) -> dict[str, np.ndarray]:
        if any(self._options):
            raise InputError(
                "this VecEnv takes no reset options; give `personality` or `seat` when making it"
            )
        seed = checked_seed(self._seeds[0])
        self._reset_seeds()
        if seed is not None:
            self._rng = np.random.default_rng(seed)
            self._assignment.reseed(self._rng)
        self._drawn = []
        for slot in range(self.num_envs):
            self._plan_next_game(slot)
        step = self._batch.reset(seed)
        for slot in range(self.num_envs):
            self._take_seats(slot)
        self._unplayed = {}
        return self._observe(self._play_opponents(step, self._all_slots, dict.fromkeys(range(self.num_envs))))

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = integers("actions", actions, self.num_envs)

    def step_wait(self) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray, list[Info]]:
        deciding = np.delete(self._all_slots, list(self._unplayed)) if self._unplayed else self._all_slots
        step = self._batch.step(self._actions[deciding], deciding)
        ended, self._unplayed = self._unplayed, {}
        self._settle(step, ended, by_learner=True)
        step = self._play_opponents(step, self._all_slots, ended)

        dones = np.zeros(self.num_envs, bool)
        dones[list(ended)] = True
        rewards = self._unpaid[self._all_slots, self._seats]
        # What a new game paid before the learner's first decision in it belongs to that game's first step.
        self._unpaid *= dones[:, None]
        infos: list[Info] = [{} for _ in range(self.num_envs)]
        for slot, outcome in ended.items():
            rewards[slot], infos[slot] = outcome
        return self._observe(step), rewards, dones, infos

    def action_masks(self) -> np.ndarray:
        """The legal actions as booleans, a row for each game."""
        if self._mask is None:
            raise InputError("call reset() before using the environment")
        return self._mask.copy()

    def env_method(
        self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **keywords: Any
    ) -> Any:
        if method_name != "action_masks":
            raise AttributeError(f"the games of this VecEnv have `action_masks`, but no {method_name!r}")
        masks = self.action_masks()
        return masks if indices is None else masks[list(self._get_indices(indices))]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"cannot set {attr_name!r}: the games of this VecEnv are not separate objects")

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """There is nothing to release."""

    def _plan_next_game(self, slot: int) -> None:
        """The batch deals a game in the step that ends the last, so seats are drawn a game ahead."""
        if not self._drawn:  # in bulk, because drawing for one game costs as much as for hundreds
            seats = self._assignment.draw_seats(self._rng, self.num_envs)
            tables = self._assignment.draw_tables(self._rng, seats)
            self._drawn = list(zip(seats.tolist(), tables.tolist(), strict=True))
        self._planned[slot] = seat, _ = self._drawn.pop()
        if self._fixes_personality:
            self._batch._choose_opening(slot, seat)

    def _take_seats(self, slot: int) -> None:
        self._seats[slot], self._tables[slot] = self._planned[slot]
        self._unpaid[slot] = 0
        self._plan_next_game(slot)

    def _play_opponents(self, step: BatchStep, slots: np.ndarray, ended: dict[int, Any]) -> BatchStep:
        """Until the learner must decide in every one of these slots."""
        while True:
            if self._unplayed:
                slots = np.setdiff1d(slots, list(self._unplayed))
            players = self._tables[slots, step.to_move[slots]]
            is_opponent = players != LEARNER
            slots = slots[is_opponent]
            if not len(slots):
                return step
            actions = ask_each(self._assignment.agents, players[is_opponent], self._batch, step, slots)
            step = self._batch._step(actions, slots)
            self._settle(step, ended, by_learner=False)

    def _settle(self, step: BatchStep, ended: dict[int, Any], by_learner: bool) -> None:
        """Books a batch step. `ended` has the slots in which the learner has yet to decide in a new game."""
        self._unpaid += step.rewards
        for slot in step.done.nonzero()[0].tolist():
            outcomes = self._unplayed if slot in ended else ended
            outcomes[slot] = self._outcome(step, slot, by_learner)
            self._take_seats(slot)

    def _outcome(self, step: BatchStep, slot: int, by_learner: bool) -> Outcome:
        assert step.final_observation is not None
        seat, ending = int(self._seats[slot]), self._batch.endings[step.ending[slot]]
        last_seen = {
            "observation": step.final_observation[slot, seat].copy(),
            "action_mask": np.zeros(self._batch.num_actions, np.int8),
        }
        if self._turns_shown:
            last_seen["history"] = kept_history(self._batch).read_one(
                seat, self._turns_shown, slot, final=True
            )
        info = {
            "seat": seat,
            "ending": ending,
            "TimeLimit.truncated": bool(step.truncated[slot]),
            "terminal_observation": last_seen,
        }
        if ending == "forfeit":
            info["illegal_action"] = by_learner
        if names := self._batch.personality_names:
            info["personality"] = names[step.personalities[slot, seat]]
            info["dealt_personality"] = names[step.dealt_personalities[slot, seat]]
        return float(self._unpaid[slot, seat]), info

    def _observe(self, step: BatchStep) -> dict[str, np.ndarray]:
        seen = {"observation": step.observation.copy(), "action_mask": step.action_mask.copy()}
        if self._turns_shown:
            seen["history"] = history_of(self._batch, self._all_slots, self._turns_shown)
        for slot, (_, info) in self._unplayed.items():
            for key, last_seen in info["terminal_observation"].items():
                seen[key][slot] = last_seen
            seen["action_mask"][slot, PLACEHOLDER_ACTION] = 1
        self._mask = seen["action_mask"].astype(bool)
        return seen
